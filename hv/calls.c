/* The VMM can write the record at any time, so whatever is checked is copied out of it first. */
#include "hv/calls.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/machine.h"
#include "hv/scenario.h"
#include "hv/x86/backend.h"
#include "lib/format.h"

static int64_t set_state(struct vcpu *vcpu)
{
    struct x86_state state = vcpu->record->state.x86;

    if (!vcpu_set_state(vcpu, &state))
        return VMM_ERROR_INVALID;
    if (!vcpu->has_state)
        scenario_guest_ready();
    vcpu->has_state = true;
    return VMM_OK;
}

static int64_t stop(const struct vmm_record *record, uint64_t how, uint64_t status)
{
    char reason[VMM_TEXT_SIZE];

    if (how > VMM_STOP_HALTED || status > UINT8_MAX)
        return VMM_ERROR_INVALID;
    format(reason, sizeof(reason), "%.*s", VMM_TEXT_SIZE - 1, record->text);
    scenario_stop((enum vmm_stop)how, (uint8_t)status, reason);
}

static int64_t read_console(void)
{
    int byte = console_get();
    return byte == CONSOLE_EMPTY ? VMM_ERROR_EMPTY : byte;
}

/* Kept out of line, so that its stack frame is no part of a trip to the guest. */
static OUT_OF_LINE int64_t other_call(uint64_t first, uint64_t second, uint64_t third,
                                      uint64_t call, struct vcpu *vcpu)
{
    switch (call) {
    case VMM_CALL_GET_STATE:
        backend_get_state(vcpu, &vcpu->record->state.x86);
        return VMM_OK;
    case VMM_CALL_SET_STATE:
        return set_state(vcpu);
    case VMM_CALL_SKIP:
        return vcpu_skip(vcpu, first) ? VMM_OK : VMM_ERROR_INVALID;
    case VMM_CALL_EXCEPTION:
        return vcpu_raise(vcpu, first, second, third) ? VMM_OK : VMM_ERROR_INVALID;
    case VMM_CALL_CONSOLE_PUT:
        console_put((uint8_t)first);
        return VMM_OK;
    case VMM_CALL_CONSOLE_GET:
        return read_console();
    case VMM_CALL_LOG:
        log_line(LAB_LOG_VMM "%.*s", VMM_TEXT_SIZE - 1, vcpu->record->text);
        return VMM_OK;
    case VMM_CALL_STOP:
        return stop(vcpu->record, first, second);
    case VMM_CALL_COLLECT:
        if (first > VMM_COLLECT_NONE)
            return VMM_ERROR_INVALID;
        vcpu->collected_port = (uint32_t)first;
        return VMM_OK;
    default:
        return VMM_ERROR_NO_CALL;
    }
}

int64_t handle_call(uint64_t first, uint64_t second, uint64_t third, uint64_t call, struct cpu *cpu)
{
    if (UNLIKELY(call != VMM_CALL_RUN))
        return other_call(first, second, third, call, &cpu->vcpu);
    if (UNLIKELY(!cpu->vcpu.has_state))
        return VMM_ERROR_INVALID;
    run_guest(cpu);
    return VMM_OK;
}
