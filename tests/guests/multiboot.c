/*
 * A guest believes what its loader tells it. This one checks the Multiboot information against the
 * memory that it finds.
 *
 *   mem=MIB   the size of RAM to expect (64)
 *
 * It prints the size of each module, and the checksum that sum(1) gives.
 */
#include "lib/string.h"
#include "tests/guests/support/check.h"

#define DEFAULT_RAM_MIB 64
#define LOWER_KIB_MIN   512
#define LOWER_KIB_MAX   640
#define FIRMWARE_SHARE  (256 * KIB) /* a BIOS may keep this much at the top of RAM */
#define DATA_PATTERN    UINT64_C(0x0123456789abcdef)

const char guest_name[] = "multiboot";

extern const char image_start[], image_end[];

static volatile uint64_t in_data = DATA_PATTERN;
static volatile uint64_t in_bss[3 * PAGE_SIZE / sizeof(uint64_t)];

static bool outside_image(uint64_t start, uint64_t end)
{
    return end <= (uintptr_t)image_start || start >= (uintptr_t)image_end;
}

static void check_image(void)
{
    uint64_t stray_bits = 0;

    for (size_t i = 0; i < COUNT_OF(in_bss); i++)
        stray_bits |= in_bss[i];
    check("bss", stray_bits, 0);
    check("data", in_data, DATA_PATTERN);
}

static void check_memory(const struct multiboot_info *info, uint64_t ram_size)
{
    uint64_t top = MIB + info->upper_kib * KIB;

    check("lower memory", info->lower_kib >= LOWER_KIB_MIN && info->lower_kib <= LOWER_KIB_MAX,
          true);
    check("upper memory", round_up(top, FIRMWARE_SHARE), ram_size);

    volatile uint64_t *last_word = (volatile uint64_t *)MIN(top, GIB) - 1;
    uint64_t old = *last_word;
    *last_word = ~old;
    check("the last word is RAM", *last_word, ~old);
    *last_word = old;
}

static void check_map(const struct multiboot_info *info, uint64_t ram_size)
{
    uint64_t lower_size = 0;
    uint64_t upper_size = 0;
    uint64_t offset = 0;

    while (offset < info->map_size) {
        const struct multiboot_region *region = (const void *)(info->map + offset);

        offset += sizeof(region->entry_size) + region->entry_size;
        if (region->type != MULTIBOOT_REGION_RAM)
            continue;
        check("map stays inside RAM", range_fits(region->start, region->size, ram_size), true);
        if (region->start == 0)
            lower_size = region->size;
        if (region->start == MIB)
            upper_size = region->size;
    }
    check("map size", offset, info->map_size);
    check("map has lower memory", lower_size / KIB, info->lower_kib);
    check("map has upper memory", upper_size / KIB, info->upper_kib);
}

static uint16_t bsd_checksum(const uint8_t *bytes, size_t size)
{
    uint16_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum = (uint16_t)((sum >> 1 | sum << 15) + bytes[i]);
    return sum;
}

static void check_modules(const struct multiboot_info *info, uint64_t ram_size)
{
    const struct multiboot_module *modules = (const void *)(uintptr_t)info->modules;

    for (uint32_t i = 0; i < info->module_count; i++) {
        const struct multiboot_module *module = &modules[i];
        uint32_t size = module->end - module->start;

        check("module is page-aligned", module->start % PAGE_SIZE, 0);
        check("module is in RAM", range_fits(module->start, size, ram_size), true);
        check("module is clear of the image", outside_image(module->start, module->end), true);
        print("module: %u bytes, sum %u\n", size,
              bsd_checksum((const uint8_t *)(uintptr_t)module->start, size));
    }
}

int guest_main(const char *cmdline)
{
    const struct multiboot_info *info = multiboot_info;
    const uint64_t needed = MULTIBOOT_HAS_MEMORY | MULTIBOOT_HAS_CMDLINE | MULTIBOOT_HAS_MAP;
    uint64_t ram_size = option_number(cmdline, "mem", DEFAULT_RAM_MIB) * MIB;

    check("magic", multiboot_magic, MULTIBOOT_LOADER_MAGIC);
    check("flags", info->flags & needed, needed);
    check("info is clear of the image", outside_image((uintptr_t)info, (uintptr_t)(info + 1)),
          true);
    check("command line is clear of the image",
          outside_image(info->cmdline, info->cmdline + strlen(cmdline) + 1), true);
    check("command line starts with a name", cmdline[0] != '\0' && cmdline[0] != ' ', true);
    print("command line: %s\n", cmdline);

    check_image();
    check_memory(info, ram_size);
    check_map(info, ram_size);
    if (info->flags & MULTIBOOT_HAS_MODULES)
        check_modules(info, ram_size);
    return check_report();
}
