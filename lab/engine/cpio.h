/* Builds an initramfs: a cpio archive in the "newc" format. */
#ifndef LAB_ENGINE_CPIO_H
#define LAB_ENGINE_CPIO_H

#include "lab/system/files.h"

/* Start with all zeros. */
struct cpio {
    struct bytes bytes;
    struct bytes names; /* of its files, each ended by a NUL */
};

/* Both add the folders above `name` too. Every file is executable. */
void cpio_add(struct cpio *archive, const char *name, const void *data, size_t size);
void cpio_add_file(struct cpio *archive, const char *name, const char *path);

bool cpio_has(const struct cpio *archive, const char *name);

void cpio_end(struct cpio *archive);

#endif
