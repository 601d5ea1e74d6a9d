#include "hv/x86/vcpu.h"

#include "hv/cpu.h"
#include "hv/scenario.h"
#include "hv/x86/backend.h"
#include "hv/x86/defence.h"
#include "hv/x86/guest_fpu.h"
#include "hv/x86/guest_msr.h"

#define CR0_DEFINED                                                                                \
    (CR0_PE | CR0_MP | CR0_EM | CR0_TS | CR0_ET | CR0_NE | CR0_WP | CR0_AM | CR0_NW | CR0_CD |     \
     CR0_PG)

#define EVENT_EXCEPTION      (3U << 8)
#define EVENT_HAS_ERROR_CODE (1U << 11)
#define EVENT_VALID          (1U << 31)

/* The host has no use for these, so they stay the guest's even while the VMM runs. */
static void reset_live_registers(void)
{
    guest_fpu_reset();
    guest_msr_reset();
    WRITE_REGISTER(cr2, 0);
    WRITE_REGISTER(dr0, 0);
    WRITE_REGISTER(dr1, 0);
    WRITE_REGISTER(dr2, 0);
    WRITE_REGISTER(dr3, 0);
    WRITE_REGISTER(dr6, DR6_AT_RESET);
}

void vcpu_reset(struct cpu *cpu, struct vmm_record *record, uint64_t ram_tables)
{
    cpu->vcpu =
        (struct vcpu){.record = record, .pat = PAT_AT_RESET, .collected_port = VMM_COLLECT_NONE};
    vcpu_set_spec_ctrl(&cpu->vcpu, 0);
    reset_live_registers();
    backend_create(cpu, ram_tables);
    backend_load_msrs(&cpu->vcpu);
}

void vcpu_set_spec_ctrl(struct vcpu *vcpu, uint64_t value)
{
    vcpu->spec_ctrl = value;
    vcpu->guarded = value != defences.spec_ctrl || defences.rsb_step != RSB_STEP_NONE;
}

/* Only features that the guest must not have are refused. Entry checks the rest, and says why. */
bool vcpu_set_state(struct vcpu *vcpu, const struct x86_state *state)
{
    if ((state->cr0 & ~CR0_DEFINED) || (state->cr4 & ~guest_features.cr4) ||
        (state->efer & ~GUEST_EFER))
        return false;
    backend_set_state(vcpu, state);
    return true;
}

bool vcpu_skip(struct vcpu *vcpu, uint64_t length)
{
    if (length == 0 || length > LONGEST_INSTRUCTION)
        return false;
    backend_skip(vcpu, length);
    return true;
}

bool vcpu_raise(struct vcpu *vcpu, uint64_t vector, uint64_t error_code, uint64_t address)
{
    if (vector >= VECTOR_EXCEPTION_COUNT || vector == VECTOR_NMI || error_code > UINT16_MAX)
        return false;
    backend_raise(vcpu, (uint8_t)vector, (uint32_t)error_code, address);
    return true;
}

/* Real mode has no error codes. */
uint32_t exception_event(uint8_t vector, uint64_t cr0)
{
    bool has_code = (VECTORS_WITH_ERROR_CODE & BIT(vector)) && (cr0 & CR0_PE);
    return EVENT_VALID | EVENT_EXCEPTION | (has_code ? EVENT_HAS_ERROR_CODE : 0) | vector;
}

void vcpu_state_rejected(const struct vcpu *vcpu)
{
    struct x86_state state;

    backend_get_state(vcpu, &state);
    scenario_fault("VM entry failed: the CPU rejected the guest's state "
                   "(RIP 0x%lx, RFLAGS 0x%lx, CR0 0x%lx, CR4 0x%lx, EFER 0x%lx)",
                   state.rip, state.rflags, state.cr0, state.cr4, state.efer);
}
