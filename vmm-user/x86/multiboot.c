/* Follows the Multiboot Specification 0.6.96, "Machine state" and "Boot information format". */
#include "vmm-user/x86/multiboot.h"

#include "lib/format.h"
#include "lib/formats/multiboot_image.h"
#include "vmm-user/calls.h"
#include "vmm-user/x86/cpu/flat_mode.h"
#include "vmm-user/x86/loading.h"
#include "vmm-user/x86/pc/layout.h"

#define LOADER_MAGIC 0x2badb002
#define LOADER_NAME  "Airlock"

#define CODE_SELECTOR 0x08

enum {
    INFO_HAS_MEMORY_SIZES = 1 << 0,
    INFO_HAS_CMDLINE = 1 << 2,
    INFO_HAS_MODULES = 1 << 3,
    INFO_HAS_MEMORY_MAP = 1 << 6,
    INFO_HAS_LOADER_NAME = 1 << 9,
};

struct info {
    uint32_t flags;
    uint32_t lower_kib, upper_kib;
    uint32_t boot_device;
    uint32_t cmdline;
    uint32_t module_count, modules;
    uint32_t symbols[4];
    uint32_t memory_map_size, memory_map;
    uint32_t drives_size, drives;
    uint32_t bios_configuration;
    uint32_t loader_name;
    uint32_t power_and_video[12];
};

struct module {
    uint32_t start, end;
    uint32_t name;
    uint32_t reserved;
};

struct PACKED map_entry {
    uint32_t rest_size; /* of this structure, after this field */
    struct region region;
};

struct boot_area {
    struct info info;
    struct map_entry memory_map[REGION_COUNT];
    struct module initrd;
    uint64_t gdt[3];
    char loader_name[sizeof(LOADER_NAME)];
    char initrd_name[VMM_NAME_SIZE];
    char cmdline[VMM_NAME_SIZE + VMM_CMDLINE_SIZE];
};
_Static_assert(sizeof(struct boot_area) <= PAGE_SIZE, "the other pages are the first stack");

#define GUEST_ADDRESS(image, field)                                                                \
    ((uint32_t)((image)->boot_area + offsetof(struct boot_area, field)))

static void write_boot_area(struct boot_area *area, const struct placement *image,
                            const struct vmm_start *start)
{
    area->info = (struct info){
        .flags = INFO_HAS_MEMORY_SIZES | INFO_HAS_CMDLINE | INFO_HAS_MODULES | INFO_HAS_MEMORY_MAP |
                 INFO_HAS_LOADER_NAME,
        .lower_kib = PC_LOWER_MEMORY_END / KIB,
        .upper_kib = (uint32_t)((start->ram_size - UPPER_MEMORY) / KIB),
        .cmdline = GUEST_ADDRESS(image, cmdline),
        .module_count = start->initrd.size != 0,
        .modules = GUEST_ADDRESS(image, initrd),
        .memory_map_size = sizeof(area->memory_map),
        .memory_map = GUEST_ADDRESS(image, memory_map),
        .loader_name = GUEST_ADDRESS(image, loader_name),
    };
    for (size_t i = 0; i < REGION_COUNT; i++)
        area->memory_map[i] =
            (struct map_entry){sizeof(struct region), memory_region(i, start->ram_size)};
    area->initrd = (struct module){
        .start = (uint32_t)image->initrd_address,
        .end = (uint32_t)(image->initrd_address + start->initrd.size),
        .name = GUEST_ADDRESS(image, initrd_name),
    };
    format(area->loader_name, sizeof(area->loader_name), LOADER_NAME);
    format(area->initrd_name, sizeof(area->initrd_name), "%s", start->initrd.name);
    format(area->cmdline, sizeof(area->cmdline), "%s %s", start->image.name, start->cmdline);
}

/* Multiboot promises no stack, GDT or IDT, but guests come to rely on those that QEMU leaves. */
static void set_registers(const struct placement *image)
{
    vmm_record->gpr[X86_RAX] = LOADER_MAGIC;
    vmm_record->gpr[X86_RBX] = GUEST_ADDRESS(image, info);
    flat_mode_enter(image->entry, image->boot_area + BOOT_AREA_SIZE, GUEST_ADDRESS(image, gdt),
                    CODE_SELECTOR);
}

void multiboot_load(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct placement image;

    refuse_problem(start, multiboot_read(&image, file, start->image.size, start->ram_size,
                                         start->initrd.size));
    write_boot_area(load_placed(&image, start), &image, start);
    set_registers(&image);
}
