/* Copies this machine's programs into an initramfs. */
#ifndef LAB_ENGINE_NESTED_FILES_H
#define LAB_ENGINE_NESTED_FILES_H

#include "lab/engine/cpio.h"

/* Adds one of this machine's programs under `name`, and its libraries under their own paths. */
void nested_add_program(struct cpio *files, const char *name, const char *path);

/* Adds QEMU_PROGRAM to the root folder, with its libraries and the ROM that it needs under KVM. */
void nested_add_qemu(struct cpio *files);

#endif
