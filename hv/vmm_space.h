/* All that a VMM can reach. scenario.c builds it. */
#ifndef HV_VMM_SPACE_H
#define HV_VMM_SPACE_H

#include "abi/boot.h"

/*
 *   64 KiB .. 1 GiB   its own segments, as its ELF file lays them out
 *   VMM_START_AT      struct vmm_start, read-only
 *   VMM_RECORD_AT     struct vmm_record
 *   RING0_RECORD_AT   the same page for ring 0 alone, which SMAP keeps from the other
 *   VMM_STACK_TOP     the end of its stack
 *   4 GiB, 8 GiB      the guest's image and initrd, read-only
 *   12 GiB            its disk
 *   16 GiB            the guest's RAM, not executable
 *
 * The gaps between them are unmapped.
 */
#define VMM_START_AT    UINT64_C(0x7f000000)
#define VMM_RECORD_AT   UINT64_C(0x7f010000)
#define RING0_RECORD_AT UINT64_C(0x7f020000)
#define VMM_STACK_TOP   UINT64_C(0x7f100000)
#define VMM_IMAGE_AT    UINT64_C(0x100000000)
#define VMM_INITRD_AT   UINT64_C(0x200000000)
#define VMM_DISK_AT     UINT64_C(0x300000000)
#define VMM_RAM_AT      UINT64_C(0x400000000)

#endif
