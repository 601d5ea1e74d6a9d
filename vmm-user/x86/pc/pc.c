#include "vmm-user/x86/pc/pc.h"

#include "vmm-user/mmio.h"
#include "vmm-user/virtio/block.h"
#include "vmm-user/virtio/net.h"
#include "vmm-user/x86/pc/acpi.h"
#include "vmm-user/x86/pc/bios.h"
#include "vmm-user/x86/pc/crt.h"
#include "vmm-user/x86/pc/fw_cfg.h"
#include "vmm-user/x86/pc/hpet.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/mp_table.h"
#include "vmm-user/x86/pc/msrs.h"
#include "vmm-user/x86/pc/pci.h"
#include "vmm-user/x86/pc/pit.h"
#include "vmm-user/x86/pc/power.h"
#include "vmm-user/x86/pc/rtc.h"
#include "vmm-user/x86/pc/test_device.h"
#include "vmm-user/x86/pc/uart.h"
#include "vmm-user/x86/pc/virtio_pci.h"
#include "vmm-user/x86/pc/window.h"

void pc_attach(const struct vmm_start *start)
{
    msrs_reset();
    irq_attach();
    pit_attach();
    rtc_attach();
    hpet_attach();
    uart_attach();
    crt_attach();
    power_attach();
    fw_cfg_attach(start->ram_size);
    test_device_attach();
    window_attach();
    pci_attach();
    virtio_pci_plug(net_create(), PC_SLOT_NET);
    if (start->disk.size != 0)
        virtio_pci_plug(block_create((uint8_t *)start->disk.address, start->disk.size),
                        PC_SLOT_BLOCK);

    bios_attach();
    mp_table_write();
    acpi_write_tables();
}

void pc_expect_linux(void)
{
    mmio_allow_probing();
    uart_wire_modem_lines();
}
