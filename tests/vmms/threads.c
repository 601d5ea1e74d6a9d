/* The calls that reach other CPUs. The machine has at least two, and no other guest. */
#include "tests/vmms/probe.h"

#define OWN_CPU   0
#define OTHER_CPU 1

static _Alignas(16) uint8_t stacks[BIT(4)][PAGE_SIZE];
static size_t stacks_used;

static _Atomic int64_t state_result, run_result, wait_result;
static _Atomic bool spinning;

static void expect(const char *name, int64_t got, int64_t wanted)
{
    expect_equal(name, (uint64_t)got, (uint64_t)wanted);
}

static int64_t start_thread(uint64_t cpu, void (*entry)(const struct vmm_start *given))
{
    return call_with(VMM_CALL_THREAD, cpu, (uint64_t)entry, (uint64_t)(&stacks[stacks_used++] + 1));
}

static noreturn void sleep_for_ever(const struct vmm_start *given)
{
    (void)given;
    for (;;)
        call(VMM_CALL_WAIT, 0, 0);
}

static noreturn void answer(const struct vmm_start *given)
{
    state_result = call(VMM_CALL_GET_STATE, 0, 0);
    run_result = call(VMM_CALL_RUN, 0, 0);
    call(VMM_CALL_WAKE, given->cpu, 0);
    wait_result = call(VMM_CALL_WAIT, 0, 0);
    call(VMM_CALL_WAKE, given->cpu, 0);
    sleep_for_ever(given);
}

static noreturn void spin(const struct vmm_start *given)
{
    (void)given;
    for (;;)
        spinning = true;
}

static void check_arguments(void)
{
    for (uint64_t number = VMM_CALL_WAKE; number <= VMM_CALL_SPEC_CTRL; number++) {
        expect("a CPU past the last", call(number, start->cpu_count, 0), VMM_ERROR_INVALID);
        expect("a CPU with a high bit", call(number, BIT(32), 0), VMM_ERROR_INVALID);
    }
    expect("an entry that is not canonical", call(VMM_CALL_THREAD, OTHER_CPU, BIT(63)),
           VMM_ERROR_INVALID);
    expect("a stack in ring 0", call_with(VMM_CALL_THREAD, OTHER_CPU, (uint64_t)spin, UINT64_MAX),
           VMM_ERROR_INVALID);
    expect("online 2", call(VMM_CALL_ONLINE, OTHER_CPU, 2), VMM_ERROR_INVALID);
}

noreturn void check_threads(void)
{
    guest_start();
    check_arguments();
    expect("its own CPU offline", call(VMM_CALL_ONLINE, OWN_CPU, false), VMM_ERROR_BUSY);
    expect("offline", call(VMM_CALL_ONLINE, OTHER_CPU, false), VMM_OK);
    expect("a thread on an offline CPU", start_thread(OTHER_CPU, answer), VMM_ERROR_BUSY);
    expect("online", call(VMM_CALL_ONLINE, OTHER_CPU, true), VMM_OK);

    expect("a thread", start_thread(OTHER_CPU, answer), VMM_OK);
    expect("its first answer", call(VMM_CALL_WAIT, 0, 0), VMM_WAKE_CALL);
    expect("it has no guest to look at", state_result, VMM_ERROR_DENIED);
    expect("it has no guest to run", run_result, VMM_ERROR_INVALID);
    expect("offline with a thread", call(VMM_CALL_ONLINE, OTHER_CPU, false), VMM_ERROR_BUSY);
    expect("wake", call(VMM_CALL_WAKE, OTHER_CPU, 0), VMM_OK);
    expect("its second answer", call(VMM_CALL_WAIT, 0, 0), VMM_WAKE_CALL);
    expect("what woke it", wait_result, VMM_WAKE_CALL);

    size_t threads = 1;
    while (threads < COUNT_OF(stacks) - 4 && start_thread(OTHER_CPU, sleep_for_ever) == VMM_OK)
        threads++;
    expect_equal("threads on one CPU", threads, VMM_MAX_THREADS);

    /* Neither of the two ever gives the CPU up, and the spinning one must not outlive the guest. */
    expect("a thread beside this one", start_thread(OWN_CPU, spin), VMM_OK);
    while (!spinning)
        continue;
    guest_continue();
    finish();
}

noreturn void check_denied(void)
{
    guest_start();
    for (uint64_t number = VMM_CALL_TRACE; number <= VMM_CALL_SPEC_CTRL; number++)
        expect("a call without its option", call(number, OTHER_CPU, 0), VMM_ERROR_DENIED);
    finish();
}

static noreturn void fault(const struct vmm_start *given)
{
    (void)given;
    __builtin_trap();
}

noreturn void fault_in_thread(void)
{
    guest_start();
    start_thread(OTHER_CPU, fault);
    spin(start);
}
