/* Boots two SMT siblings under each setting, and reads the rows from the trace. */
#include "lab/engine/boot_options.h"
#include "lab/engine/session.h"
#include "lab/idle/idle.h"
#include "lab/report/report.h"
#include "lab/system/fail.h"

#include <errno.h>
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

    rewind(trace);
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
    const uint64_t taken =
        BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_JSON) | BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE);

    for (size_t flag = 0; flag < FLAG_COUNT; flag++) {
        if (arguments->given[flag] != NULL && !(taken & BIT(flag)))
            fail(STATUS_BAD_CALL,
                 "demo idle takes only --append, --engine, --json, --timeout and --trace");
    }
    if (strcmp(arguments->engine, ENGINE_AUTO) != 0 &&
        strcmp(arguments->engine, bochs_engine.name) != 0)
        fail(STATUS_BAD_CALL, "demo idle needs the bochs engine, the only one that runs two CPUs "
                              "in step and has MWAIT");
    if (strcasestr(arguments->options, "spectre_v2=") != NULL)
        fail(STATUS_BAD_CALL, "--append: the idle demo sets spectre_v2= itself");
    boot_options_leave_choice(arguments->options, ARCHITECTURE_X86, "idle demo");
}

int idle_demo(const struct arguments *arguments)
{
    static struct job job = {.traced = true};
    static struct session session = {.job = &job, .bochs_ips = BOCHS_IPS};
    struct idle_row rows[IDLE_SETTING_COUNT];
    const char *path = arguments->given[FLAG_TRACE];

    check_call(arguments);
    for (size_t i = 0; i < IDLE_SETTING_COUNT; i++)
        add_setting(&job, &idle_settings[i], arguments->options);
    session.engine = engine_choose(bochs_engine.name, true);
    session.trace = scratch_file();
    FILE *saved = path != NULL ? output_open(path, "trace") : NULL;

    sessions_run(&session, 1, arguments->timeout);
    session_require_success(&session);
    if (saved != NULL) {
        if (!trace_join(saved, &session.trace, 1))
            fail(STATUS_BAD_CALL, "cannot write %s: %s", path, strerror(errno));
        output_commit(saved);
    }
    read_rows(rows, session.trace);
    if (arguments->given[FLAG_JSON] != NULL)
        idle_print_json(rows);
    else
        idle_print_text(rows);
    return STATUS_OK;
}
