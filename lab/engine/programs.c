#include "lab/engine/programs.h"

#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lib/formats/arm64_image.h"
#include "lib/formats/linux_image.h"
#include "lib/formats/multiboot_image.h"
#include "lib/formats/vmm_image.h"
#include "lib/formats/x86_guest.h"

#include <ctype.h>
#include <string.h>

#define NAME_LIMIT     100
#define MAX_FILE_BYTES (4 * GIB) /* of all files together */

/* DOS keeps such names for its devices, and mcopy refuses them. */
static bool is_device_name(const char *name)
{
    static const char *const devices[] = {"aux", "con", "nul", "prn", "com", "lpt"};

    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (strncasecmp(name, devices[i], strlen(devices[i])) != 0)
            continue;
        const char *rest = name + strlen(devices[i]);
        if (rest[0] == '\0' || (isdigit((unsigned char)rest[0]) && rest[1] == '\0'))
            return true;
    }
    return false;
}

/* The guest sees its file's name, so it is kept as far as FAT allows, in a folder of its own. */
static char *disk_name(const char *path, size_t index)
{
    const char *slash = strrchr(path, '/');
    const char *base = slash != NULL ? slash + 1 : path;
    char *name =
        must_format("%zu/%.*s%s", index, NAME_LIMIT, base, is_device_name(base) ? "_" : "");

    for (char *c = strchr(name, '/') + 1; *c != '\0'; c++) {
        if (!isalnum((unsigned char)*c) && *c != '-' && (*c != '.' || c[1] == '\0'))
            *c = '_';
    }
    return name;
}

static const struct job_file *add_file(struct job *job, const char *path)
{
    for (size_t i = 0; i < job->file_count; i++) {
        if (strcmp(job->files[i].path, path) == 0)
            return &job->files[i];
    }
    struct job_file *file = &job->files[job->file_count];
    file->bytes = read_file(path, MAX_INPUT_SIZE);
    file->path = must_format("%s", path);
    file->name = disk_name(path, job->file_count++);
    job->file_bytes += file->bytes.size;
    if (job->file_bytes > MAX_FILE_BYTES)
        fail(STATUS_BAD_CALL, "with %s, this run's files exceed the limit of %lu GiB", path,
             MAX_FILE_BYTES / GIB);
    return file;
}

static uint64_t check_vmm(const struct job_file *vmm, enum architecture architecture)
{
    struct elf elf;
    const char *problem =
        vmm_image_read(&elf, vmm->bytes.data, vmm->bytes.size, platforms[architecture].elf_machine);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the VMM: %s", vmm->path, problem);
    return vmm_image_memory(&elf);
}

static void check_linux_guest(const struct job_file *guest, uint64_t ram_mib, uint64_t initrd_size,
                              const char *cmdline)
{
    struct linux_image image;
    const char *problem = linux_image_read(&image, guest->bytes.data, guest->bytes.size,
                                           ram_mib * MIB, initrd_size, cmdline);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest: %s%s", guest->path, problem,
             strstr(problem, "too large") != NULL ? "; raise --mem" : "");
}

static void check_placed_guest(const struct job_file *guest, enum x86_format format,
                               uint64_t ram_mib, uint64_t initrd_size)
{
    struct placement image;
    const char *problem = (format == X86_FORMAT_PVH ? pvh_read : multiboot_read)(
        &image, guest->bytes.data, guest->bytes.size, ram_mib * MIB, initrd_size);

    if (problem != NULL && strstr(problem, "guest's memory") != NULL)
        fail(
            STATUS_BAD_CALL,
            "%s cannot be the guest: %s of %lu MiB; raise --mem, or link it lower (1 MiB is usual)",
            guest->path, problem, ram_mib);
    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest: %s", guest->path, problem);
}

static void check_arm64_guest(const struct job_file *guest, uint64_t ram_mib, uint64_t initrd_size)
{
    struct arm64_image image;
    const char *problem =
        arm64_image_read(&image, guest->bytes.data, guest->bytes.size, ram_mib * MIB, initrd_size);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest with %lu MiB: %s", guest->path, ram_mib,
             problem);
}

static void take_architecture(struct job *job, const struct job_file *program)
{
    enum architecture architecture = architecture_of(program->bytes);

    if (job->scenario_count > 0 && architecture != job->architecture)
        fail(STATUS_BAD_CALL, "%s is not for %s, as the scenarios before it are", program->path,
             architecture_names[job->architecture]);
    job->architecture = architecture;
}

/* For Airlock's own VMM. Another may take other formats. */
static void check_guest(struct programs *programs, const struct request *request,
                        enum architecture architecture)
{
    const struct job_file *guest = programs->guest;
    uint64_t initrd_size = programs->initrd != NULL ? programs->initrd->bytes.size : 0;
    enum x86_format format = x86_format_of(guest->bytes.data, guest->bytes.size);

    if (format == X86_FORMAT_LINUX)
        check_linux_guest(guest, request->ram_mib, initrd_size, request_cmdline(request));
    else if (architecture == ARCHITECTURE_ARM64)
        check_arm64_guest(guest, request->ram_mib, initrd_size);
    else
        check_placed_guest(guest, format, request->ram_mib, initrd_size);
    if (programs->disk != NULL && architecture == ARCHITECTURE_ARM64)
        fail(STATUS_BAD_CALL, "%s is an arm64 guest, and only an x86 guest has a disk",
             guest->path);
    programs->is_linux =
        format == X86_FORMAT_LINUX ||
        (format == X86_FORMAT_PVH && pvh_is_linux(guest->bytes.data, guest->bytes.size));
}

struct programs programs_read(struct job *job, const struct request *request)
{
    struct programs programs = {.guest = add_file(job, request->guest)};

    take_architecture(job, request->vmm != NULL ? add_file(job, request->vmm) : programs.guest);
    struct path own_vmm = platform_file(job->architecture, CONFIG_DEFAULT_VMM);
    programs.vmm = add_file(job, request->vmm != NULL ? request->vmm : own_vmm.text);
    programs.vmm_memory = check_vmm(programs.vmm, job->architecture);
    programs.initrd = request->initrd != NULL ? add_file(job, request->initrd) : NULL;
    programs.disk = request->disk != NULL ? add_file(job, request->disk) : NULL;
    if (programs.disk != NULL && programs.disk->bytes.size == 0)
        fail(STATUS_BAD_CALL, "%s cannot be the disk: it is empty", request->disk);

    if (request->vmm == NULL)
        check_guest(&programs, request, job->architecture);
    return programs;
}
