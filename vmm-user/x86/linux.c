/* Follows "32-bit Boot Protocol" and "Zero Page", in the kernel's documentation. */
#include "vmm-user/x86/linux.h"

#include "lib/format.h"
#include "lib/formats/linux_image.h"
#include "lib/string.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/flat_mode.h"
#include "vmm-user/x86/loading.h"
#include "vmm-user/x86/pc/layout.h"

/* The protocol leaves these to the loader. Any place in the first 640 KiB will do. */
#define GDT_ADDRESS        0x6000
#define STACK_TOP          0x7000
#define PARAMETERS_ADDRESS 0x7000
#define CMDLINE_ADDRESS    0x20000

#define CODE_SELECTOR     0x10
#define UNASSIGNED_LOADER 0xff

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
    struct region e820_table[REGION_COUNT];
};

static void write_parameters(const struct linux_image *image, const struct vmm_start *start)
{
    struct parameters parameters = {
        .acpi_rsdp_addr = PC_ACPI_TABLES,
        .alt_mem_k = (uint32_t)((start->ram_size - MIB) / KIB),
        .e820_entries = COUNT_OF(parameters.e820_table),
    };

    for (size_t i = 0; i < REGION_COUNT; i++)
        parameters.e820_table[i] = memory_region(i, start->ram_size);
    memcpy(parameters.header_bytes, (const uint8_t *)start->image.address + LINUX_HEADER_OFFSET,
           image->header_size);
    parameters.header.type_of_loader = UNASSIGNED_LOADER;
    parameters.header.code32_start = (uint32_t)image->entry;
    parameters.header.ramdisk_image = (uint32_t)image->initrd_address;
    parameters.header.ramdisk_size = (uint32_t)start->initrd.size;
    parameters.header.cmd_line_ptr = CMDLINE_ADDRESS;
    guest_memory_write(PARAMETERS_ADDRESS, &parameters, sizeof(parameters));
}

static void write_cmdline(const struct linux_image *image, const struct vmm_start *start)
{
    char text[2 * VMM_CMDLINE_SIZE];
    size_t length = linux_cmdline(text, sizeof(text), start);

    if (!image->is_recent_linux || length > image->cmdline_limit)
        length = format(text, sizeof(text), "%s", start->cmdline);
    guest_memory_write(CMDLINE_ADDRESS, text, length + 1);
}

void linux_load(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct linux_image image;

    refuse_problem(start, linux_image_read(&image, file, start->image.size, start->ram_size,
                                           start->initrd.size, start->cmdline));
    guest_memory_write(image.address, file + image.file_offset, image.file_size);
    guest_memory_write(image.initrd_address, (const void *)start->initrd.address,
                       start->initrd.size);
    write_cmdline(&image, start);
    write_parameters(&image, start);

    vmm_record->gpr[X86_RSI] = PARAMETERS_ADDRESS;
    flat_mode_enter(image.entry, STACK_TOP, GDT_ADDRESS, CODE_SELECTOR);
}
