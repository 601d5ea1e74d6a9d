#include "lab/engine/ovmf.h"

#include "lab/system/fail.h"
#include "lab/system/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define OVERRIDE "AIRLOCK_OVMF"

static const char *const folders[] = {
    "/usr/share/ovmf",     "/usr/share/OVMF",          "/usr/share/edk2/ovmf",
    "/usr/share/edk2/x64", "/usr/share/edk2-ovmf/x64", "/usr/share/qemu",
};

/* A whole image is the variable store and then the code. Only parts of one build fit together. */
static const struct {
    const char *code;
    const char *variables;
} names[] = {
    {"OVMF.fd", NULL},
    {"OVMF_CODE.fd", "OVMF_VARS.fd"},
    {"OVMF.4m.fd", NULL},
    {"OVMF_CODE_4M.fd", "OVMF_VARS_4M.fd"},
    {"OVMF_CODE.4m.fd", "OVMF_VARS.4m.fd"},
};

struct image {
    struct path variables; /* "" if `code` is whole */
    struct path code;
    uint64_t size;
};

static uint64_t size_of(const struct path *path)
{
    struct stat status;
    return stat(path->text, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

static bool fits(struct image *image, uint64_t limit)
{
    image->size = size_of(&image->variables) + size_of(&image->code);
    return (image->size == OVMF_SMALL_SIZE || image->size == OVMF_LARGE_SIZE) &&
           image->size <= limit;
}

static bool find_in(struct image *image, const char *folder, uint64_t limit)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        image->code = path_of("%s/%s", folder, names[i].code);
        image->variables.text[0] = '\0';
        if (names[i].variables != NULL)
            image->variables = path_of("%s/%s", folder, names[i].variables);
        if (fits(image, limit))
            return true;
    }
    return false;
}

static bool find(struct image *image, uint64_t limit)
{
    const char *override = getenv(OVERRIDE);

    if (override != NULL) {
        image->variables.text[0] = '\0';
        image->code = path_of("%s", override);
        return fits(image, limit) || find_in(image, override, limit);
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (find_in(image, folders[i], limit))
            return true;
    }
    return false;
}

const char *ovmf_problem(uint64_t limit)
{
    struct image image;

    if (find(&image, limit))
        return NULL;
    if (find(&image, OVMF_LARGE_SIZE))
        return "the OVMF firmware here is the 4 MiB build, which Bochs 2 cannot load: set " OVERRIDE
               " to a 2 MiB OVMF.fd, such as that of Debian 12's package ovmf";
    if (getenv(OVERRIDE) != NULL)
        return OVERRIDE " names neither a whole OVMF image of 2 or 4 MiB, nor a folder with one or "
                        "with a matching CODE and VARS pair";
    return "the OVMF firmware is missing: install the package ovmf, or set " OVERRIDE;
}

uint64_t ovmf_copy(const char *folder, uint64_t limit)
{
    struct image image;
    struct bytes whole = {NULL, 0};

    if (!find(&image, limit))
        fail(STATUS_BAD_CALL, "%s", ovmf_problem(limit));
    if (image.variables.text[0] != '\0')
        whole = read_file(image.variables.text, limit);
    struct bytes code = read_file(image.code.text, limit);
    whole.data = must_grow(whole.data, whole.size + code.size);
    memcpy(whole.data + whole.size, code.data, code.size);

    struct path path = path_of("%s/" OVMF_NAME, folder);
    write_file(path.text, whole.data, whole.size + code.size);
    free(whole.data);
    free(code.data);
    return image.size;
}
