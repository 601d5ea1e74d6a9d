/* Why the guest came back, and who serves that. */
#include "hv/arm64/el2.h"
#include "lib/format.h"

#define HPFAR_PAGE  0x00000ffffffffff0 /* the guest-physical page, from bit 12 on */
#define HPFAR_SHIFT 8

static const char *name_of(uint64_t class)
{
    switch (class) {
    case CLASS_UNDEFINED:
        return "an undefined instruction";
    case CLASS_FLOAT:
        return "a fault for using the guest's floating-point or vector registers";
    case CLASS_SYSTEM_REGISTER:
        return "a trap on a system register that it does not have";
    case CLASS_FETCH_ABORT:
        return "an instruction abort";
    case CLASS_DATA_ABORT:
        return "a data abort";
    case CLASS_BREAKPOINT:
        return "a breakpoint";
    default:
        return "an exception";
    }
}

void describe_exception(char *text, size_t size, uint64_t cause)
{
    uint64_t syndrome = READ_SYSTEM(esr_el2);
    uint64_t pc = READ_SYSTEM(elr_el2);

    if (cause != CAUSE_SYNCHRONOUS) {
        format(text, size, "%s at 0x%lx", cause == CAUSE_SERROR ? "an SError" : "an interrupt", pc);
        return;
    }
    size_t length = format(text, size, "%s (syndrome 0x%lx) at 0x%lx", name_of(CLASS_OF(syndrome)),
                           syndrome, pc);
    if (CLASS_OF(syndrome) == CLASS_DATA_ABORT)
        format(text + length, size - length, ", touching 0x%lx", READ_SYSTEM(far_el2));
}

static OUT_OF_LINE noreturn void stop_guest(uint64_t cause)
{
    char text[LOG_LINE_SIZE];

    describe_exception(text, sizeof(text), cause);
    guest_fault("the guest took %s", text);
}

/* A guest with no vectors ends here after any exception of its own, and that is the better reason.
 */
static OUT_OF_LINE void check_for_vectors(uint64_t pc)
{
    if (pc - READ_SYSTEM(vbar_el1) < VECTOR_TABLE_SIZE && READ_SYSTEM(esr_el1) != 0)
        guest_fault(
            "the guest took an exception (syndrome 0x%lx) at 0x%lx, and its vector at 0x%lx "
            "is outside its RAM",
            READ_SYSTEM(esr_el1), READ_SYSTEM(elr_el1), pc);
}

/* In a table walk FAR_EL2 is the address being translated, so only the table's page is known. */
static void describe_abort(struct vmm_exit *exit, uint64_t syndrome)
{
    uint64_t page = (READ_SYSTEM(hpfar_el2) & HPFAR_PAGE) << HPFAR_SHIFT;

    if (UNLIKELY(!ABORT_IS_UNMAPPED(syndrome)))
        stop_guest(CAUSE_SYNCHRONOUS);
    exit->kind = VMM_EXIT_MEMORY;
    exit->access = syndrome & ABORT_WRITE ? VMM_ACCESS_WRITE : VMM_ACCESS_READ;
    exit->address = page | (syndrome & ABORT_IN_TABLE_WALK ? 0 : READ_SYSTEM(far_el2) % PAGE_SIZE);
}

static void decode_access(struct vcpu *vcpu, uint64_t syndrome)
{
    struct vmm_exit *exit = &vcpu->record->exit;
    uint8_t width = syndrome & ABORT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);

    describe_abort(exit, syndrome);
    if (UNLIKELY((syndrome & (ABORT_VALID | ABORT_IN_TABLE_WALK)) != ABORT_VALID))
        return;
    exit->kind = VMM_EXIT_MMIO;
    exit->size = (uint8_t)ABORT_SIZE(syndrome);
    exit->data = ABORT_REGISTER(syndrome);
    exit->sign_extends_to = syndrome & ABORT_SIGN_EXTENDS ? width : 0;
    vcpu->state.pc += INSTRUCTION_SIZE;
}

enum exit_outcome vcpu_run(struct vcpu *vcpu)
{
    struct vmm_exit *exit = &vcpu->record->exit;
    uint64_t cause = world_run_guest(vcpu);
    uint64_t syndrome = READ_SYSTEM(esr_el2);

    if (UNLIKELY(cause != CAUSE_SYNCHRONOUS)) {
        if (cause == CAUSE_IRQ)
            return OUTCOME_INTERRUPTED;
        stop_guest(cause);
    }
    if (UNLIKELY(vcpu->state.pstate & PSTATE_32_BIT))
        guest_fault("the guest made an exit from 32-bit code, at 0x%lx", vcpu->state.pc);
    exit->pc = vcpu->state.pc;

    if (LIKELY(CLASS_OF(syndrome) == CLASS_DATA_ABORT)) {
        decode_access(vcpu, syndrome);
        return OUTCOME_FOR_VMM;
    }
    switch (CLASS_OF(syndrome)) {
    case CLASS_SMC: /* unlike an HVC, it is not yet retired */
        vcpu->state.pc += INSTRUCTION_SIZE;
        serve_guest_call(vcpu->record->gpr);
        return OUTCOME_SERVED;
    case CLASS_HVC:
        serve_guest_call(vcpu->record->gpr);
        return OUTCOME_SERVED;
    case CLASS_WAIT:
        vcpu->state.pc += INSTRUCTION_SIZE;
        exit->kind = VMM_EXIT_HALT;
        return OUTCOME_FOR_VMM;
    case CLASS_FETCH_ABORT:
        check_for_vectors(vcpu->state.pc);
        describe_abort(exit, syndrome);
        exit->access = VMM_ACCESS_FETCH;
        return OUTCOME_FOR_VMM;
    default:
        stop_guest(cause);
    }
}
