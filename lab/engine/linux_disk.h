/* The disk from which linux_inside/rom.asm boots Linux under Bochs: an image of memory. */
#ifndef LAB_ENGINE_LINUX_DISK_H
#define LAB_ENGINE_LINUX_DISK_H

#include "lab/system/files.h"

/* Writes it to `path`, and returns its number of cylinders, which are shaped as disk.h says. */
uint64_t linux_disk_build(const char *path, const char *kernel_path, struct bytes initramfs,
                          const char *options, uint64_t memory_mib);

#endif
