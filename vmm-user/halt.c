#include "vmm-user/halt.h"

#include "vmm-user/calls.h"
#include "vmm-user/timer.h"

static waker *wakers[HALT_MAX_WAKERS];
static size_t waker_count;
static bool called;

void halt_add_waker(waker *ask)
{
    if (waker_count == HALT_MAX_WAKERS)
        vmm_stop(VMM_STOP_REFUSED, 0, "more than %u devices can wake the guest", HALT_MAX_WAKERS);
    wakers[waker_count++] = ask;
}

void halt_remove_wakers(void)
{
    waker_count = 0;
}

bool halt_take_wake_call(void)
{
    bool was_called = called;

    called = false;
    return was_called;
}

static enum wake_state soonest(void)
{
    enum wake_state state = WAKE_NEVER;

    for (size_t i = 0; i < waker_count && state != WAKE_NOW; i++) {
        enum wake_state answer = wakers[i]();
        state = MAX(state, answer);
    }
    return state;
}

void halt_guest(void)
{
    for (enum wake_state state = soonest(); state != WAKE_NOW; state = soonest()) {
        if (state == WAKE_NEVER)
            vmm_stop(VMM_STOP_HALTED, 0, "the guest halted, and no device can wake it");

        int64_t woken_by = vmm_call_without_arguments(VMM_CALL_WAIT);
        vmm_require(MIN(woken_by, VMM_OK), "wait");
        called |= (woken_by & VMM_WAKE_CALL) != 0;
        if (woken_by & VMM_WAKE_TIMER)
            timers_expire();
    }
}
