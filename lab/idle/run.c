/* Boots two SMT siblings under each setting, and reads the rows from the trace. */
#include "lab/demo/recording.h"
#include "lab/engine/boot_options.h"
#include "lab/idle/idle.h"
#include "lab/report/report.h"
#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

#define GUEST_MIB 4

/* At this rate the loop lasts some 4 ms, and a wake-up is a small part of a sleep, as it really is.
 */
#define BOCHS_IPS 20000000
#define PACKETS   1500
#define SETTLE    1000 /* turns of a loop, in which the sibling falls asleep or its guest ends */

/* The hypervisor sleeps deeply from a millisecond on. */
#define SHORT_NAP_US 900
#define LONG_NAP_US  1500

const struct idle_setting idle_settings[IDLE_SETTING_COUNT] = {
    {"spectre_v2=off", "short sleeps", SHORT_NAP_US},
    [IDLE_BASELINE] = {"spectre_v2=ibrs", "short sleeps", SHORT_NAP_US},
    {"spectre_v2=ibrs", "long sleeps", LONG_NAP_US},
    {"spectre_v2=ibrs intel_idle.max_cstate=1", "long sleeps", LONG_NAP_US},
    {"spectre_v2=ibrs intel_idle.ibrs_off", "short sleeps", SHORT_NAP_US},
    {"spectre_v2=ibrs intel_idle.max_cstate=0", "short sleeps", SHORT_NAP_US},
    {"spectre_v2=ibrs", "offline", 0},
    {"spectre_v2=eibrs", "long sleeps", LONG_NAP_US},
};

static void add_setting(struct job *job, const struct idle_setting *setting, const char *append)
{
    struct path guest = built_file("guests/cpus.elf");
    char *options = must_format("%s %s", append, setting->options);
    char *script = setting->nap_us == 0
                       ? must_format("await spin=%u offline=1 spin=%u packets=%u guest=1 wake=0",
                                     4 * SETTLE, SETTLE, PACKETS)
                       : must_format("await spin=%u packets=%u wake=1 guest=1 wake=0 nap=%u",
                                     SETTLE, PACKETS, setting->nap_us);

    job_add(job, &(struct request){.guest = guest.text,
                                   .cmdline = script,
                                   .options = options,
                                   .ram_mib = GUEST_MIB,
                                   .cpus = 2,
                                   .control = true});
    free(script);
    free(options);
}

static struct idle_row row_of(const struct sibling *sibling, size_t index)
{
    const char *objection = check_objection(&sibling->checker.check);

    if (objection == NULL && sibling->busy == 0)
        objection = "the packet loop did not run";
    if (objection != NULL)
        fail(STATUS_CHECK_FAILED, "the checker objects to scenario %zu (%s): %s", index + 1,
             idle_settings[index].options, objection);
    return (struct idle_row){sibling->busy, sibling->held, sibling->wake_ups,
                             sibling->checker.scenario.flags & SCENARIO_LEGACY_IBRS};
}

static void read_rows(struct idle_row rows[IDLE_SETTING_COUNT], FILE *trace)
{
    static struct trace_reader reader;
    static struct sibling siblings[IDLE_SETTING_COUNT];
    struct event event;
    size_t started = 0;

    trace_read_start(&reader, trace);
    while (trace_read_event(&reader, &event)) {
        if (event.kind == EVENT_SCENARIO && started < IDLE_SETTING_COUNT)
            sibling_start(&siblings[started++], &event.scenario);
        else if (started > 0)
            sibling_add(&siblings[started - 1], &event);
    }
    if (reader.status != TRACE_COMPLETE)
        fail(STATUS_CHECK_FAILED, "the demo's trace is unusable: %s", reader.error);
    for (size_t i = 0; i < IDLE_SETTING_COUNT; i++)
        rows[i] = row_of(&siblings[i], i);
}

static void check_call(const struct arguments *arguments)
{
    arguments_allow(arguments,
                    BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_JSON) | BIT(FLAG_TIMEOUT) |
                        BIT(FLAG_TRACE),
                    "demo idle");
    if (strcasestr(arguments->options, "spectre_v2=") != NULL)
        fail(STATUS_BAD_CALL, "--append: the idle demo sets spectre_v2= itself");
    boot_options_leave_choice(arguments->options, ARCHITECTURE_X86, "idle demo");
}

int idle_demo(const struct arguments *arguments)
{
    static struct recording recording;
    struct idle_row rows[IDLE_SETTING_COUNT];

    check_call(arguments);
    recording.jobs[INTEL].traced = true;
    recording.sessions[0].bochs_ips = BOCHS_IPS;
    for (size_t i = 0; i < IDLE_SETTING_COUNT; i++)
        add_setting(&recording.jobs[INTEL], &idle_settings[i], arguments->options);
    recording_run(&recording, engine_in_step(arguments, "demo idle"), arguments);
    read_rows(rows, recording.traces[0]);
    if (arguments->given[FLAG_JSON] != NULL)
        idle_print_json(rows);
    else
        idle_print_text(rows);
    return STATUS_OK;
}
