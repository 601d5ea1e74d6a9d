/* Files on the volume that Airlock was loaded from. */
#ifndef BOOT_FILES_H
#define BOOT_FILES_H

#include "lib/base.h"

struct file {
    const uint8_t *bytes; /* page-aligned, with a zeroed tail */
    uint64_t size;
};

/*
 * A path is relative to the EFI file's folder unless it starts with a slash of either kind. Each is
 * read once, however many scenarios name it. file_find returns NULL if there is no such file.
 */
const struct file *file_find(const char *path);
const struct file *file_require(const char *path);

#endif
