#include "lab/measure/steps.h"

#include "lab/trace/instruction_set.h"

#include <signal.h>
#include <string.h>
#include <ucontext.h>

#define TRAP_FLAG 0x100

/* The lengths of a conditional branch, by which one that was not taken shows. */
#define SHORT_BRANCH 2
#define NEAR_BRANCH  6

static volatile struct {
    uint64_t start, end, goal;
    uint64_t last; /* the instruction before this step, or 0 before the stretch */
    uint32_t branches;
    bool done;
} steps;

static struct sigaction before;

static bool was_taken(uint64_t from, uint64_t to)
{
    struct instruction instruction = {.length = LONGEST_INSTRUCTION};

    memcpy(instruction.bytes, (const void *)from, sizeof(instruction.bytes));
    enum branch_kind kind = x86_instructions.branch_kind_of(&instruction);
    return kind == BRANCH_CONDITIONAL ? to != from + SHORT_BRANCH && to != from + NEAR_BRANCH
                                      : kind != NO_BRANCH;
}

static bool is_before_stretch(uint64_t address)
{
    return address >= steps.start && address < steps.end;
}

/* The first signal is raised by hand. The flag that it sets brings one after every instruction. */
static void step(int number, siginfo_t *information, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t next = (uint64_t)registers[REG_RIP];

    (void)number;
    (void)information;
    if (steps.last != 0 && !steps.done)
        steps.branches =
            is_before_stretch(steps.last) ? 0 : steps.branches + was_taken(steps.last, next);
    if (steps.last != 0 || is_before_stretch(next))
        steps.last = next;
    steps.done = steps.done || next == steps.goal;
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (steps.done ? 0 : TRAP_FLAG);
}

void steps_begin(uint64_t start, uint64_t end, uint64_t goal)
{
    struct sigaction action = {.sa_sigaction = step, .sa_flags = SA_SIGINFO};

    steps.start = start;
    steps.end = end;
    steps.goal = goal;
    steps.last = steps.branches = steps.done = 0;
    sigaction(SIGTRAP, &action, &before);
    raise(SIGTRAP);
}

uint32_t steps_end(void)
{
    steps.done = true;
    sigaction(SIGTRAP, &before, NULL);
    return steps.branches;
}
