/* Decodes VM exits. Intel SDM volume 3, "VMX Basic Exit Reasons" and "VM-Exit Information". */
#include "hv/x86/backend.h"
#include "hv/x86/defence.h"
#include "hv/x86/vmx/vmcs.h"

enum exit_reason {
    REASON_EXCEPTION_OR_NMI = 0,
    REASON_INTERRUPT = 1,
    REASON_TRIPLE_FAULT = 2,
    REASON_WINDOW = 7,
    REASON_TASK_SWITCH = 9,
    REASON_CPUID = 10,
    REASON_HLT = 12,
    REASON_INVD = 13,
    REASON_RDPMC = 15,
    REASON_VMCALL = 18,
    REASON_VMXON = 27,
    REASON_CONTROL_REGISTER = 28,
    REASON_PORT = 30,
    REASON_RDMSR = 31,
    REASON_WRMSR = 32,
    REASON_MWAIT = 36,
    REASON_MONITOR = 39,
    REASON_EPT_VIOLATION = 48,
    REASON_INVEPT = 50,
    REASON_TIMER = 52,
    REASON_INVVPID = 53,
    REASON_WBINVD = 54,
    REASON_XSETBV = 55,
};

#define REASON_BAD_GUEST_STATE (BIT(31) | 33)

#define PORT_SIZE(qualification)   (((qualification)&7) + 1)
#define PORT_NUMBER(qualification) ((qualification) >> 16)
#define PORT_IN                    BIT(3)
#define PORT_STRING                BIT(4)

#define CR_NUMBER(qualification)   ((qualification)&15)
#define CR_REGISTER(qualification) ((qualification) >> 8 & 15)
#define CR_READ                    BIT(4)
#define CR8_HIGHEST                15

#define EPT_WRITE BIT(1)
#define EPT_FETCH BIT(2)

#define BLOCKED_FOR_ONE_INSTRUCTION (BIT(0) | BIT(1)) /* after STI or MOV SS */
#define PENDING_SINGLE_STEP         BIT(14)
#define EVENT_UNBLOCKED_NMIS        BIT(12)

#define DR6_BREAKPOINTS    UINT64_C(0xf)
#define DR6_CAUSES         (DR6_BREAKPOINTS | BIT(13) | BIT(14))
#define DR7_GENERAL_DETECT BIT(13)

void vmx_skip(struct vcpu *vcpu, uint64_t length)
{
    uint64_t blocking = vmread(VMCS_GUEST_BLOCKING);

    (void)vcpu;
    vmwrite(VMCS_GUEST_RIP, vmread(VMCS_GUEST_RIP) + length);
    if (UNLIKELY(blocking & BLOCKED_FOR_ONE_INSTRUCTION))
        vmwrite(VMCS_GUEST_BLOCKING, blocking & ~BLOCKED_FOR_ONE_INSTRUCTION);
    if (UNLIKELY(vmread(VMCS_GUEST_RFLAGS) & RFLAGS_TF))
        vmwrite(VMCS_GUEST_PENDING_DEBUG, vmread(VMCS_GUEST_PENDING_DEBUG) | PENDING_SINGLE_STEP);
}

void vmx_retire(struct vcpu *vcpu)
{
    vmx_skip(vcpu, vmread(VMCS_INSTRUCTION_LENGTH));
}

static void await_window(bool wanted)
{
    uint64_t others = vmread(VMCS_PRIMARY_CONTROLS) & ~VMX_PRIMARY_WINDOW;
    vmwrite(VMCS_PRIMARY_CONTROLS, others | (wanted ? VMX_PRIMARY_WINDOW : 0));
}

bool vmx_interrupt(struct vcpu *vcpu, uint8_t vector)
{
    bool open = (vmread(VMCS_GUEST_RFLAGS) & RFLAGS_IF) &&
                !(vmread(VMCS_GUEST_BLOCKING) & BLOCKED_FOR_ONE_INSTRUCTION) &&
                vmread(VMCS_GUEST_PENDING_DEBUG) == 0 && /* injecting would discard it */
                !(vmread(VMCS_ENTRY_EVENT) & EVENT_VALID);

    (void)vcpu;
    if (open)
        vmwrite(VMCS_ENTRY_EVENT, EVENT_VALID | vector);
    await_window(!open);
    return open;
}

