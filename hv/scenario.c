#include "hv/scenario.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "hv/guest.h"
#include "hv/lock.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "hv/scheduler.h"

static const struct boot_scenario *current;
static struct guest *guests;
static _Atomic bool tracing;

static void set_trace(bool on)
{
    static atomic_flag switching = ATOMIC_FLAG_INIT;

    lock(&switching);
    if (tracing != on)
        trace_switch(on);
    tracing = on;
    unlock(&switching);
}

static bool all_loaded(void)
{
    for (uint32_t i = 0; i < current->guest_count; i++) {
        if (!guests[i].loaded && !guests[i].stopped)
            return false;
    }
    return true;
}

void scenario_guest_loaded(void)
{
    if (current->trace != BOOT_TRACE_ALL)
        return;
    while (!all_loaded()) {
        spin_pause();
        scheduler_yield();
    }
    set_trace(true);
}

bool scenario_switch_trace(bool on)
{
    if (current->trace == BOOT_TRACE_WINDOW)
        set_trace(on);
    return current->trace == BOOT_TRACE_WINDOW;
}

static void begin(const struct boot_record *boot, const struct boot_scenario *scenario)
{
    current = scenario;
    pages_release();
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        cpus[i].thread_count = 0;
        cpus[i].offline = false;
        cpus[i].raises_nmis = false;
    }
    defence_choose(scenario, boot->ram_physical);

    guests = pages_take(scenario->guest_count * sizeof(*guests));
    for (uint32_t i = 0; i < scenario->guest_count; i++) {
        const struct boot_guest *plan = &boot->guests[scenario->first_guest + i];
        guests[i].console.shared = scenario->guest_count > 1;
        if (scenario->trace != BOOT_TRACE_NONE)
            log_record(LAB_LOG_RAM "%lx", boot->ram_physical + plan->ram_offset);
        guest_start(&guests[i], plan, i, boot->ram_physical + plan->ram_offset);
    }
}

static bool succeeded(const struct guest *guest)
{
    return guest->how == VMM_STOP_EXITED && guest->status == 0;
}

/* The scenario's outcome is that of the first guest that failed. */
static void report(void)
{
    const struct guest *decisive = &guests[0];

    console_drain();
    set_trace(false);
    for (uint32_t i = 0; i < current->guest_count; i++) {
        if (succeeded(decisive))
            decisive = &guests[i];
    }
    log_record(LAB_LOG_STOP "%u %u %s", decisive->how, decisive->status,
               current->guest_count > 1 && succeeded(decisive) ? "every guest exited with status 0"
                                                               : decisive->reason);
}

/* The first CPU does what is needed only once, while the others wait. */
void scenarios_run(const struct boot_record *boot)
{
    struct cpu *cpu = this_cpu();
    bool is_first = cpu == &cpus[0];

    if (is_first)
        pages_keep();
    for (uint64_t i = 0; i < boot->scenario_count; i++) {
        if (is_first)
            begin(boot, &boot->scenarios[i]);
        cpus_meet();
        defence_begin();
        scheduler_run(cpu);
        cpus_meet();
        if (is_first)
            report();
        cpus_meet();
        defence_end(cpu);
        cpus_meet();
    }
    if (is_first)
        log_record(LAB_LOG_DONE);
    machine_halt();
}
