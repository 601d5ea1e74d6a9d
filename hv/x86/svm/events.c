/*
 * What comes between two of the guest's instructions: debug traps, exceptions, interrupts and NMIs.
 * AMD APM volume 2, "Event Injection" and "Interrupt and Local APIC Support".
 */
#include "hv/x86/svm/vmcb.h"

#define IN_SHADOW              BIT(0)
#define EVENT_ERROR_CODE_SHIFT 32

void svm_go_on(struct vcpu *vcpu, uint64_t rip, uint64_t rflags)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    vmcb->rip = rip;
    vmcb->rflags = rflags;
    vmcb->interrupt_shadow = 0;
}

OUT_OF_LINE void svm_trap(struct vcpu *vcpu, uint64_t causes)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    if (causes == 0)
        return;
    vmcb->dr6 = (vmcb->dr6 & ~DR6_BREAKPOINTS) | causes;
    svm_raise(vcpu, VECTOR_DB, 0, 0);
}

static OUT_OF_LINE void retire_with_care(struct vcpu *vcpu)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    vmcb->rflags &= ~RFLAGS_RF;
    svm_trap(vcpu, vmcb->rflags & RFLAGS_TF ? DR6_SINGLE_STEP : 0);
}

void svm_continue_at(struct vcpu *vcpu, uint64_t rip)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    vmcb->rip = rip;
    vmcb->interrupt_shadow = 0;
    if (UNLIKELY(vmcb->rflags & (RFLAGS_TF | RFLAGS_RF)))
        retire_with_care(vcpu);
}

void svm_skip(struct vcpu *vcpu, uint64_t length)
{
    svm_continue_at(vcpu, vcpu->svm.vmcb->rip + length);
}

/* Right unless the instruction carries a prefix that does nothing, which no assembler adds. */
static uint64_t usual_length(int32_t exit_code)
{
    return exit_code == SVM_HLT ? 1 : exit_code == SVM_XSETBV ? 3 : 2;
}

void svm_retire(struct vcpu *vcpu)
{
    const struct vmcb *vmcb = vcpu->svm.vmcb;
    svm_continue_at(vcpu, svm_saves_next_rip ? vmcb->next_rip
                                             : vmcb->rip + usual_length(vmcb->exit_code));
}

void svm_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    svm_go_on(vcpu, vmcb->rip, vmcb->rflags | flags_for_exception(vector));
    if (vector == VECTOR_PF)
        vmcb->cr2 = address;
    vmcb->event =
        (uint64_t)error_code << EVENT_ERROR_CODE_SHIFT | exception_event(vector, vmcb->cr0);
}

/*
 * The CPU does not block NMIs after an injected one, so the next IRET is watched for. That is also
 * the only window that SVM offers for one.
 */
bool svm_offer(struct vcpu *vcpu, uint32_t event)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;
    bool open = !(vmcb->event & EVENT_VALID) && !(vmcb->interrupt_shadow & IN_SHADOW);

    if ((event & EVENT_TYPE) == EVENT_NMI) {
        open = open && !vcpu->svm.in_nmi && vmcb->rip != vcpu->svm.last_iret;
        vcpu->svm.in_nmi |= open;
        vcpu->svm.nmi_waits = !open;
        svm_intercept(vmcb, SVM_IRET, vcpu->svm.in_nmi || !vcpu->svm.stepping_iret);
    } else {
        open = open && (vmcb->rflags & RFLAGS_IF);
        vmcb->interrupt_control &= ~VIRTUAL_INTERRUPT;
        vmcb->interrupt_control |= open ? 0 : VIRTUAL_INTERRUPT;
    }
    if (open)
        vmcb->event = event;
    return open;
}

uint32_t svm_withdraw(struct vcpu *vcpu)
{
    uint32_t event = (uint32_t)vcpu->svm.vmcb->event;

    if (!is_interrupt_or_nmi(event))
        return 0;
    vcpu->svm.in_nmi &= (event & EVENT_TYPE) != EVENT_NMI;
    vcpu->svm.vmcb->event = 0;
    return event;
}

/*
 * This exit comes before the IRET. If an NMI waits, a single step finds its end, and IRET then
 * loads the guest's own TF again. One that returns to another task would store ours, so it is not
 * stepped.
 */
enum exit_kind svm_begin_iret(struct vcpu *vcpu)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    svm_intercept(vmcb, SVM_IRET, false);
    vcpu->svm.in_nmi = false;
    vcpu->svm.last_iret = vmcb->rip;
    vcpu->svm.stepping_iret = vcpu->svm.nmi_waits && !(vmcb->rflags & RFLAGS_NT);
    vcpu->svm.guest_steps_too = vmcb->rflags & RFLAGS_TF;
    vcpu->svm.dr6_before_iret = vmcb->dr6;
    vmcb->rflags |= RFLAGS_RF | (vcpu->svm.stepping_iret ? RFLAGS_TF : 0);
    return EXIT_RESUME;
}

enum exit_kind svm_debug_trap(struct vcpu *vcpu)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;
    bool stepped = vcpu->svm.stepping_iret;
    bool hit = vmcb->dr6 & ~vcpu->svm.dr6_before_iret & DR6_BREAKPOINTS;

    vcpu->svm.stepping_iret = false;
    if (stepped && !hit && !vcpu->svm.guest_steps_too)
        vmcb->dr6 = vcpu->svm.dr6_before_iret;
    else
        svm_raise(vcpu, VECTOR_DB, 0, 0);
    return stepped && vcpu->svm.nmi_waits ? EXIT_WINDOW : EXIT_INTERRUPT;
}
