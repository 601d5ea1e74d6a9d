/* Follows "32-bit Boot Protocol" and "Zero Page", in the kernel's documentation. */
#include "vmm-user/x86/linux.h"

#include "lib/format.h"
#include "lib/formats/linux_image.h"
#include "lib/string.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/flat_mode.h"
#include "vmm-user/x86/pc/layout.h"

/* The protocol leaves these to the loader. Any place in the first 640 KiB will do. */
#define GDT_ADDRESS        0x6000
#define STACK_TOP          0x7000
#define PARAMETERS_ADDRESS 0x7000
#define CMDLINE_ADDRESS    0x20000

#define CODE_SELECTOR     0x10
#define HZ_PER_KHZ        1000
#define UNASSIGNED_LOADER 0xff

enum region_type {
    REGION_RAM = 1,
    REGION_RESERVED = 2,
};

struct PACKED region {
    uint64_t start, size;
    uint32_t type;
};

/* What the protocol calls the zero page. The gaps are a BIOS's or EFI's to fill. */
struct PACKED parameters {
    uint8_t gap_0[0x70];
    uint64_t acpi_rsdp_addr;
    uint8_t gap_1[0x1e0 - 0x78];
    uint32_t alt_mem_k, scratch;
    uint8_t e820_entries;
    uint8_t gap_2[LINUX_HEADER_OFFSET - 0x1e9];
    union {
        struct linux_header header;
        uint8_t header_bytes[0x2d0 - LINUX_HEADER_OFFSET];
    };
    struct region e820_table[3];
};

static void write_parameters(const struct linux_image *image, const struct vmm_start *start)
{
    struct parameters parameters = {
        .acpi_rsdp_addr = PC_ACPI_TABLES,
        .alt_mem_k = (uint32_t)((start->ram_size - MIB) / KIB),
        .e820_entries = COUNT_OF(parameters.e820_table),
        .e820_table = {{0, PC_LOWER_MEMORY_END, REGION_RAM},
                       {PC_LOWER_MEMORY_END, MIB - PC_LOWER_MEMORY_END, REGION_RESERVED},
                       {MIB, start->ram_size - MIB, REGION_RAM}},
    };

    memcpy(parameters.header_bytes, (const uint8_t *)start->image.address + LINUX_HEADER_OFFSET,
           image->header_size);
    parameters.header.type_of_loader = UNASSIGNED_LOADER;
    parameters.header.code32_start = (uint32_t)image->entry;
    parameters.header.ramdisk_image = (uint32_t)image->initrd_address;
    parameters.header.ramdisk_size = (uint32_t)start->initrd.size;
    parameters.header.cmd_line_ptr = CMDLINE_ADDRESS;
    guest_memory_write(PARAMETERS_ADDRESS, &parameters, sizeof(parameters));
}

/*
 * Linux times the TSC against port reads and ticks, and the ticks against the TSC. Under an
 * emulator it gives up the one, or panics over the other. But every clock here is made from the
 * TSC, so Linux is told its rate and to check neither, ahead of the user's words.
 */
static void write_cmdline(const struct linux_image *image, const struct vmm_start *start)
{
    char text[2 * VMM_CMDLINE_SIZE];
    size_t length = format(text, sizeof(text), "tsc_early_khz=%lu tsc=reliable no_timer_check %s",
                           start->ticks_per_second / HZ_PER_KHZ, start->cmdline);

    if (!image->is_recent_linux || length > image->cmdline_limit)
        length = format(text, sizeof(text), "%s", start->cmdline);
    guest_memory_write(CMDLINE_ADDRESS, text, length + 1);
}

void linux_load(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct linux_image image;

    const char *problem = linux_image_read(&image, file, start->image.size, start->ram_size,
                                           start->initrd.size, start->cmdline);
    if (problem != NULL)
        vmm_stop(VMM_STOP_REFUSED, 0, "cannot boot %s: %s", start->image.name, problem);

    guest_memory_write(image.address, file + image.file_offset, image.file_size);
    guest_memory_write(image.initrd_address, (const void *)start->initrd.address,
                       start->initrd.size);
    write_cmdline(&image, start);
    write_parameters(&image, start);

    vmm_record->gpr[X86_RSI] = PARAMETERS_ADDRESS;
    flat_mode_enter(image.entry, STACK_TOP, GDT_ADDRESS, CODE_SELECTOR);
}
