/*
 * One timer stops the process while it spins in ring 3, and another lets it go on while the guest
 * runs. How long those must wait depends on the emulator, so the delay grows until both have hit.
 */
#include "vmm-user/kvm/preempted.h"

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define FIRST_STOP_NS 8000
#define LAST_STOP_NS  100000000
#define RESUME_FACTOR 6

static int turns;
static volatile sig_atomic_t spinning, resumed, resumed_in_spin;

static void on_resume(int number)
{
    (void)number;
    resumed_in_spin = resumed ? resumed_in_spin : spinning;
    resumed = true;
}

static timer_t timer_for(int signal_number)
{
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = signal_number}, &timer) !=
        0)
        err(EXIT_FAILURE, "timer_create");
    return timer;
}

static void set_timer(timer_t timer, long first_ns, long again_ns)
{
    timer_settime(
        timer, 0,
        &(struct itimerspec){.it_value.tv_nsec = first_ns, .it_interval.tv_nsec = again_ns}, NULL);
}

/* The second timer repeats, in case it comes before the first. */
static bool follow_guest(timer_t stop, timer_t resume, long delay, volatile uint8_t *flag)
{
    *flag = 0;
    spinning = resumed = false;
    set_timer(resume, RESUME_FACTOR * delay, RESUME_FACTOR * delay);
    set_timer(stop, delay, 0);
    spinning = true;
    while (!resumed)
        continue;
    set_timer(stop, 0, 0);
    set_timer(resume, 0, 0);
    return resumed_in_spin && *flag != 0;
}

static noreturn void run(volatile uint8_t *flag)
{
    timer_t stop = timer_for(SIGSTOP);
    timer_t resume = timer_for(SIGCONT);
    long delay = FIRST_STOP_NS;
    eventfd_t count = 0;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = on_resume, .sa_flags = SA_RESTART}, NULL);
    while (eventfd_read(turns, &count) == 0) {
        while (delay <= LAST_STOP_NS && !follow_guest(stop, resume, delay, flag))
            delay *= 2;
        kill(getppid(), delay <= LAST_STOP_NS ? SIGALRM : SIGTERM);
    }
    _exit(EXIT_FAILURE);
}

void preempted_start(volatile uint8_t *flag)
{
    turns = eventfd(0, 0);
    pid_t other = turns >= 0 ? fork() : -1;

    if (other < 0)
        err(EXIT_FAILURE, "cannot start another process");
    if (other == 0)
        run(flag);
}

void preempted_take_turn(void)
{
    eventfd_write(turns, 1);
}
