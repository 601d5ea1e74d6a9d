/* Reads each input as a VMM, and as a Multiboot, PVH, Linux and arm64 guest, and loads what passes.
 */
#include "lib/formats/arm64_image.h"
#include "lib/formats/config.h"
#include "lib/formats/linux_image.h"
#include "lib/formats/multiboot_image.h"
#include "lib/formats/vmm_image.h"
#include "lib/formats/x86_guest.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/linux.h"
#include "vmm-user/x86/multiboot.h"
#include "vmm-user/x86/pvh.h"

static const uint8_t initrd[PAGE_SIZE + 1];

static void check_segments(const struct elf *elf, size_t size)
{
    assert(elf->segment_count >= 1 && elf->segment_count <= ELF_MAX_SEGMENTS);
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];

        assert(range_fits(segment->file_offset, segment->file_size, size));
        assert(segment->memory_size != 0 && segment->file_size <= segment->memory_size);
    }
}

/* Ring 0 maps these segments on the loader's word. */
static void read_vmm(const uint8_t *data, size_t size, enum elf_machine machine)
{
    struct elf elf;

    if (vmm_image_read(&elf, data, size, machine) != NULL)
        return;
    check_segments(&elf, size);
    assert(vmm_image_memory(&elf) <= VMM_IMAGE_END);
    for (const struct elf_segment *at = elf.segments; at < elf.segments + elf.segment_count; at++) {
        assert(at->virtual_address >= VMM_IMAGE_START && !(at->writable && at->executable));
        assert(range_fits(at->virtual_address, at->memory_size, VMM_IMAGE_END));
    }
}

static void read_arm64(const uint8_t *data, size_t size, uint64_t ram_size, uint64_t initrd_size)
{
    struct arm64_image image;

    if (arm64_image_read(&image, data, size, ram_size, initrd_size) != NULL)
        return;
    check_segments(&image.elf, size);
    assert(image.entry >= ARM64_GUEST_RAM && image.entry < image.initrd);
    assert(image.initrd + initrd_size <= image.cmdline);
}

/* The fake hypervisor fails if the VMM stops: what passes the check must also load. */
static void load(void (*loader)(const struct vmm_start *start), const uint8_t *data, size_t size,
                 uint64_t initrd_size)
{
    vmm_record = &fake.record;
    guest_memory_init(ram, sizeof(ram));
    loader(&(struct vmm_start){.ram_size = sizeof(ram),
                               .image = {(uintptr_t)data, size, "guest"},
                               .initrd = {(uintptr_t)initrd, initrd_size, "initrd"},
                               .cmdline = "quiet"});
    assert(fake.guest.rip < sizeof(ram));
}

static void read_guest(const uint8_t *data, size_t size, uint64_t ram_size, uint64_t initrd_size)
{
    struct placement placed;
    bool is_pvh = x86_format_of(data, size) == X86_FORMAT_PVH;
    struct linux_image kernel;
    bool loadable = ram_size == sizeof(ram);

    read_arm64(data, size, ram_size, initrd_size);
    if ((is_pvh ? pvh_read : multiboot_read)(&placed, data, size, ram_size, initrd_size) == NULL) {
        assert(range_fits(placed.initrd_address, initrd_size, ram_size));
        assert(range_fits(placed.boot_area, BOOT_AREA_SIZE, ram_size));
        if (loadable)
            load(is_pvh ? pvh_load : multiboot_load, data, size, initrd_size);
    }
    if (linux_image_recognise(data, size) &&
        linux_image_read(&kernel, data, size, ram_size, initrd_size, "quiet") == NULL) {
        assert(range_fits(kernel.initrd_address, initrd_size, ram_size));
        assert(initrd_size == 0 || kernel.initrd_address >= kernel.address + kernel.file_size);
        if (loadable)
            load(linux_load, data, size, initrd_size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_vmm(data, size, ELF_MACHINE_X86_64);
    read_vmm(data, size, ELF_MACHINE_ARM64);
    read_guest(data, size, sizeof(ram), size % 2 * sizeof(initrd));
    read_guest(data, size, CONFIG_MAX_MIB * MIB, GIB);
    return 0;
}
