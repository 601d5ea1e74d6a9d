/* Follows Xen's "x86/HVM direct boot ABI", with version 1 of its start information. */
#include "vmm-user/x86/pvh.h"

#include "lib/format.h"
#include "lib/formats/x86_guest.h"
#include "vmm-user/calls.h"
#include "vmm-user/x86/cpu/flat_mode.h"
#include "vmm-user/x86/loading.h"
#include "vmm-user/x86/pc/layout.h"

#define INFO_MAGIC          0x336ec578
#define INFO_VERSION        1
#define CODE_SELECTOR       0x08
#define LINUX_CMDLINE_LIMIT 2047

struct info {
    uint32_t magic, version, flags, module_count;
    uint64_t modules, cmdline, rsdp, memory_map;
    uint32_t region_count, reserved;
};

struct boot_area {
    struct info info;
    struct {
        uint64_t address, size, cmdline, reserved;
    } initrd;
    struct {
        struct region region;
        uint32_t reserved;
    } memory_map[REGION_COUNT];
    uint64_t gdt[3];
    char cmdline[2 * VMM_CMDLINE_SIZE];
};
_Static_assert(sizeof(struct boot_area) <= BOOT_AREA_SIZE / 2, "the rest is the first stack");

#define GUEST_ADDRESS(field) (image.boot_area + offsetof(struct boot_area, field))

void pvh_load(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct placement image;

    refuse_problem(start,
                   pvh_read(&image, file, start->image.size, start->ram_size, start->initrd.size));
    struct boot_area *area = load_placed(&image, start);

    area->info = (struct info){
        .magic = INFO_MAGIC,
        .version = INFO_VERSION,
        .module_count = start->initrd.size != 0,
        .modules = start->initrd.size != 0 ? GUEST_ADDRESS(initrd) : 0,
        .cmdline = GUEST_ADDRESS(cmdline),
        .rsdp = PC_ACPI_TABLES,
        .memory_map = GUEST_ADDRESS(memory_map),
        .region_count = REGION_COUNT,
    };
    area->initrd.address = image.initrd_address;
    area->initrd.size = start->initrd.size;
    for (size_t i = 0; i < REGION_COUNT; i++)
        area->memory_map[i].region = memory_region(i, start->ram_size);
    if (!pvh_is_linux(file, start->image.size) ||
        linux_cmdline(area->cmdline, sizeof(area->cmdline), start) > LINUX_CMDLINE_LIMIT)
        format(area->cmdline, sizeof(area->cmdline), "%s", start->cmdline);

    vmm_record->gpr[X86_RBX] = GUEST_ADDRESS(info);
    flat_mode_enter(image.entry, image.boot_area + BOOT_AREA_SIZE, GUEST_ADDRESS(gdt),
                    CODE_SELECTOR);
}
