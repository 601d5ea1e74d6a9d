#include "lab/engine/cpio.h"

#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ALIGNMENT 4

static void append_padded(struct bytes *bytes, const void *data, size_t size)
{
    size_t padded = round_up(size, ALIGNMENT);

    bytes->data = must_grow(bytes->data, bytes->size + padded);
    memcpy(bytes->data + bytes->size, data, size);
    memset(bytes->data + bytes->size + size, 0, padded - size);
    bytes->size += padded;
}

/* Of the header's thirteen numbers, Linux needs only the mode, the link count and two sizes. */
static void add_entry(struct cpio *archive, const char *name, size_t name_length, unsigned mode,
                      const void *data, size_t size)
{
    char *header = must_format("070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x%.*s", 0, mode, 0, 1,
                               0, size, 0, name_length + 1, 0, (int)name_length, name);

    append_padded(&archive->bytes, header, strlen(header) + 1);
    append_padded(&archive->bytes, data, size);
    free(header);
}

/* Linux does not mind a folder that comes twice. */
void cpio_add(struct cpio *archive, const char *name, const void *data, size_t size)
{
    name += strspn(name, "/");
    for (const char *slash = strchr(name, '/'); slash != NULL; slash = strchr(slash + 1, '/'))
        add_entry(archive, name, (size_t)(slash - name), S_IFDIR | S_IRWXU, "", 0);
    add_entry(archive, name, strlen(name), S_IFREG | S_IRWXU, data, size);
    append_padded(&archive->names, name, strlen(name) + 1);
}

bool cpio_has(const struct cpio *archive, const char *name)
{
    const char *names = (const char *)archive->names.data;

    name += strspn(name, "/");
    for (size_t at = 0; at < archive->names.size; at += strlen(names + at) + 1) {
        if (strcmp(names + at, name) == 0)
            return true;
    }
    return false;
}

void cpio_add_file(struct cpio *archive, const char *name, const char *path)
{
    struct bytes file = read_file(path, MAX_INPUT_SIZE);

    cpio_add(archive, name, file.data, file.size);
    free(file.data);
}

void cpio_end(struct cpio *archive)
{
    static const char trailer[] = "TRAILER!!!";
    add_entry(archive, trailer, strlen(trailer), 0, "", 0);
    free(archive->names.data);
    archive->names = (struct bytes){NULL, 0};
}
