/* The demo records a trace and then replays it, so every verdict comes from the trace alone. */
#include "lab/commands/commands.h"
#include "lab/engine/session.h"
#include "lab/report/report.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The attacker needs RAM at the victim's addresses, and every MiB is cleared for each scenario. */
#define ATTACKER_MIB 5

static void check_options(const char *options)
{
    struct decision decision;

    policy_decide(&decision, &cpu_profiles[0].facts, options);
    if (decision.overridden || decision.profile != NULL)
        fail(STATUS_BAD_CALL,
             "the demo sets flush= and profile= itself; use --profile for one CPU");
    fputs(decision.ignored, stderr);
}

/* Each cell is a run of its own, because the rest of the exit path differs from CPU to CPU. */
static void add_cells(struct job *job, const struct cpu_profile *profile,
                      const struct arguments *arguments)
{
    struct path attacker = built_file("guests/attacker.elf");

    for (size_t training = 0; training < TRAINING_COUNT; training++) {
        for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
            char *cmdline =
                must_format("training=%s rounds=%lu", training_names[training], arguments->rounds);
            char *options = must_format("%s profile=%s flush=%s", arguments->options, profile->name,
                                        defence_names[defence]);
            job_add(job, &(struct request){.guest = attacker.text,
                                           .cmdline = cmdline,
                                           .options = options,
                                           .ram_mib = ATTACKER_MIB});
            free(cmdline);
            free(options);
        }
    }
}

static void require_success(const struct session *session, unsigned timeout)
{
    if (session->state == SESSION_TIMED_OUT)
        fail(STATUS_CHECK_FAILED, "timed out after %u s, with %zu of %zu scenarios done", timeout,
             session->stopped, session->job->scenario_count);
    if (session->state == SESSION_FAILED)
        fail(STATUS_CHECK_FAILED, "%s", session->error);
    for (size_t i = 0; i < session->stopped; i++) {
        if (session->stops[i].how != VMM_STOP_EXITED || session->stops[i].status != 0)
            fail(STATUS_CHECK_FAILED, "scenario %zu failed: %s", i + 1, session->stops[i].reason);
    }
}

static FILE *scratch_trace(void)
{
    struct path folder = scratch_folder();
    struct path path = path_of("%s/trace", folder.text);
    FILE *file = fopen(path.text, "w+e");

    if (file == NULL)
        fail(STATUS_BAD_CALL, "cannot write %s: %s", path.text, strerror(errno));
    return file;
}

static void save_trace(FILE *trace, FILE *to)
{
    char chunk[PAGE_SIZE];

    rewind(trace);
    for (size_t size; (size = fread(chunk, 1, sizeof(chunk), trace)) > 0;)
        fwrite(chunk, 1, size, to);
    output_commit(to);
}

static int demo(const struct arguments *arguments)
{
    static struct job job = {.traced = true};
    static struct session session = {.job = &job};
    static struct report report;
    const char *trace_path = arguments->given[FLAG_TRACE];

    check_options(arguments->options);
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (arguments->profile == NULL || arguments->profile == &cpu_profiles[i])
            add_cells(&job, &cpu_profiles[i], arguments);
    }
    session.engine = engine_choose(arguments->engine);
    session.trace = scratch_trace();
    FILE *saved = trace_path != NULL ? output_open(trace_path) : NULL;

    sessions_run(&session, 1, arguments->timeout);
    require_success(&session, arguments->timeout);
    if (saved != NULL)
        save_trace(session.trace, saved);

    rewind(session.trace);
    report.options = arguments->options;
    report_add_trace(&report, session.trace, "the demo's trace", NULL);
    if (arguments->given[FLAG_JSON] != NULL)
        report_print_json(&report);
    else
        report_print_matrix(&report);
    return report_verdict(&report);
}

const struct command demo_command = {
    .name = "demo",
    .usage = "[OPTIONS]",
    .summary = "Run the attacker against the VMM under each defence, and print the matrix",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_JSON) | BIT(FLAG_PROFILE) |
             BIT(FLAG_ROUNDS) | BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE),
    .run = demo,
};
