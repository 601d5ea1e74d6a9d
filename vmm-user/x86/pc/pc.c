#include "vmm-user/x86/pc/pc.h"

#include "vmm-user/guest_memory.h"
#include "vmm-user/virtio/block.h"
#include "vmm-user/virtio/net.h"
#include "vmm-user/x86/cpu/exits.h"
#include "vmm-user/x86/cpu/mmio_access.h"
#include "vmm-user/x86/pc/acpi.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/pci.h"
#include "vmm-user/x86/pc/pit.h"
#include "vmm-user/x86/pc/power.h"
#include "vmm-user/x86/pc/rtc.h"
#include "vmm-user/x86/pc/serial.h"
#include "vmm-user/x86/pc/virtio_pci.h"
#include "vmm-user/x86/pc/window.h"

/* Words that a BIOS leaves, and that kernels read without asking whether there is one. */
#define BIOS_FIRST_UART 0x400
#define BIOS_LOWER_KIB  0x413

static void write_word(uint64_t address, uint16_t word)
{
    guest_memory_write(address, &word, sizeof(word));
}

void pc_attach(const struct vmm_start *start)
{
    irq_attach();
    pit_attach();
    rtc_attach();
    serial_attach();
    power_attach();
    window_attach();
    pci_attach();
    virtio_pci_plug(net_create(), PC_SLOT_NET);
    if (start->disk.size != 0)
        virtio_pci_plug(block_create((uint8_t *)start->disk.address, start->disk.size),
                        PC_SLOT_BLOCK);

    acpi_write_tables();
    write_word(BIOS_FIRST_UART, LAB_PORT_UART);
    write_word(BIOS_LOWER_KIB, PC_LOWER_MEMORY_END / KIB);
    vmm_require(vmm_call_without_arguments(VMM_CALL_SHOW_APIC), "show the guest an APIC");
}

noreturn void pc_run(struct vmm_record *record)
{
    const struct vmm_exit *exit = &record->exit;

    for (;;) {
        irq_deliver();
        vmm_run();
        if (record->collected.count != 0)
            handle_collected(&record->collected);

        if (exit->kind == VMM_EXIT_MEMORY)
            mmio_access_emulate(exit);
        else if (exit->kind == VMM_EXIT_HALT)
            window_halt();
        else
            handle_exit(record);
    }
}
