/*
 * A VMM that misbehaves on purpose, to show that the hypervisor does not rely on a good one. Its
 * command line, do=NAME, picks one case.
 */
#ifndef TESTS_VMMS_PROBE_H
#define TESTS_VMMS_PROBE_H

#include "abi/vmm.h"
#include "lib/base.h"

#define PROBE_PASSED 0
#define PROBE_FAILED 1

struct probe_case {
    const char *name;
    void (*run)(void);
};

extern const struct vmm_start *start;
extern struct vmm_record *record;

/* main.c */
noreturn void probe_main(const struct vmm_start *given);
void log_text(const char *pattern, ...) PRINTF_LIKE(1);
noreturn void stop(enum vmm_stop how, uint8_t status, const char *reason);

/* Logs a difference. `finish` stops the probe, with a failure if there was any. */
void expect_equal(const char *name, uint64_t got, uint64_t wanted);
noreturn void finish(void);

static inline int64_t call_with(uint64_t number, uint64_t first, uint64_t second, uint64_t third)
{
    int64_t result;
    __asm__ volatile("int %1"
                     : "=a"(result)
                     : "i"(VMM_CALL_VECTOR), "a"(number), "D"(first), "S"(second), "d"(third)
                     : "memory");
    return result;
}

static inline int64_t call(uint64_t number, uint64_t first, uint64_t second)
{
    return call_with(number, first, second, 0);
}

/* guest.c. If the guest does not reach its next port exit, the probe stops as refused. */
void guest_start(void);
void guest_continue(void);

/* The next run starts this code, in flat 32-bit mode. */
void guest_load(const uint8_t *code, size_t size);

/* forbidden.c: each should get the VMM stopped. The list ends with a NULL name. */
extern const struct probe_case forbidden_cases[];
noreturn void survived(void);

/* bad_calls.c */
noreturn void try_bad_calls(void);

/* collect.c */
noreturn void check_collecting(void);

/* events.c */
noreturn void check_events(void);
noreturn void sweep_timer(void);

/* threads.c */
noreturn void check_threads(void);
noreturn void check_denied(void);
noreturn void fault_in_thread(void);

/* fresh.c */
noreturn void check_fresh(void);

#endif
