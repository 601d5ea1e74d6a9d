/* Interrupts reach the guest once and at the right instruction, and a timer ends any run. */
#include "abi/lab.h"
#include "lib/x86.h"
#include "tests/vmms/probe.h"

#define VECTOR           0x40
#define SWEPT_TICKS      700
#define WAITS_PER_SECOND 200

extern const uint8_t events_code[];
extern const uint32_t events_code_size;

static void expect_exit(const char *name, enum vmm_exit_kind kind)
{
    expect_equal(name, (uint64_t)call(VMM_CALL_RUN, 0, 0), VMM_OK);
    expect_equal(name, record->exit.kind, kind);
}

static void expect_interrupt(const char *name, int64_t result)
{
    expect_equal(name, (uint64_t)call(VMM_CALL_INTERRUPT, VECTOR, 0), (uint64_t)result);
}

static void check_interrupts(void)
{
    expect_exit("start", VMM_EXIT_PORT);
    expect_exit("sti; out", VMM_EXIT_PORT);
    expect_interrupt("after sti; out", VMM_OK);
    expect_exit("on to cli; out", VMM_EXIT_PORT);
    expect_equal("taken right after the out", record->gpr[X86_RCX], 0);
    expect_equal("taken once", record->gpr[X86_RDI], 1);

    expect_interrupt("with interrupts off", VMM_ERROR_BUSY);
    expect_exit("window", VMM_EXIT_WINDOW);
    expect_equal("the window opens one instruction after sti", record->gpr[X86_RBX], 2);
    expect_interrupt("in the window", VMM_OK);
    expect_interrupt("while one is on its way", VMM_ERROR_BUSY);
    expect_exit("the window after the handler", VMM_EXIT_WINDOW);
    expect_exit("a window is reported once", VMM_EXIT_PORT);
    expect_equal("taken in the window", record->gpr[X86_RCX], 2);
    expect_equal("taken twice in all", record->gpr[X86_RDI], 2);
    expect_equal("vector 256", (uint64_t)call(VMM_CALL_INTERRUPT, UINT8_MAX + 1, 0),
                 (uint64_t)VMM_ERROR_INVALID);
}

/* The trap's handler counts in ESI, and notes in EDX how many interrupts came before it. */
static void check_trap_before_interrupt(void)
{
    expect_exit("a stepped outsb", VMM_EXIT_PORT_STRING);
    record->gpr[X86_RSI] = 0;
    call(VMM_CALL_GET_STATE, 0, 0);
    record->state.x86.rflags |= RFLAGS_TF;
    call(VMM_CALL_SET_STATE, 0, 0);
    expect_interrupt("before the skip", VMM_OK);
    call(VMM_CALL_SKIP, 1, 0);
    expect_exit("on to cli; out, with no window", VMM_EXIT_PORT);
    expect_equal("the trap is not lost", record->gpr[X86_RSI], 1);
    expect_equal("it comes first", record->gpr[X86_RDX], 2);
    expect_equal("nor is the interrupt", record->gpr[X86_RDI], 3);
}

/* This VMM serves no control register, so ring 0 does. The fault's handler puts CR0 in EAX. */
static void check_refused_cr0(void)
{
    expect_exit("the fault's handler", VMM_EXIT_PORT);
    expect_equal("CR0 after a refused write", record->gpr[X86_RAX], CR0_ET | CR0_PE);
}

static uint64_t set_timer(void)
{
    uint64_t deadline = rdtsc() + start->ticks_per_second / WAITS_PER_SECOND;

    call(VMM_CALL_TIMER, deadline, 0);
    return deadline;
}

/* The guest now loops for ever, with interrupts off. */
static void check_timer(void)
{
    uint64_t deadline = set_timer();
    expect_exit("timer in the guest", VMM_EXIT_TIMER);
    expect_equal("not early in the guest", rdtsc() >= deadline, true);

    deadline = set_timer();
    expect_equal("wait", (uint64_t)call(VMM_CALL_WAIT, 0, 0), VMM_WAKE_TIMER);
    expect_equal("not early in a wait", rdtsc() >= deadline, true);

    for (deadline = set_timer(); rdtsc() < deadline + start->ticks_per_second / WAITS_PER_SECOND;)
        continue;
    expect_exit("timer in ring 3", VMM_EXIT_TIMER);

    call(VMM_CALL_TIMER, 0, 0);
    deadline = set_timer();
    expect_exit("a timer that replaced one in the past", VMM_EXIT_TIMER);
    expect_equal("the old one is forgotten", rdtsc() >= deadline, true);
}

noreturn void check_events(void)
{
    guest_load(events_code, events_code_size);
    check_interrupts();
    check_trap_before_interrupt();
    /* QEMU raises no #GP for that write, and hangs at an exit in that state. */
    if (cpuid(CPUID_EXTENDED + 1, 0).ecx & CPUID_X1_ECX_SVM)
        record->gpr[X86_RBP] = 1;
    else
        check_refused_cr0();
    check_timer();
    finish();
}

/*
 * Under Bochs a tick is an instruction. So each deadline falls one instruction later than the last,
 * from inside the call that sets it to beyond a whole trip to the guest and back.
 */
noreturn void sweep_timer(void)
{
    static const uint8_t out_for_ever[] = {0xfb, 0xe6, LAB_PORT_EXIT, 0xeb,
                                           0xfc}; /* sti; out; jmp */
    uint64_t trips = 0;
    uint64_t all_trips = 0;

    guest_load(out_for_ever, sizeof(out_for_ever));
    for (uint64_t delay = 0; delay < SWEPT_TICKS; delay++) {
        call(VMM_CALL_TIMER, rdtsc() + delay, 0);
        for (trips = 0; call(VMM_CALL_RUN, 0, 0) == VMM_OK && record->exit.kind == VMM_EXIT_PORT;)
            trips++;
        all_trips += trips;
        expect_equal("each deadline is reported", record->exit.kind, VMM_EXIT_TIMER);
    }
    expect_equal("the last came after a whole trip", trips >= 2, true);
    log_text("probe: %lu port exits", all_trips);
    finish();
}
