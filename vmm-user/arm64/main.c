/* The VMM at EL0: loads the guest, and serves its loads and stores outside RAM. */
#include "vmm-user/main.h"

#include "abi/lab.h"
#include "lib/format.h"
#include "lib/formats/arm64_image.h"
#include "lib/string.h"
#include "vmm-user/arm64/pl011.h"
#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/core.h"
#include "vmm-user/exit_port.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/guest_pc.h"
#include "vmm-user/sink.h"
#include "vmm-user/victim.h"

const char guest_pc_name[] = "PC";

uint64_t guest_pc(void)
{
    return vmm_record->exit.pc;
}

/* No port is wider than four bytes, so a wider access reaches only that many. */
static uint64_t read_port(uint64_t port, uint8_t size)
{
    return bus_read((uint16_t)port, (uint8_t)MIN(size, sizeof(uint32_t)));
}

static void write_port(uint64_t port, uint8_t size, uint64_t value)
{
    bus_write((uint16_t)port, (uint8_t)MIN(size, sizeof(uint32_t)), (uint32_t)value);
}

static const struct mmio_device port_window = {LAB_ARM64_PORTS, BUS_PORT_COUNT, read_port,
                                               write_port};

static void copy_to_guest(uint64_t address, const void *from, uint64_t size)
{
    memcpy(guest_memory_at(address, size, VMM_ACCESS_WRITE), from, size);
}

static void load_guest(const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;
    struct arm64_image image;
    const char *problem =
        arm64_image_read(&image, file, start->image.size, start->ram_size, start->initrd.size);

    if (problem != NULL)
        vmm_stop(VMM_STOP_REFUSED, 0, "%s cannot be the guest: %s", start->image.name, problem);
    for (size_t i = 0; i < image.elf.segment_count; i++) {
        const struct elf_segment *segment = &image.elf.segments[i];
        copy_to_guest(segment->physical_address, file + segment->file_offset, segment->file_size);
    }
    copy_to_guest(image.initrd, (const void *)start->initrd.address, start->initrd.size);
    format(guest_memory_at(image.cmdline, PAGE_SIZE, VMM_ACCESS_WRITE), PAGE_SIZE, "%s %s",
           start->image.name, start->cmdline);

    vmm_record->gpr[0] = image.cmdline;
    vmm_record->gpr[1] = start->ram_size;
    vmm_record->gpr[2] = image.initrd;
    vmm_record->gpr[3] = start->initrd.size;
    vmm_record->state.arm64 = (struct arm64_state){image.entry, PSTATE_EL1H | PSTATE_MASKED};
    vmm_require(vmm_call_without_arguments(VMM_CALL_SET_STATE), "load the guest's state");
}

static uint64_t load(const struct vmm_exit *exit)
{
    uint64_t value = mmio_read(exit->address, exit->size);
    uint64_t sign = BIT(8 * exit->size - 1);

    if (exit->sign_extends_to == 0)
        return value;
    return low_bytes((value ^ sign) - sign, exit->sign_extends_to);
}

/* The CPU describes only a load or store of one general register, without write-back. */
static OUT_OF_LINE void handle_other(const struct vmm_exit *exit)
{
    if (exit->kind == VMM_EXIT_MEMORY && exit->access != VMM_ACCESS_FETCH &&
        mmio_is_claimed(exit->address))
        vmm_stop(VMM_STOP_FAULT, 0,
                 "the guest's access to the device at 0x%lx has no valid syndrome, at PC 0x%lx: "
                 "use a plain LDR or STR of one general register",
                 exit->address, exit->pc);
    core_handle_exit(exit);
}

/* Stores get the straight path: Cortex-A72's history is so short that a longer one would hide it.
 */
static noreturn void run_guest(struct vmm_record *record)
{
    const struct vmm_exit *exit = &record->exit;

    for (;;) {
        vmm_run();
        if (UNLIKELY(exit->kind != VMM_EXIT_MMIO))
            handle_other(exit);
        else if (LIKELY(exit->access == VMM_ACCESS_WRITE))
            mmio_write(exit->address, exit->size, record->gpr[exit->data]);
        else
            record->gpr[exit->data] = load(exit);
    }
}

noreturn void vmm_main(const struct vmm_start *start)
{
    core_init(start);
    guest_memory_move(ARM64_GUEST_RAM);

    mmio_attach(&port_window);
    mmio_attach(&pl011_device);
    bus_attach(&exit_port_device);
    bus_attach(&victim_device);
    bus_attach(&sink_device);

    load_guest(start);
    run_guest(vmm_record);
}
