/* Copies this machine's QEMU into an initramfs. */
#ifndef LAB_ENGINE_NESTED_FILES_H
#define LAB_ENGINE_NESTED_FILES_H

#include "lab/engine/cpio.h"

/* Adds QEMU_PROGRAM to the root folder, with its libraries and the ROM that it needs under KVM. */
void nested_add_qemu(struct cpio *files);

#endif
