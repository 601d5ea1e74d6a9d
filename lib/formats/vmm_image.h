/* Checks a VMM's ELF file against abi/vmm.h, so that ring 0 need not parse it. Pure code. */
#ifndef LIB_FORMATS_VMM_IMAGE_H
#define LIB_FORMATS_VMM_IMAGE_H

#include "lib/formats/elf.h"

/* Returns NULL, or what is wrong with the file. */
const char *vmm_image_read(struct elf *elf, const uint8_t *file, uint64_t size,
                           enum elf_machine machine);

/* The bytes of the whole pages that its segments cover. */
uint64_t vmm_image_memory(const struct elf *elf);

#endif
