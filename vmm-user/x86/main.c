#include "vmm-user/main.h"

#include "abi/lab.h"
#include "vmm-user/bus.h"
#include "vmm-user/core.h"
#include "vmm-user/exit_port.h"
#include "vmm-user/sink.h"
#include "vmm-user/victim.h"
#include "vmm-user/x86/multiboot.h"
#include "vmm-user/x86/paging.h"
#include "vmm-user/x86/state.h"
#include "vmm-user/x86/string_io.h"
#include "vmm-user/x86/uart.h"

#define COLLECTED_PORT (LAB_PORT_SINK + SINK_COLLECTED)

#define CPUID_EXTENDED_FEATURES (CPUID_EXTENDED + 1)
#define CPUID_GIGABYTE_PAGES    BIT(26)
#define CPUID_ADDRESS_SIZES     (CPUID_EXTENDED + 8)

static void handle_port(const struct vmm_exit *exit, uint64_t *rax)
{
    if (LIKELY(exit->access == VMM_ACCESS_WRITE))
        bus_write(exit->port, exit->size, (uint32_t)*rax);
    else
        set_register(rax, exit->size, bus_read(exit->port, exit->size));
}

static OUT_OF_LINE void handle_collected(struct vmm_collected *collected)
{
    for (uint32_t i = 0; i < collected->count; i++)
        bus_write(COLLECTED_PORT, sizeof(uint32_t), collected->values[i]);
    collected->count = 0;
}

/*
 * Each taken branch between an exit and its device pushes one of the guest's branches out of the
 * predictor's history. Port writes get the straight path, or it would hide what the lab measures.
 */
static noreturn void run_guest(struct vmm_record *record)
{
    const struct vmm_exit *exit = &record->exit;

    for (;;) {
        vmm_run();
        if (UNLIKELY(record->collected.count != 0))
            handle_collected(&record->collected);

        if (LIKELY(exit->kind == VMM_EXIT_PORT))
            handle_port(exit, &record->gpr[X86_RAX]);
        else if (exit->kind == VMM_EXIT_PORT_STRING)
            string_io_emulate(exit);
        else
            core_handle_exit(exit);
    }
}

noreturn void vmm_main(const struct vmm_start *start)
{
    core_init(start);
    paging_init((uint8_t)cpuid(CPUID_ADDRESS_SIZES, 0).eax,
                cpuid(CPUID_EXTENDED_FEATURES, 0).edx & CPUID_GIGABYTE_PAGES);
    multiboot_load(start);

    bus_attach(&uart_device);
    bus_attach(&exit_port_device);
    bus_attach(&victim_device);
    bus_attach(&sink_device);
    vmm_require(vmm_call(VMM_CALL_COLLECT, COLLECTED_PORT, 0, 0), "collect a port");

    run_guest(vmm_record);
}
