#include "hv/x86/vcpu.h"

#include "hv/arch.h"
#include "hv/guest.h"
#include "hv/x86/backend.h"
#include "hv/x86/defence.h"
#include "hv/x86/guest_fpu.h"
#include "hv/x86/guest_msr.h"

#define CR0_DEFINED                                                                                \
    (CR0_PE | CR0_MP | CR0_EM | CR0_TS | CR0_ET | CR0_NE | CR0_WP | CR0_AM | CR0_NW | CR0_CD |     \
     CR0_PG)

#define EVENT_EXCEPTION      (3U << 8)
#define EVENT_HAS_ERROR_CODE (1U << 11)

#define MXCSR_AT_RESET 0x1f80

void vcpu_reset(struct vcpu *vcpu)
{
    vcpu->pat = PAT_AT_RESET;
    vcpu->collected_port = VMM_COLLECT_NONE;
    vcpu->live.fpu.mxcsr = MXCSR_AT_RESET;
    vcpu->live.fpu.xcr0 = XCR0_X87;
    vcpu->live.dr6 = DR6_AT_RESET;
    vcpu_set_spec_ctrl(vcpu, 0);
}

void vcpu_set_spec_ctrl(struct vcpu *vcpu, uint32_t value)
{
    vcpu->spec_ctrl = value;
    vcpu->guarded =
        value != defences.spec_ctrl || defences.legacy_ibrs || defences.rsb_step != RSB_STEP_NONE;
}

/* Only features that the guest must not have are refused. Entry checks the rest, and says why. */
static int64_t set_state(struct vcpu *vcpu)
{
    struct x86_state state = vcpu->record->state.x86;

    __asm__ volatile("" : "+m"(state)); /* the copy is what counts, not the record */
    if ((state.cr0 & ~CR0_DEFINED) || (state.cr4 & ~guest_features.cr4) ||
        (state.efer & ~GUEST_EFER))
        return VMM_ERROR_INVALID;
    backend_set_state(vcpu, &state);
    return VMM_OK;
}

int64_t vcpu_call(struct vcpu *vcpu, uint64_t call, uint64_t first, uint64_t second, uint64_t third)
{
    switch (call) {
    case VMM_CALL_GET_STATE:
        backend_get_state(vcpu, &vcpu->record->state.x86);
        return VMM_OK;
    case VMM_CALL_SET_STATE:
        return set_state(vcpu);
    case VMM_CALL_SKIP:
        if (first == 0 || first > LONGEST_INSTRUCTION)
            return VMM_ERROR_INVALID;
        backend_skip(vcpu, first);
        return VMM_OK;
    case VMM_CALL_EXCEPTION:
        if (first >= VECTOR_EXCEPTION_COUNT || first == VECTOR_NMI || second > UINT16_MAX)
            return VMM_ERROR_INVALID;
        backend_raise(vcpu, (uint8_t)first, (uint32_t)second, third);
        return VMM_OK;
    case VMM_CALL_INTERRUPT:
        if (first > UINT8_MAX)
            return VMM_ERROR_INVALID;
        return backend_interrupt(vcpu, (uint8_t)first) ? VMM_OK : VMM_ERROR_BUSY;
    case VMM_CALL_SHOW_APIC:
        vcpu->has_apic = true;
        return VMM_OK;
    case VMM_CALL_COLLECT:
        if (first > VMM_COLLECT_NONE)
            return VMM_ERROR_INVALID;
        vcpu->collected_port = (uint32_t)first;
        return VMM_OK;
    default:
        return VMM_ERROR_NO_CALL;
    }
}

/* Real mode has no error codes. */
uint32_t exception_event(uint8_t vector, uint64_t cr0)
{
    bool has_code = (VECTORS_WITH_ERROR_CODE & BIT(vector)) && (cr0 & CR0_PE);
    return EVENT_VALID | EVENT_EXCEPTION | (has_code ? EVENT_HAS_ERROR_CODE : 0) | vector;
}

void vcpu_require_no_event(uint64_t event, uint64_t address)
{
    if (event & EVENT_VALID)
        guest_fault("the guest's tables or stack for vector %u lie outside its memory, at 0x%lx",
                    (uint8_t)event, address);
}

void vcpu_state_rejected(const struct vcpu *vcpu)
{
    struct x86_state state;

    backend_get_state(vcpu, &state);
    guest_fault("VM entry failed: the CPU rejected the guest's state "
                "(RIP 0x%lx, RFLAGS 0x%lx, CR0 0x%lx, CR4 0x%lx, EFER 0x%lx)",
                state.rip, state.rflags, state.cr0, state.cr4, state.efer);
}
