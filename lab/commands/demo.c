/* The demo records traces and then replays them, so every modelled verdict comes from a trace. */
#include "lab/commands/commands.h"
#include "lab/demo/recording.h"
#include "lab/demo/smt.h"
#include "lab/engine/boot_options.h"
#include "lab/engine/platform.h"
#include "lab/html/page.h"
#include "lab/html/sweep.h"
#include "lab/idle/idle.h"
#include "lab/measure/measure.h"
#include "lab/report/expect.h"
#include "lab/report/matrix_shape.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each cell is a run of its own, because the rest of the exit path differs from CPU to CPU. */
static void add_cells(struct recording *recording, const struct cpu_profile *profile,
                      const struct arguments *arguments)
{
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
            if (training_is_attack_on(training, profile->facts.architecture) &&
                matrix_has_cell(profile, defence))
                recording_add(recording, profile, training, defence, arguments);
        }
    }
}

/*
 * The attacker reaches the VMM only by port accesses. These scenarios take the other ways, for the
 * checker. An IBPB between two guests would stand in for a skipped one, so there it is turned off.
 */
static void add_rare_ways(struct job *job, const struct cpu_profile *profile,
                          const struct arguments *arguments)
{
    static const char *const flushes[ARCHITECTURE_COUNT][3] = {
        [ARCHITECTURE_X86] = {"flush=bhb-short", "flush=ibpb mitigations=,no_guest_guest"},
        [ARCHITECTURE_ARM64] = {"flush=loop"},
    };
    struct path guest = platform_file(job->architecture, "guests/spin.bin");
    struct path vmm = platform_file(job->architecture, "ways.elf");

    for (const char *const *flush = flushes[job->architecture]; *flush != NULL; flush++) {
        char *options = must_format("%s profile=%s %s", arguments->options,
                                    profile_base(profile)->name, *flush);

        job_add(job, &(struct request){.guest = guest.text,
                                       .vmm = vmm.text,
                                       .options = options,
                                       .ram_mib = CONFIG_MIN_MIB,
                                       .control = true,
                                       .rare_ways = true});
        if (job->architecture == ARCHITECTURE_X86)
            job_add(job, &(struct request){.guest = guest.text,
                                           .vmm = vmm.text,
                                           .options = options,
                                           .ram_mib = CONFIG_MIN_MIB,
                                           .joins = true});
        free(options);
    }
}

/* Runs the native check for the report. Unless `trace` is NULL, it also makes a trace of it. */
static void check_natively(struct report *report, FILE *trace)
{
    struct event events[NATIVE_MAX_EVENTS];
    size_t count = measure_natively(events);
    struct trace_writer writer;

    for (size_t i = 0; i < count; i++)
        report_add_native(report, &events[i]);
    if (trace == NULL)
        return;
    trace_write_start(&writer, trace, "native");
    for (size_t i = 0; i < count; i++)
        trace_write_event(&writer, &events[i]);
    if (!trace_write_end(&writer))
        fail(STATUS_BAD_CALL, "cannot write a scratch file: %s", strerror(errno));
}

/* The page is the one that a replay would make, so it shows the runs that the report hides. */
static void write_page(FILE *page, const struct recording *recording,
                       const struct cpu_profile *profile)
{
    static struct report report = {.options = ""};
    FILE *joined = scratch_file();

    recording_join(recording, joined, "a scratch file");
    rewind(joined);
    report_add_trace(&report, joined, "the demo's trace", profile);
    page_write(page, &report, joined);
    fclose(joined);
}

/* `engine` is NULL to choose for each vendor. This machine is measured first, while it is quiet. */
static void model(struct report *report, const struct engine *engine,
                  const struct arguments *arguments)
{
    static struct recording recording;
    struct job *jobs = recording.jobs;
    const struct cpu_profile *last[VENDOR_COUNT] = {NULL};
    size_t swept[VENDOR_COUNT] = {0};

    for (size_t row = 0; row < cpu_profile_count; row++) {
        const struct cpu_profile *profile = profile_asked(row, arguments);
        if (profile == NULL)
            continue;
        add_cells(&recording, profile, arguments);
        last[vendor_of(profile)] = profile;
    }
    for (size_t vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (last[vendor] != NULL)
            add_rare_ways(&jobs[vendor], last[vendor], arguments);
    }
    for (size_t row = 0; row < cpu_profile_count && arguments->given[FLAG_HTML] != NULL; row++) {
        const struct cpu_profile *profile = profile_asked(row, arguments);
        if (profile != NULL)
            swept[vendor_of(profile)] += sweep_add(&jobs[vendor_of(profile)], profile, arguments);
    }
    FILE *page =
        arguments->given[FLAG_HTML] ? output_open(arguments->given[FLAG_HTML], "page") : NULL;

    if (architecture_asked(arguments) == ARCHITECTURE_X86)
        check_natively(report, recording.appendix = scratch_file());
    recording_run(&recording, engine, arguments);
    for (size_t i = 0; i < recording.count; i++) {
        report_add_trace(report, recording.traces[i], "the demo's trace", arguments->profile);
        sweep_hide(report, swept[recording.sessions[i].job - jobs]);
    }
    if (page != NULL)
        write_page(page, &recording, arguments->profile);
}

