/* Follows the Multiboot Specification 0.6.96, "Machine state" and "Boot information format". */
#include "vmm-user/x86/multiboot.h"

#include "lib/format.h"
#include "lib/formats/multiboot_image.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/flat_mode.h"

#define LOADER_MAGIC 0x2badb002
#define LOADER_NAME  "Airlock"

/* All of the first MiB is RAM here, but guests expect a PC, which keeps the top of it. */
#define LOWER_MEMORY_END (639 * KIB)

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

enum region_type {
    REGION_AVAILABLE = 1,
    REGION_RESERVED = 2,
};

struct PACKED region {
    uint32_t rest_size; /* of this structure, after this field */
    uint64_t start, size;
    uint32_t type;
};

struct boot_area {
    struct info info;
    struct region memory_map[3];
    struct module initrd;
    uint64_t gdt[3];
    char loader_name[sizeof(LOADER_NAME)];
    char initrd_name[VMM_NAME_SIZE];
    char cmdline[VMM_NAME_SIZE + VMM_CMDLINE_SIZE];
};
_Static_assert(sizeof(struct boot_area) <= PAGE_SIZE, "the other pages are the first stack");

#define GUEST_ADDRESS(image, field)                                                                \
    ((uint32_t)((image)->boot_area + offsetof(struct boot_area, field)))

static struct region region(uint64_t start, uint64_t end, enum region_type type)
{
    return (struct region){sizeof(struct region) - sizeof(uint32_t), start, end - start, type};
}

static void write_boot_area(const struct multiboot_image *image, const struct vmm_start *start)
{
    struct boot_area *area = guest_memory_at(image->boot_area, sizeof(*area), VMM_ACCESS_WRITE);

    area->info = (struct info){
        .flags = INFO_HAS_MEMORY_SIZES | INFO_HAS_CMDLINE | INFO_HAS_MODULES | INFO_HAS_MEMORY_MAP |
                 INFO_HAS_LOADER_NAME,
        .lower_kib = LOWER_MEMORY_END / KIB,
        .upper_kib = (uint32_t)((start->ram_size - MULTIBOOT_UPPER_MEMORY) / KIB),
        .cmdline = GUEST_ADDRESS(image, cmdline),
        .module_count = start->initrd.size != 0,
        .modules = GUEST_ADDRESS(image, initrd),
        .memory_map_size = sizeof(area->memory_map),
        .memory_map = GUEST_ADDRESS(image, memory_map),
        .loader_name = GUEST_ADDRESS(image, loader_name),
    };
    area->memory_map[0] = region(0, LOWER_MEMORY_END, REGION_AVAILABLE);
    area->memory_map[1] = region(LOWER_MEMORY_END, MULTIBOOT_UPPER_MEMORY, REGION_RESERVED);
    area->memory_map[2] = region(MULTIBOOT_UPPER_MEMORY, start->ram_size, REGION_AVAILABLE);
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
static void set_registers(const struct multiboot_image *image)
{
    vmm_record->gpr[X86_RAX] = LOADER_MAGIC;
    vmm_record->gpr[X86_RBX] = GUEST_ADDRESS(image, info);
    flat_mode_enter(image->entry, image->boot_area + MULTIBOOT_BOOT_AREA_SIZE,
                    GUEST_ADDRESS(image, gdt), CODE_SELECTOR);
}

void multiboot_load(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct multiboot_image image;

    const char *problem =
        multiboot_read(&image, file, start->image.size, start->ram_size, start->initrd.size);
    if (problem != NULL)
        vmm_stop(VMM_STOP_REFUSED, 0, "cannot boot %s: %s", start->image.name, problem);

    /* RAM starts out zeroed, which takes care of the bss. */
    for (size_t i = 0; i < image.segment_count; i++) {
        const struct multiboot_segment *segment = &image.segments[i];
        guest_memory_write(segment->address, file + segment->file_offset, segment->file_size);
    }
    guest_memory_write(image.initrd_address, (const uint8_t *)start->initrd.address,
                       start->initrd.size);
    write_boot_area(&image, start);
    set_registers(&image);
}
