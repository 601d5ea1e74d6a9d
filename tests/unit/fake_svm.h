/* Plays an AMD processor, and the rest of the hypervisor, for tests of the SVM backend. */
#ifndef TESTS_UNIT_FAKE_SVM_H
#define TESTS_UNIT_FAKE_SVM_H

#include "hv/guest.h"
#include "hv/log.h"
#include "hv/x86/svm/vmcb.h"
#include "hv/x86/switch.h"
#include "hv/x86/vendors.h"
#include "tests/unit/unit.h"

#include <stdio.h>

#define RIP 0x7000

bool svm_saves_next_rip;
struct guest_features guest_features;

static struct vmcb vmcb;
static struct vmm_record record;
static struct vcpu guest = {.record = &record, .svm.vmcb = &vmcb};

static struct {
    struct vmcb at_entry;
    uint64_t rax_at_exit;

    bool end_expected;
    jmp_buf ended;
    char ending[LOG_LINE_SIZE];
} fake;

/* The test has put the exit into the VMCB already. */
void svm_enter(struct vcpu *vcpu)
{
    fake.at_entry = *vcpu->svm.vmcb;
    vcpu->svm.vmcb->rax = fake.rax_at_exit;
}

uint32_t exception_event(uint8_t vector, uint64_t cr0)
{
    (void)cr0;
    return EVENT_VALID | vector;
}

static noreturn void end(void)
{
    if (!fake.end_expected)
        fail_msg("the run ended: %s", fake.ending);
    fake.end_expected = false;
    longjmp(fake.ended, 1);
}

void guest_fault(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(fake.ending, sizeof(fake.ending), pattern, arguments);
    va_end(arguments);
    end();
}

void fatal(const char *pattern, ...)
{
    snprintf(fake.ending, sizeof(fake.ending), "fatal: %s", pattern);
    end();
}

void vcpu_require_no_event(uint64_t event, uint64_t address)
{
    if (event & EVENT_VALID)
        guest_fault("an event touched 0x%lx", address);
}

void vcpu_state_rejected(const struct vcpu *vcpu)
{
    guest_fault("rejected at 0x%lx", vcpu->svm.vmcb->rip);
}

static inline void fake_reset(void)
{
    memset(&fake, 0, sizeof(fake));
    memset(&record, 0, sizeof(record));
    vmcb = (struct vmcb){.rip = RIP, .rflags = RFLAGS_ALWAYS, .cr0 = CR0_PE, .efer = EFER_SVME};
    svm_saves_next_rip = false;
    guest_features.cr4 = CR4_PAE | CR4_PGE | CR4_PCIDE;
}

static inline enum exit_kind exit_with(int32_t code, uint64_t first, uint64_t second)
{
    vmcb.exit_code = code;
    vmcb.exit_info[0] = first;
    vmcb.exit_info[1] = second;
    return svm_run(&guest);
}

#define assert_ends(statement, reason)                                                             \
    do {                                                                                           \
        fake.end_expected = true;                                                                  \
        if (setjmp(fake.ended) == 0) {                                                             \
            statement;                                                                             \
            fail_msg("the run did not end");                                                       \
        }                                                                                          \
        assert_contains(fake.ending, reason);                                                      \
    } while (0)

#endif