static enum exit_kind port_access(struct vcpu *vcpu)
{
    uint64_t qualification = vmread(VMCS_QUALIFICATION);
    struct vmm_exit *exit = &vcpu->record->exit;

    exit->port = (uint16_t)PORT_NUMBER(qualification);
    exit->size = (uint8_t)PORT_SIZE(qualification);
    exit->access = qualification & PORT_IN ? VMM_ACCESS_READ : VMM_ACCESS_WRITE;
    if (UNLIKELY(qualification & PORT_STRING)) {
        exit->kind = VMM_EXIT_PORT_STRING;
        return EXIT_TO_VMM;
    }
    exit->kind = VMM_EXIT_PORT;
    vmx_retire(vcpu);
    return EXIT_PORT;
}

static enum exit_kind memory_access(struct vcpu *vcpu)
{
    uint64_t qualification = vmread(VMCS_QUALIFICATION);
    struct vmm_exit *exit = &vcpu->record->exit;

    exit->kind = VMM_EXIT_MEMORY;
    exit->address = vmread(VMCS_GUEST_PHYSICAL);
    vcpu_require_no_event(vmread(VMCS_INTERRUPTED_EVENT), exit->address);
    exit->access = qualification & EPT_FETCH   ? VMM_ACCESS_FETCH
                   : qualification & EPT_WRITE ? VMM_ACCESS_WRITE
                                               : VMM_ACCESS_READ;
    return EXIT_TO_VMM;
}

/*
 * A write to CR0 or CR4 exits only if it would change a shadowed bit. Once the shadow agrees, the
 * guest runs the instruction again and the CPU does the rest, changes of paging mode included.
 */
static enum exit_kind write_control_register(struct vcpu *vcpu, uint64_t number, uint64_t value)
{
    if (number == 8) {
        if (value > CR8_HIGHEST)
            return EXIT_FORBIDDEN;
        vcpu->vmx.cr8 = value;
        return EXIT_NO_EFFECT;
    }
    if (number == 4) {
        if (value & ~guest_features.cr4)
            return EXIT_FORBIDDEN;
        vmwrite(VMCS_CR4_SHADOW, value);
        return EXIT_RESUME;
    }
    if (value > UINT32_MAX || (value & (CR0_PG | CR0_PE)) == CR0_PG ||
        (value & (CR0_NW | CR0_CD)) == CR0_NW)
        return EXIT_FORBIDDEN;
    vmwrite(VMCS_CR0_SHADOW, value);
    return EXIT_RESUME;
}

/* CR8 is the only one whose reads exit: the real one masks the host's interrupts. */
static enum exit_kind control_register(struct vcpu *vcpu)
{
    uint64_t qualification = vmread(VMCS_QUALIFICATION);
    uint64_t operand = CR_REGISTER(qualification);
    uint64_t *gpr = vcpu->record->gpr;

    if (qualification & CR_READ) {
        if (operand == X86_RSP)
            vmwrite(VMCS_GUEST_RSP, vcpu->vmx.cr8);
        gpr[operand] = vcpu->vmx.cr8;
        return EXIT_NO_EFFECT;
    }
    uint64_t value = operand == X86_RSP ? vmread(VMCS_GUEST_RSP) : gpr[operand];
    bool in_64_bit_mode = (vmread(VMCS_GUEST_EFER) & EFER_LMA) &&
                          (vmread(VMCS_GUEST_ATTRIBUTES + X86_CS * SEGMENT_STRIDE) & SEGMENT_LONG);
    return write_control_register(vcpu, CR_NUMBER(qualification),
                                  in_64_bit_mode ? value : (uint32_t)value);
}

/* The exit leaves to us what the CPU does to DR6 and DR7 when it delivers a debug trap. */
static enum exit_kind exception(void)
{
    uint64_t event = vmread(VMCS_EXIT_EVENT) & ~EVENT_UNBLOCKED_NMIS;

