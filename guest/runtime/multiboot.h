/* What a loader tells a guest: Multiboot Specification 0.6.96, "Boot information format". */
#ifndef GUEST_RUNTIME_MULTIBOOT_H
#define GUEST_RUNTIME_MULTIBOOT_H

#include "lib/base.h"

#define MULTIBOOT_LOADER_MAGIC 0x2badb002

#define MULTIBOOT_HAS_MEMORY  BIT(0)
#define MULTIBOOT_HAS_CMDLINE BIT(2)
#define MULTIBOOT_HAS_MODULES BIT(3)
#define MULTIBOOT_HAS_MAP     BIT(6)

#define MULTIBOOT_REGION_RAM 1

struct multiboot_info {
    uint32_t flags;
    uint32_t lower_kib; /* RAM from address 0 */
    uint32_t upper_kib; /* RAM from 1 MiB */
    uint32_t boot_device;
    uint32_t cmdline;
    uint32_t module_count;
    uint32_t modules;
    uint32_t symbols[4];
    uint32_t map_size;
    uint32_t map;
};

struct multiboot_module {
    uint32_t start;
    uint32_t end;
    uint32_t name;
    uint32_t reserved;
};

struct __attribute__((packed)) multiboot_region {
    uint32_t entry_size; /* not counting this field */
    uint64_t start;
    uint64_t size;
    uint32_t type;
};

#endif
