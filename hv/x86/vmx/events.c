/*
 * What comes between two of the guest's instructions: debug traps, exceptions, interrupts and NMIs.
 * Intel SDM volume 3, "Guest Non-Register State" and "Event Injection".
 */
#include "hv/x86/backend.h"
#include "hv/x86/vmx/vmcs.h"

#define BLOCKED_BY_STI    BIT(0)
#define BLOCKED_BY_MOV_SS BIT(1)
#define BLOCKED_BY_NMI    BIT(3)
#define IN_SHADOW         (BLOCKED_BY_STI | BLOCKED_BY_MOV_SS)

#define PENDING_BREAKPOINT BIT(12) /* the other bits of that field are as in DR6 */
#define DR6_NO_TRANSACTION BIT(16)
#define DR7_GENERAL_DETECT BIT(13)

static void end_shadow(void)
{
    vmwrite(VMCS_GUEST_BLOCKING, vmread(VMCS_GUEST_BLOCKING) & ~IN_SHADOW);
}

/* The CPU does this to DR6 and DR7 when it delivers a debug trap, but not for an injected one. */
static void note_debug_trap(uint64_t causes)
{
    WRITE_REGISTER(dr6, (READ_REGISTER(dr6) & ~DR6_BREAKPOINTS) | DR6_NO_TRANSACTION | causes);
    vmwrite(VMCS_GUEST_DR7, vmread(VMCS_GUEST_DR7) & ~DR7_GENERAL_DETECT);
}

void vmx_go_on(struct vcpu *vcpu, uint64_t rip, uint64_t rflags)
{
    (void)vcpu;
    vmwrite(VMCS_GUEST_RIP, rip);
    vmwrite(VMCS_GUEST_RFLAGS, rflags);
    end_shadow();
}

/* A task switch's trap has no pending bit, so it is injected. */
OUT_OF_LINE void vmx_trap(struct vcpu *vcpu, uint64_t causes)
{
    if (causes & DR6_TASK_SWITCH) {
        note_debug_trap(causes);
        vmx_raise(vcpu, VECTOR_DB, 0, 0);
        return;
    }
    causes |= causes & DR6_BREAKPOINTS ? PENDING_BREAKPOINT : 0;
    vmwrite(VMCS_GUEST_PENDING_DEBUG, vmread(VMCS_GUEST_PENDING_DEBUG) | causes);
}

static OUT_OF_LINE void retire_with_care(struct vcpu *vcpu)
{
    uint64_t rflags = vmread(VMCS_GUEST_RFLAGS);

    vmx_go_on(vcpu, vmread(VMCS_GUEST_RIP), rflags & ~RFLAGS_RF);
    vmx_trap(vcpu, rflags & RFLAGS_TF ? DR6_SINGLE_STEP : 0);
}

void vmx_skip(struct vcpu *vcpu, uint64_t length)
{
    vmwrite(VMCS_GUEST_RIP, vmread(VMCS_GUEST_RIP) + length);
    if (UNLIKELY((vmread(VMCS_GUEST_BLOCKING) & IN_SHADOW) ||
                 (vmread(VMCS_GUEST_RFLAGS) & (RFLAGS_TF | RFLAGS_RF))))
        retire_with_care(vcpu);
}

void vmx_retire(struct vcpu *vcpu)
{
    vmx_skip(vcpu, vmread(VMCS_INSTRUCTION_LENGTH));
}

/* VMX leaves CR2 alone, so the real register is the guest's. */
void vmx_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address)
{
    vmx_go_on(vcpu, vmread(VMCS_GUEST_RIP),
              vmread(VMCS_GUEST_RFLAGS) | flags_for_exception(vector));
    if (vector == VECTOR_PF)
        WRITE_REGISTER(cr2, address);
    vmwrite(VMCS_ENTRY_ERROR_CODE, error_code);
    vmwrite(VMCS_ENTRY_EVENT, exception_event(vector, vmread(VMCS_GUEST_CR0)));
}

/* Neither INT1 nor a general-detect fault is a single step, though Bochs may say so. */
void vmx_reflect(uint64_t event)
{
    uint64_t causes = vmread(VMCS_QUALIFICATION);
    bool may_step = (event & EVENT_TYPE) == EVENT_EXCEPTION && !(causes & DR6_GENERAL_DETECT);

    if ((uint8_t)event == VECTOR_DB)
        note_debug_trap(causes &
                        (DR6_BREAKPOINTS | DR6_GENERAL_DETECT | (may_step ? DR6_SINGLE_STEP : 0)));
    end_shadow();
    vmwrite(VMCS_ENTRY_LENGTH, vmread(VMCS_INSTRUCTION_LENGTH)); /* for INT1 */
    vmwrite(VMCS_ENTRY_ERROR_CODE, 0);
    vmwrite(VMCS_ENTRY_EVENT, event);
}

void vmx_await(uint64_t windows, bool wanted)
{
    uint64_t others = vmread(VMCS_PRIMARY_CONTROLS) & ~windows;
    vmwrite(VMCS_PRIMARY_CONTROLS, others | (wanted ? windows : 0));
}

/* STI holds back no NMI, but some CPUs refuse to inject one in its shadow. */
bool vmx_offer(struct vcpu *vcpu, uint32_t event)
{
    bool nmi = (event & EVENT_TYPE) == EVENT_NMI;
    uint64_t blocking = nmi ? BLOCKED_BY_MOV_SS | BLOCKED_BY_NMI : IN_SHADOW;
    bool open = (nmi || (vmread(VMCS_GUEST_RFLAGS) & RFLAGS_IF)) &&
                !(vmread(VMCS_GUEST_BLOCKING) & blocking) &&
                vmread(VMCS_GUEST_PENDING_DEBUG) == 0 && /* injecting would discard it */
                !(vmread(VMCS_ENTRY_EVENT) & EVENT_VALID);

    (void)vcpu;
    if (open) {
        end_shadow();
        vmwrite(VMCS_ENTRY_EVENT, event);
    }
    vmx_await(nmi ? VMX_PRIMARY_NMI_WINDOW : VMX_PRIMARY_WINDOW, !open);
    return open;
}

uint32_t vmx_withdraw(struct vcpu *vcpu)
{
    uint32_t event = (uint32_t)vmread(VMCS_ENTRY_EVENT);

    (void)vcpu;
    if (!is_interrupt_or_nmi(event))
        return 0;
    vmwrite(VMCS_ENTRY_EVENT, 0);
    return event;
}