/*
 * This runs alone, since an emulator on the sibling thread would disturb the timing. Returns NULL,
 * or why it failed.
 */
static const char *measure(struct report *report, const struct engine *engine,
                           const struct arguments *arguments)
{
    static struct job job;
    static struct session session = {.job = &job};

    if (engine->real_cpu)
        measure_add_scenarios(&job, arguments->options);
    else
        measure_add_brief_scenarios(&job, arguments->options);
    session.engine = engine;
    sessions_run(&session, 1, arguments->timeout);
    const char *problem = session_problem(&session);
    if (problem == NULL)
        report_add_measured(report, session.transcript, engine->name, engine->real_cpu);
    return problem;
}

static void record_native(struct report *report, const struct arguments *arguments)
{
    arguments_allow(arguments, BIT(FLAG_EXPECT) | BIT(FLAG_JSON) | BIT(FLAG_NATIVE),
                    "a demo with --native boots nothing, and");
    check_natively(report, NULL);
    report->measured = report->this_machine;
    report->this_machine = NULL;
}

static void print_native(const struct report *report)
{
    printf("A check of the instrument: trainer, victim and probe run in this one process.\n"
           "No privilege boundary is crossed, so this says nothing of a guest and its VMM.\n"
           "CPU: %s\n\n",
           report->measured->machine.name.text);
    report_print_measured(report->measured);
    puts("\nTarget training runs the victim's own branch with a pointer of the trainer's.\n"
         "A trip is a function call here. LFENCE follows each clear. IBPB needs ring 0.");
}

static void record_matrix(struct report *report, const struct arguments *arguments)
{
    enum architecture architecture = architecture_asked(arguments);

    boot_options_leave_choice(arguments->options, architecture, "demo");
    if (strcmp(arguments->engine, ENGINE_AUTO) == 0 && architecture == ARCHITECTURE_X86) {
        const char *problem =
            engine_works(&kvm_engine) ? measure(report, &kvm_engine, arguments) : NULL;
        if (problem != NULL)
            tell("there will be no measured rows: %s", problem);
        model(report, NULL, arguments);
    } else {
        bool needs_model = arguments->given[FLAG_TRACE] || arguments->given[FLAG_PROFILE] ||
                           arguments->given[FLAG_ROUNDS] || arguments->given[FLAG_HTML];
        const struct engine *engine =
            engine_choose_for(architecture, arguments->engine, needs_model);
        const char *problem = engine->traces ? NULL : measure(report, engine, arguments);
        if (problem != NULL)
            fail(STATUS_CHECK_FAILED, "%s", problem);
        if (engine->traces)
            model(report, engine, arguments);
    }
}

struct form {
    void (*record)(struct report *report, const struct arguments *arguments);
    void (*print)(const struct report *report);
};

static struct form form_asked(const struct arguments *arguments)
{
    if (arguments->operand != NULL && strcmp(arguments->operand, "smt") != 0)
        fail(STATUS_BAD_CALL, "demo does not expect \"%s\": the other demos are idle and smt",
             arguments->operand);
    if (arguments->operand != NULL)
        return (struct form){smt_record, smt_print};
    return arguments->given[FLAG_NATIVE] != NULL
               ? (struct form){record_native, print_native}
               : (struct form){record_matrix, report_print_matrix};
}

static int demo(const struct arguments *arguments)
{
    static struct report report;

    if (arguments->operand != NULL && strcmp(arguments->operand, "idle") == 0)
        return idle_demo(arguments);
    struct form form = form_asked(arguments);
    json_t *expected = expect_load(arguments->given[FLAG_EXPECT]);

    report.options = arguments->options;
    form.record(&report, arguments);
    if (arguments->given[FLAG_JSON] != NULL)
        report_print_json(&report);
    else
        form.print(&report);

    int status = report_verdict(&report);
    status |= report_missing_rounds(&report, arguments->rounds);
    status |= report_contradictions(&report);
    return status | expect_compare(expected, report_json(&report));
}

const struct command demo_command = {
    .name = "demo",
    .usage = "[idle|smt] [OPTIONS]",
    .summary = "Run the attacker against the VMM under each defence; print the matrix",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_EXPECT) | BIT(FLAG_HTML) |
             BIT(FLAG_JSON) | BIT(FLAG_NATIVE) | BIT(FLAG_PROFILE) | BIT(FLAG_ROUNDS) |
             BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE),
    .takes_operand = true,
    .run = demo,
};