    if ((uint8_t)event == VECTOR_MC)
        fatal("the CPU reported a machine check");
    if ((uint8_t)event == VECTOR_NMI) { /* the exit has used it up, so no handler runs */
        halt_if_another_failed();
        return EXIT_RESUME;
    }
    if ((uint8_t)event == VECTOR_DB) {
        WRITE_REGISTER(dr6, (READ_REGISTER(dr6) & ~DR6_BREAKPOINTS) |
                                (vmread(VMCS_QUALIFICATION) & DR6_CAUSES));
        vmwrite(VMCS_GUEST_DR7, vmread(VMCS_GUEST_DR7) & ~DR7_GENERAL_DETECT);
    }
    vmwrite(VMCS_GUEST_BLOCKING, vmread(VMCS_GUEST_BLOCKING) & ~BLOCKED_FOR_ONE_INSTRUCTION);
    vmwrite(VMCS_ENTRY_LENGTH, vmread(VMCS_INSTRUCTION_LENGTH)); /* for INT1 */
    vmwrite(VMCS_ENTRY_ERROR_CODE, 0);
    vmwrite(VMCS_ENTRY_EVENT, event);
    return EXIT_INTERRUPT;
}

/* No exit has happened, so SPEC_CTRL is still the guest's. */
void vmx_entry_refused(void)
{
    uint64_t error = vmread(VMCS_INSTRUCTION_ERROR);

    if (spec_ctrl_msr.works)
        spec_ctrl_write(defences.spec_ctrl);
    guest_fault("VM entry failed: the CPU refused the instruction with error %lu%s", error,
                error == VMX_ERROR_BAD_CONTROLS     ? ", an invalid control field"
                : error == VMX_ERROR_BAD_HOST_STATE ? ", invalid host state"
                                                    : "");
}

static noreturn void cannot_serve(const struct vcpu *vcpu, uint64_t reason)
{
    uint64_t rip = vmread(VMCS_GUEST_RIP);

    if (reason == REASON_TRIPLE_FAULT)
        guest_fault("the guest triple-faulted at 0x%lx", rip);
    if (reason == REASON_TASK_SWITCH)
        guest_fault("the guest tried a hardware task switch at 0x%lx, which VMX does not do", rip);
    if (reason == REASON_BAD_GUEST_STATE) {
        struct x86_state state;
        vmx_get_state(vcpu, &state);
        vcpu_state_rejected(&state);
    }
    guest_fault("the guest caused a VM exit that Airlock does not know: "
                "reason 0x%lx, qualification 0x%lx, at 0x%lx",
                reason, vmread(VMCS_QUALIFICATION), rip);
}

static OUT_OF_LINE enum exit_kind rare_exit(struct vcpu *vcpu, uint64_t reason)
{
    switch (reason) {
    case REASON_RDMSR:
        return EXIT_RDMSR;
    case REASON_WRMSR:
        return EXIT_WRMSR;
    case REASON_XSETBV:
        return EXIT_XSETBV;
    case REASON_CONTROL_REGISTER:
        return control_register(vcpu);
    case REASON_EPT_VIOLATION:
        return memory_access(vcpu);
    case REASON_HLT:
        vcpu->record->exit.kind = VMM_EXIT_HALT;
        vmx_retire(vcpu);
        return EXIT_TO_VMM;
    case REASON_EXCEPTION_OR_NMI:
        return exception();
    case REASON_INTERRUPT:
    case REASON_TIMER:
        return EXIT_INTERRUPT;
    case REASON_WINDOW:
        await_window(false);
        vcpu->record->exit.kind = VMM_EXIT_WINDOW;
        return EXIT_TO_VMM;
    case REASON_INVD:
    case REASON_WBINVD:
        return EXIT_NO_EFFECT;
    case REASON_RDPMC:
        return EXIT_FORBIDDEN;
    case REASON_VMCALL ... REASON_VMXON:
    case REASON_INVEPT:
    case REASON_INVVPID:
    case REASON_MONITOR:
    case REASON_MWAIT:
        return EXIT_UNDEFINED;
    default:
        cannot_serve(vcpu, reason);
    }
}

enum exit_kind vmx_run(struct vcpu *vcpu)
{
    ENTER_GUEST(vmx_enter, vcpu);

    uint64_t reason = vmread(VMCS_EXIT_REASON);
    if (reason == REASON_CPUID) {
        vmx_retire(vcpu);
        return EXIT_CPUID;
    }
    return LIKELY(reason == REASON_PORT) ? port_access(vcpu) : rare_exit(vcpu, reason);
}
