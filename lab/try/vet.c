#include "lab/try/vet.h"

#include "lab/system/fail.h"
#include "lib/x86.h"

#include <asm/prctl.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE PAGE_SIZE /* what ring 0 can spare */
#define CALLS      10000     /* which must end within a second of processor time */
#define PATIENCE   30        /* seconds, for a routine that sleeps */

#define GENERAL_COUNT 16
#define VECTOR_COUNT  16
#define MARK          UINT64_C(0x9e3779b97f4a7c15)
#define KEPT_FLAGS    (BIT(10) | BIT(14) | BIT(18)) /* DF, NT and AC, which are all clear before */

#define XSAVE_WIDE_VECTORS 0xe4 /* the upper halves of AVX, and all of AVX-512 */
#define XSAVE_SIZE         PAGE_SIZE

#define FINDING_SIZE 256

/* As harness.asm has it. The first three are FXSAVE's image. */
struct harness_state {
    _Alignas(16) uint8_t x87[160];
    uint64_t vectors[VECTOR_COUNT][2];
    uint8_t unused[96];
    uint64_t general[GENERAL_COUNT];
    uint64_t flags;
} harness_state;

void harness_call(void (*routine)(void));

/* In memory that both processes see. */
struct finding {
    bool finished;
    char destroyed[FINDING_SIZE];
};

static const char *const general_names[GENERAL_COUNT] = {
    "RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI",
    "R8",  "R9",  "R10", "R11", "R12", "R13", "R14", "R15",
};

enum {
    RAX,
    RCX,
    RSP = 4
};

static void note(struct finding *finding, const char *name)
{
    size_t used = strlen(finding->destroyed);

    snprintf(finding->destroyed + used, FINDING_SIZE - used, "%s%s", used > 0 ? ", " : "", name);
}

/* What FXSAVE leaves out. It is read just before and after the call, since the C library uses it
 * too. */
struct other_state {
    _Alignas(64) uint8_t wide_vectors[XSAVE_SIZE];
    uint16_t selectors[4];
    uint64_t gs_base;
};

static void read_other_state(struct other_state *state)
{
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("xsave %0" : "+m"(state->wide_vectors) : "a"(XSAVE_WIDE_VECTORS), "d"(0));
    __asm__ volatile("mov %%ds, %0; mov %%es, %1; mov %%fs, %2; mov %%gs, %3"
                     : "=m"(state->selectors[0]), "=m"(state->selectors[1]),
                       "=m"(state->selectors[2]), "=m"(state->selectors[3]));
    syscall(SYS_arch_prctl, ARCH_GET_GS, &state->gs_base);
}

/* Every bit of every register is set in one call, and clear in the next. */
static void call_once(void (*routine)(void), uint8_t *stack_top, uint64_t turn,
                      struct finding *finding)
{
    uint64_t flip = turn % 2 != 0 ? UINT64_MAX : 0;

    __builtin_ia32_fxsave64(&harness_state);
    for (uint64_t i = 0; i < GENERAL_COUNT; i++) {
        harness_state.general[i] = MARK * (i + 1) ^ flip;
        harness_state.vectors[i][0] = harness_state.vectors[i][1] = ~harness_state.general[i];
    }
    harness_state.general[RSP] = (uint64_t)stack_top;

    struct harness_state before = harness_state;
    static struct other_state other_before, other;

    /* Zeroes are compared, since a denormal that was left there would raise a flag in MXCSR. */
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vxorps %%ymm7, %%ymm7, %%ymm7; vcmptrueps %%ymm7, %%ymm7, %%ymm7"
                         :
                         :
                         : "xmm7", "memory");
    read_other_state(&other_before);
    harness_call(routine);
    read_other_state(&other);
    if (memcmp(other.selectors, other_before.selectors, sizeof(other.selectors)) != 0 ||
        other.gs_base != other_before.gs_base)
        note(finding, "a segment register");
    for (size_t i = 0; i < GENERAL_COUNT; i++) {
        if (i != RAX && i != RCX && harness_state.general[i] != before.general[i])
            note(finding, general_names[i]);
    }
    if (harness_state.flags & KEPT_FLAGS)
        note(finding, "a control flag such as DF");
    if (memcmp(&harness_state, &before, offsetof(struct harness_state, unused)) != 0 ||
        memcmp(other.wide_vectors, other_before.wide_vectors, XSAVE_SIZE) != 0)
        note(finding, "the guest's floating-point or vector registers");
}

/* The stack lies between two pages that fault. The parent's handlers would remove its files. */
static noreturn void run_child(void (*routine)(void), struct finding *finding)
{
    uint8_t *pages =
        mmap(NULL, STACK_SIZE + 2 * PAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    syscall(SYS_arch_prctl, ARCH_SET_GS, PAGE_SIZE);
    mprotect(pages + PAGE_SIZE, STACK_SIZE, PROT_READ | PROT_WRITE);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
    alarm(PATIENCE);
    for (uint64_t turn = 0; turn < CALLS && finding->destroyed[0] == '\0'; turn++)
        call_once(routine, pages + PAGE_SIZE + STACK_SIZE, turn, finding);
    finding->finished = true;
    _exit(0);
}

static const char *why_it_stopped(int status)
{
    switch (WIFSIGNALED(status) ? WTERMSIG(status) : 0) {
    case SIGPROF:
    case SIGALRM:
        return "does not return, or takes far longer than a clear can";
    case SIGTRAP:
        return "ran into an INT3, or past its own end: it needs a RET";
    case SIGILL:
        return "holds an instruction that this CPU does not have";
    case SIGSEGV:
    case SIGBUS:
        return "faulted: it may use no privileged instruction, and no memory but 4 KiB of its own "
               "stack";
    default:
        return "ended its process instead of returning";
    }
}

void vet_routine(void (*routine)(void), const char *name)
{
    struct finding *finding =
        mmap(NULL, sizeof(*finding), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = finding != MAP_FAILED ? fork() : -1;
    int status = 0;

    if (child < 0)
        fail(STATUS_BAD_CALL, "cannot start a process for %s: %s", name, strerror(errno));
    if (child == 0)
        run_child(routine, finding);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!finding->finished)
        fail(STATUS_BAD_CALL, "the routine in %s %s", name, why_it_stopped(status));
    if (finding->destroyed[0] != '\0')
        fail(STATUS_BAD_CALL,
             "the routine in %s destroys %s; it may change only RAX, RCX and the arithmetic flags",
             name, finding->destroyed);
    munmap(finding, sizeof(*finding));
}
