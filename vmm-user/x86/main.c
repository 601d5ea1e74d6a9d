#include "vmm-user/main.h"

#include "abi/lab.h"
#include "lib/formats/linux_image.h"
#include "vmm-user/bus.h"
#include "vmm-user/core.h"
#include "vmm-user/cpus.h"
#include "vmm-user/exit_port.h"
#include "vmm-user/packets.h"
#include "vmm-user/sink.h"
#include "vmm-user/victim.h"
#include "vmm-user/x86/cpu/exits.h"
#include "vmm-user/x86/cpu/paging.h"
#include "vmm-user/x86/cpu/state.h"
#include "vmm-user/x86/linux.h"
#include "vmm-user/x86/multiboot.h"
#include "vmm-user/x86/pc/pc.h"
#include "vmm-user/x86/pc/uart.h"

#define CPUID_EXTENDED_FEATURES (CPUID_EXTENDED + 1)
#define CPUID_GIGABYTE_PAGES    BIT(26)
#define CPUID_ADDRESS_SIZES     (CPUID_EXTENDED + 8)

/* A Multiboot guest has no interrupts, so nothing comes between two runs but the device. */
static noreturn void run_guest(struct vmm_record *record)
{
    for (;;) {
        vmm_run();
        handle_exit(record);
    }
}

noreturn void vmm_main(const struct vmm_start *start)
{
    core_init(start);
    paging_init((uint8_t)cpuid(CPUID_ADDRESS_SIZES, 0).eax,
                cpuid(CPUID_EXTENDED_FEATURES, 0).edx & CPUID_GIGABYTE_PAGES);

    bus_attach(&exit_port_device);
    bus_attach(&victim_device);
    bus_attach(&sink_device);
    bus_attach(&packets_device);
    cpus_attach(start);
    vmm_require(vmm_call(VMM_CALL_COLLECT, COLLECTED_PORT, 0, 0), "collect a port");

    if (linux_image_recognise((const uint8_t *)start->image.address, start->image.size)) {
        pc_attach(start);
        linux_load(start);
        pc_run(vmm_record);
    }
    bus_attach(&uart_device);
    multiboot_load(start);
    run_guest(vmm_record);
}
