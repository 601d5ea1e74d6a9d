#include "vmm-user/kvm/ways.h"

#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/kvm/machine.h"
#include "vmm-user/kvm/preempted.h"
#include "vmm-user/x86/cpu/flat_mode.h"

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#define TURNS       4
#define UNUSED_PORT 0x80 /* as in ways_guest.asm */

/* All in the guest's first page. */
#define FLAG_AT       0x000
#define GDT_AT        0x100
#define CODE_AT       0x200
#define CODE_SELECTOR 0x08

#define FIRST_ALARM_US 4
#define LAST_ALARM_US  500000

extern const uint8_t ways_start[], ways_end[];
extern const uint8_t way_port[], way_mmio[], way_halt[], way_spin[], way_batch[], way_doorbell[];

static volatile uint8_t *flag;

static void on_alarm(int number)
{
    (void)number;
    machine_kick(true);
}

static void catch_alarm(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
}

/*
 * An alarm that comes before the guest runs proves nothing, and a late one makes a long trace, so
 * the delay grows until it is enough.
 */
static struct kvm_run *run_until_alarm(void)
{
    static suseconds_t delay = FIRST_ALARM_US;

    for (*flag = 0; delay <= LAST_ALARM_US; delay *= 2) {
        machine_kick(false);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = delay}, NULL);
        struct kvm_run *run = machine_run();
        if (*flag != 0)
            return run;
    }
    errx(EXIT_FAILURE, "the guest never ran before its alarm");
}

/*
 * It shares our one CPU, and the guest goes on only once it has run. So it follows guest code with
 * no return to this process between. Its priority only spares the guest a long wait.
 */
static void start_other_process(void)
{
    int doorbell = machine_doorbell(UNUSED_PORT);
    pid_t other = fork();
    eventfd_t rings = 0;

    if (other < 0)
        err(EXIT_FAILURE, "fork");
    if (other > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    while (eventfd_read(doorbell, &rings) == 0)
        *flag = 0;
    _exit(EXIT_FAILURE);
}

static void start_preempted_process(void)
{
    catch_alarm();
    preempted_start(flag);
}

static struct kvm_run *run_until_preempted(void)
{
    machine_kick(false);
    preempted_take_turn();
    return machine_run();
}

static const struct way {
    const char *name;
    const uint8_t *code;
    uint32_t exit_reason;
    struct kvm_run *(*run)(void);
    void (*prepare)(void); /* or NULL */
} ways[] = {
    {"port", way_port, KVM_EXIT_IO, machine_run, NULL},
    {"mmio", way_mmio, KVM_EXIT_MMIO, machine_run, NULL},
    {"hlt", way_halt, KVM_EXIT_HLT, machine_run, NULL},
    {"signal", way_spin, KVM_EXIT_INTR, run_until_alarm, catch_alarm},
    {"batch", way_batch, KVM_EXIT_IO, machine_run, NULL},
    {"switch", way_doorbell, KVM_EXIT_HLT, machine_run, start_other_process},
    {"preempt", way_spin, KVM_EXIT_INTR, run_until_preempted, start_preempted_process},
};

static void take_turn(const struct way *way)
{
    uint32_t reason = way->run()->exit_reason;

    if (reason != way->exit_reason)
        vmm_stop(VMM_STOP_FAULT, 0, "the way \"%s\" ended with KVM's exit reason %u, and not %u",
                 way->name, reason, way->exit_reason);
}

void way_take(const char *name)
{
    const struct way *way = ways;

    while (strcmp(way->name, name) != 0) {
        if (++way == ways + COUNT_OF(ways))
            errx(EXIT_FAILURE, "there is no way \"%s\"", name);
    }
    flag = guest_memory_at(FLAG_AT, sizeof(*flag), VMM_ACCESS_WRITE);
    guest_memory_write(CODE_AT, ways_start, (uintptr_t)ways_end - (uintptr_t)ways_start);
    vmm_record->gpr[X86_RBX] = FLAG_AT;
    flat_mode_enter(CODE_AT + (uintptr_t)way->code - (uintptr_t)ways_start, 0, GDT_AT,
                    CODE_SELECTOR);
    if (way->prepare != NULL)
        way->prepare();

    /* A new VM's first trip is long with page faults, so only one way has it traced. */
    if (way->code != way_halt)
        take_turn(way);
    machine_trace(true);
    for (unsigned i = 0; i < TURNS; i++)
        take_turn(way);
    machine_trace(false);
}
