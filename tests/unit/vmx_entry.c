/* Failed VM entries and an NMI, on a made-up CPU. No guest or VMM can cause error 8. */
#include "hv/x86/vmx/vmcs.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static uint64_t only_field, its_value;

/* After a failed entry, few fields mean anything. */
static uint64_t fake_vmread(uint64_t field)
{
    if (field == VMCS_EXIT_REASON && only_field == VMCS_EXIT_EVENT)
        return 0; /* an exception or an NMI */
    assert_true(field == only_field || field == VMCS_GUEST_RIP);
    return its_value;
}

#define vmread fake_vmread
#include "hv/x86/vmx/events.c" /* NOLINT(bugprone-suspicious-include): under the macro above */
#include "hv/x86/vmx/exit.c"   /* NOLINT(bugprone-suspicious-include) */

struct defences defences = {.spec_ctrl = 1};
struct spec_ctrl_msr spec_ctrl_msr = {.works = true};
struct guest_features guest_features;

static char reason[LOG_LINE_SIZE];
static uint32_t spec_ctrl;
static jmp_buf stopped;

void vmx_enter(struct vcpu *vcpu)
{
    (void)vcpu;
    spec_ctrl = 0;
    if (only_field == VMCS_INSTRUCTION_ERROR)
        vmx_entry_refused();
}

bool spec_ctrl_write(uint32_t value)
{
    spec_ctrl = value;
    return true;
}

void guest_fault(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    longjmp(stopped, 1);
}

void vmx_get_state(const struct vcpu *vcpu, struct x86_state *state)
{
    (void)vcpu;
    state->rip = its_value;
}

#define NOT_REACHED(result, name, ...)                                                             \
    result name(__VA_ARGS__)                                                                       \
    {                                                                                              \
        fail_msg("no guest ran, yet " #name " was called");                                        \
        return 0;                                                                                  \
    }
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
NOT_REACHED(uint64_t, vmx_cr4, const struct vcpu *vcpu)
NOT_REACHED(uint64_t, vmx_dr7, const struct vcpu *vcpu)
NOT_REACHED(uint64_t, port_breakpoints, const struct vcpu *vcpu, uint64_t cr4, uint64_t dr7)
NOT_REACHED(uint32_t, exception_event, uint8_t vector, uint64_t cr0)
/* NOLINTEND(misc-unused-parameters) */

void vcpu_state_rejected(const struct x86_state *state)
{
    assert_int_equal(state->rip, its_value);
    guest_fault("the state");
}

void vcpu_require_no_event(uint64_t event, uint64_t address)
{
    fail_msg("no guest ran, yet event 0x%lx touched 0x%lx", event, address);
}

void fatal(const char *pattern, ...)
{
    guest_fault("fatal: %s", pattern);
}

void halt_if_another_failed(void)
{
    guest_fault("halted");
}

static const char *reason_for(uint64_t field, uint64_t value)
{
    static struct vcpu vcpu;

    only_field = field;
    its_value = value;
    reason[0] = '\0';
    if (setjmp(stopped) == 0)
        vmx_run(&vcpu);
    return reason;
}

TEST(a_refused_instruction_is_explained_and_ring_0_gets_its_spec_ctrl_back)
{
    assert_contains(reason_for(VMCS_INSTRUCTION_ERROR, 7), "error 7, an invalid control field");
    assert_contains(reason_for(VMCS_INSTRUCTION_ERROR, 8), "error 8, invalid host state");
    assert_contains(reason_for(VMCS_INSTRUCTION_ERROR, 26), "with error 26");
    assert_int_equal(spec_ctrl, defences.spec_ctrl);
}

TEST(a_rejected_state_is_told_from_that)
{
    assert_string_equal(reason_for(VMCS_EXIT_REASON, BIT(31) | 33), "the state");
}

TEST(a_machine_check_during_the_entry_is_fatal)
{
    assert_contains(reason_for(VMCS_EXIT_REASON, BIT(31) | 41),
                    "fatal: the CPU reported a machine");
}

TEST(an_nmi_in_the_guest_halts_the_cpu_if_another_has_failed)
{
    assert_string_equal(reason_for(VMCS_EXIT_EVENT, EVENT_VALID | VECTOR_NMI), "halted");
}
