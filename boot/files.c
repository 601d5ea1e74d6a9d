#include "boot/files.h"

#include "boot/uefi.h"
#include "lib/formats/config.h"
#include "lib/string.h"

#define MAX_FILES     (4 * BOOT_MAX_SCENARIOS + 1) /* VMM, guest, initrd, disk; airlock.cfg */
#define MAX_FILE_SIZE GIB
#define FULL_PATH_MAX (2 * (size_t)CONFIG_PATH_SIZE)
#define READ_STEP     MIB /* some UEFIs fail on larger reads */

static struct {
    const char *path;
    struct file file;
} files[MAX_FILES];
static size_t file_count;

struct wide_path {
    CHAR16 text[FULL_PATH_MAX];
    size_t length;
};

static void append(struct wide_path *path, uint32_t c)
{
    if (path->length + 1 == FULL_PATH_MAX)
        refuse("a file's path is longer than %lu characters", FULL_PATH_MAX - 1);
    path->text[path->length++] = c == '/' ? '\\' : (CHAR16)c;
}

static void append_utf8(struct wide_path *path, const char *text)
{
    for (const uint8_t *p = (const uint8_t *)text; *p != '\0';) {
        uint32_t c = *p++;
        if (c >= 0xc0) {
            c &= c >= 0xe0 ? 0x0f : 0x1f;
            while ((*p & 0xc0) == 0x80)
                c = c << 6 | (*p++ & 0x3f);
        }
        append(path, c);
    }
}

/* The EFI file's own path may be spread over several nodes of a device path. */
static void append_own_folder(struct wide_path *path)
{
    for (EFI_DEVICE_PATH *node = uefi.loaded_image->FilePath;
         node != NULL && !IsDevicePathEnd(node); node = NextDevicePathNode(node)) {
        if (DevicePathType(node) != MEDIA_DEVICE_PATH ||
            DevicePathSubType(node) != MEDIA_FILEPATH_DP)
            continue;
        const CHAR16 *name = (const CHAR16 *)(node + 1);
        if (name[0] != '\\' && (path->length == 0 || path->text[path->length - 1] != '\\'))
            append(path, '\\');
        for (; *name != 0; name++)
            append(path, *name);
    }
    while (path->length > 0 && path->text[path->length - 1] != '\\')
        path->length--;
}

static EFI_FILE *open_file(const char *path)
{
    EFI_GUID protocol = SIMPLE_FILE_SYSTEM_PROTOCOL;
    EFI_FILE_IO_INTERFACE *volume = NULL;
    EFI_FILE *root = NULL;
    EFI_FILE *handle = NULL;
    struct wide_path full = {.length = 0};

    if (EFI_ERROR(uefi.services->HandleProtocol(uefi.loaded_image->DeviceHandle, &protocol,
                                                (void **)&volume)) ||
        EFI_ERROR(volume->OpenVolume(volume, &root)))
        refuse("Airlock was not loaded from a file system, so it cannot read %s", path);

    if (path[0] != '/' && path[0] != '\\')
        append_own_folder(&full);
    append_utf8(&full, path);
    full.text[full.length] = 0;

    EFI_STATUS status = root->Open(root, &handle, full.text, EFI_FILE_MODE_READ, 0);
    root->Close(root);
    if (EFI_ERROR(status) && status != EFI_NOT_FOUND)
        refuse("cannot open %s (UEFI status %lx)", path, status);
    return EFI_ERROR(status) ? NULL : handle;
}

static struct file read_file(EFI_FILE *handle, const char *path)
{
    UINT64 size = 0;

    /* A position of all ones means the end, and a folder refuses it. */
    if (EFI_ERROR(handle->SetPosition(handle, UINT64_MAX)) ||
        EFI_ERROR(handle->GetPosition(handle, &size)) || EFI_ERROR(handle->SetPosition(handle, 0)))
        refuse("%s is not a file", path);
    if (size > MAX_FILE_SIZE)
        refuse("%s is larger than 1 GiB", path);

    uint8_t *bytes = allocate(size, PAGE_SIZE, path);
    for (uint64_t done = 0; done < size;) {
        UINTN step = MIN(size - done, READ_STEP);
        if (EFI_ERROR(handle->Read(handle, &step, bytes + done)) || step == 0)
            refuse("cannot read all of %s", path);
        done += step;
    }
    handle->Close(handle);
    return (struct file){bytes, size};
}

const struct file *file_find(const char *path)
{
    for (size_t i = 0; i < file_count; i++) {
        if (memcmp(files[i].path, path, strlen(path) + 1) == 0)
            return &files[i].file;
    }
    EFI_FILE *handle = open_file(path);
    if (handle == NULL)
        return NULL;
    files[file_count].path = path;
    files[file_count].file = read_file(handle, path);
    return &files[file_count++].file;
}

const struct file *file_require(const char *path)
{
    const struct file *file = file_find(path);
    if (file == NULL)
        refuse("there is no file %s beside Airlock's EFI file", path);
    return file;
}
