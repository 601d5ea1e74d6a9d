/* Decodes VM exits. AMD APM volume 2, "Intercept Operation" and "Decode Assists". */
#include "hv/x86/backend.h"
#include "hv/x86/svm/vmcb.h"

#define PORT_IN           BIT(0)
#define PORT_STRING       BIT(2)
#define PORT_SIZE(info)   ((info) >> 4 & 7)
#define PORT_NUMBER(info) ((info) >> 16)

#define MSR_IS_WRITE      BIT(0)
#define CR_REGISTER(info) ((info)&15)
#define FAULT_WRITE       BIT(1)
#define FAULT_FETCH       BIT(4)
#define DR6_SINGLE_STEP   BIT(14)

/* Pending, whatever the guest's task priority. It is intercepted, and so never delivered. */
#define VIRTUAL_INTERRUPT (BIT(8) | BIT(20))
#define IN_SHADOW         BIT(0)

static void continue_at(struct vcpu *vcpu, uint64_t rip)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    vmcb->rip = rip;
    vmcb->interrupt_shadow = 0;
    if (UNLIKELY(vmcb->rflags & RFLAGS_TF)) {
        vmcb->dr6 |= DR6_SINGLE_STEP;
        svm_raise(vcpu, VECTOR_DB, 0, 0);
    }
}

void svm_skip(struct vcpu *vcpu, uint64_t length)
{
    continue_at(vcpu, vcpu->svm.vmcb->rip + length);
}

/* Right unless the instruction carries a prefix that does nothing, which no assembler adds. */
static uint64_t usual_length(int32_t exit_code)
{
    return exit_code == SVM_HLT ? 1 : exit_code == SVM_XSETBV ? 3 : 2;
}

void svm_retire(struct vcpu *vcpu)
{
    const struct vmcb *vmcb = vcpu->svm.vmcb;
    continue_at(vcpu,
                svm_saves_next_rip ? vmcb->next_rip : vmcb->rip + usual_length(vmcb->exit_code));
}

bool svm_interrupt(struct vcpu *vcpu, uint8_t vector)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;
    bool open = (vmcb->rflags & RFLAGS_IF) && !(vmcb->interrupt_shadow & IN_SHADOW) &&
                !(vmcb->event & EVENT_VALID);

    vmcb->interrupt_control &= ~VIRTUAL_INTERRUPT;
    if (open)
        vmcb->event = EVENT_VALID | vector;
    else
        vmcb->interrupt_control |= VIRTUAL_INTERRUPT;
    return open;
}

static enum exit_kind port_access(struct vcpu *vcpu)
{
    const struct vmcb *vmcb = vcpu->svm.vmcb;
    uint64_t info = vmcb->exit_info[0];
    struct vmm_exit *exit = &vcpu->record->exit;

    exit->port = (uint16_t)PORT_NUMBER(info);
    exit->size = PORT_SIZE(info);
    exit->access = info & PORT_IN ? VMM_ACCESS_READ : VMM_ACCESS_WRITE;
    if (UNLIKELY(info & PORT_STRING)) {
        exit->kind = VMM_EXIT_PORT_STRING;
        return EXIT_TO_VMM;
    }
    exit->kind = VMM_EXIT_PORT;
    continue_at(vcpu, vmcb->exit_info[1]);
    return EXIT_PORT;
}

static enum exit_kind memory_access(struct vcpu *vcpu)
{
    const uint64_t *info = vcpu->svm.vmcb->exit_info;
    struct vmm_exit *exit = &vcpu->record->exit;

    exit->kind = VMM_EXIT_MEMORY;
    exit->address = info[1];
    vcpu_require_no_event(vcpu->svm.vmcb->interrupted_event, exit->address);
    exit->access = info[0] & FAULT_FETCH   ? VMM_ACCESS_FETCH
                   : info[0] & FAULT_WRITE ? VMM_ACCESS_WRITE
                                           : VMM_ACCESS_READ;
    return EXIT_TO_VMM;
}

/* The intercept comes before the CPU's own checks of the value, so they are repeated here. */
static enum exit_kind write_cr4(struct vcpu *vcpu)
{
    uint64_t operand = CR_REGISTER(vcpu->svm.vmcb->exit_info[0]);
    struct x86_state state;

