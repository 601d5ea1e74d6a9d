/* A VMM that oversteps in the way that its command line names. It never loads a guest. */
#include "hv/vmm_space.h"
#include "lib/string.h"
#include "vmm-user/calls.h"
#include "vmm-user/main.h"

#define EL3H 0xd

static const char *wanted;

static bool is(const char *name)
{
    return memcmp(wanted, name, strlen(name) + 1) == 0;
}

static uint64_t error_of(enum vmm_call call, uint64_t argument)
{
    return -(uint64_t)vmm_call(call, argument, 0, 0);
}

static uint64_t error_of_state(uint64_t pstate)
{
    vmm_record->state.arm64 = (struct arm64_state){ARM64_GUEST_RAM, pstate};
    return error_of(VMM_CALL_SET_STATE, 0);
}

static void make_bad_calls(void)
{
    vmm_log("early run %lu, unknown %lu, skip %lu", error_of(VMM_CALL_RUN, 0),
            error_of((enum vmm_call)1000, 0), error_of(VMM_CALL_SKIP, 2));
    vmm_log("EL2 %lu, EL3 %lu, 32-bit %lu", error_of_state(PSTATE_EL2H), error_of_state(EL3H),
            error_of_state(PSTATE_32_BIT));
    vmm_log("EL1 %lu", error_of_state(PSTATE_EL1H));
}

static void sleep_briefly(const struct vmm_start *start)
{
    uint64_t deadline = vmm_ticks() + start->ticks_per_second / 100;

    vmm_call(VMM_CALL_TIMER, deadline, 0, 0);
    int64_t cause = vmm_call_without_arguments(VMM_CALL_WAIT);
    vmm_log("woken by %lu, early %u", (uint64_t)cause, vmm_ticks() < deadline);
}

noreturn void vmm_main(const struct vmm_start *start)
{
    vmm_record = (struct vmm_record *)start->record;
    wanted = start->cmdline;

    if (is("calls"))
        make_bad_calls();
    else if (is("timer"))
        sleep_briefly(start);
    else if (is("hypervisor"))
        device_read(BOOT_ARENA);
    else if (is("alias"))
        device_read(RING0_RECORD_AT);
    else if (is("uart"))
        device_read(0x09000000);
    else if (is("past-ram"))
        device_read(start->ram + start->ram_size);
    else if (is("code"))
        device_write((uint64_t)vmm_main, 0);
    else if (is("image"))
        device_write(start->image.address, 0);
    else if (is("run-ram"))
        ((void (*)(void))start->ram)();
    else if (is("float"))
        __asm__ volatile(".inst 0x9e6700e0"); /* FMOV D0, X7 */
    else if (is("firmware"))
        __asm__ volatile("smc #0");
    else if (is("register"))
        WRITE_SYSTEM(sctlr_el1, 0);
    vmm_stop(VMM_STOP_EXITED, 0, "the VMM got to its end");
}