    svm_get_state(vcpu, &state);
    bool long_mode = state.efer & EFER_LMA;
    uint64_t value = operand == X86_RSP ? state.rsp : vcpu->record->gpr[operand];
    if (!long_mode || !(state.segment[X86_CS].attributes & SEGMENT_LONG))
        value = (uint32_t)value;

    bool starts_pcid = value & ~state.cr4 & CR4_PCIDE;
    if ((value & ~guest_features.cr4) || (long_mode && !(value & CR4_PAE)) ||
        (starts_pcid && (!long_mode || state.cr3 % PAGE_SIZE != 0)))
        return EXIT_FORBIDDEN;
    state.cr4 = value;
    svm_set_state(vcpu, &state);
    return EXIT_NO_EFFECT;
}

static noreturn void cannot_serve(const struct vcpu *vcpu)
{
    const struct vmcb *vmcb = vcpu->svm.vmcb;

    if (vmcb->exit_code == SVM_EXCEPTION + VECTOR_MC)
        fatal("the CPU reported a machine check");
    if (vmcb->exit_code == SVM_SHUTDOWN)
        guest_fault("the guest triple-faulted, probably at 0x%lx",
                    vmcb->rip); /* AMD leaves it undefined */
    if (vmcb->exit_code == SVM_INVALID_STATE) {
        struct x86_state state;
        svm_get_state(vcpu, &state);
        vcpu_state_rejected(&state);
    }
    guest_fault("the guest caused a VM exit that Airlock does not know: "
                "code 0x%x, information 0x%lx, at 0x%lx",
                (uint32_t)vmcb->exit_code, vmcb->exit_info[0], vmcb->rip);
}

static OUT_OF_LINE enum exit_kind rare_exit(struct vcpu *vcpu)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    switch (vmcb->exit_code) {
    case SVM_MSR:
        return vmcb->exit_info[0] & MSR_IS_WRITE ? EXIT_WRMSR : EXIT_RDMSR;
    case SVM_XSETBV:
        return EXIT_XSETBV;
    case SVM_CR4_WRITE:
        return write_cr4(vcpu);
    case SVM_NESTED_PAGE_FAULT:
        return memory_access(vcpu);
    case SVM_HLT:
        vcpu->record->exit.kind = VMM_EXIT_HALT;
        svm_retire(vcpu);
        return EXIT_TO_VMM;
    case SVM_NMI: /* the host has taken it by now, at STGI */
    case SVM_INTERRUPT:
        vmcb->event = vmcb->interrupted_event;
        return EXIT_INTERRUPT;
    case SVM_EXCEPTION + VECTOR_DB:
    case SVM_EXCEPTION + VECTOR_AC:
        svm_raise(vcpu, (uint8_t)(vmcb->exit_code - SVM_EXCEPTION), 0, 0);
        return EXIT_INTERRUPT;
    case SVM_WINDOW:
        vmcb->interrupt_control &= ~VIRTUAL_INTERRUPT;
        vcpu->record->exit.kind = VMM_EXIT_WINDOW;
        return EXIT_TO_VMM;
    case SVM_INVD:
    case SVM_WBINVD:
        return EXIT_NO_EFFECT;
    case SVM_RDPMC:
        return EXIT_FORBIDDEN;
    case SVM_VMRUN ... SVM_SKINIT:
    case SVM_INVLPGA:
    case SVM_MONITOR:
    case SVM_MWAIT:
        return EXIT_UNDEFINED;
    default:
        cannot_serve(vcpu);
    }
}

enum exit_kind svm_run(struct vcpu *vcpu)
{
    vcpu->svm.vmcb->rax = vcpu->record->gpr[X86_RAX];
    ENTER_GUEST(svm_enter, vcpu);

    struct vmcb *vmcb = vcpu->svm.vmcb;
    vcpu->record->gpr[X86_RAX] = vmcb->rax;
    vmcb->tlb_control = TLB_KEEP;
    if (vmcb->exit_code == SVM_CPUID) {
        svm_retire(vcpu);
        return EXIT_CPUID;
    }
    return LIKELY(vmcb->exit_code == SVM_PORT) ? port_access(vcpu) : rare_exit(vcpu);
}
