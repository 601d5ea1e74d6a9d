/* The demo records traces and then replays them, so every modelled verdict comes from a trace. */
#include "lab/commands/commands.h"
#include "lab/engine/attacker.h"
#include "lab/engine/boot_options.h"
#include "lab/engine/platform.h"
#include "lab/engine/session.h"
#include "lab/html/page.h"
#include "lab/html/sweep.h"
#include "lab/idle/idle.h"
#include "lab/measure/measure.h"
#include "lab/report/matrix_shape.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Two emulators run side by side: the second for AMD's profiles, and the first for the others. */
enum {
    INTEL,
    AMD,
    VENDOR_COUNT
};

static size_t vendor_of(const struct cpu_profile *profile)
{
    return strcmp(profile->facts.vendor, "AuthenticAMD") == 0 ? AMD : INTEL;
}

/* Each cell is a run of its own, because the rest of the exit path differs from CPU to CPU. */
static void add_cells(struct job *job, const struct cpu_profile *profile,
                      const struct arguments *arguments)
{
    char *options = must_format("%s profile=%s", arguments->options, profile_base(profile)->name);

    job->traced = true;
    job->architecture = profile->facts.architecture;
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        if (!training_is_attack_on(training, job->architecture))
            continue;
        char *cmdline = attacker_cmdline(profile, training, arguments->rounds);
        for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
            if (matrix_has_cell(profile, defence))
                attacker_add(job, cmdline, options, defence);
        }
        free(cmdline);
    }
    free(options);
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

/* Each vendor's rows come from its own extension, if the emulator for it is there. */
static const struct engine *tracer_for(size_t vendor)
{
    const struct engine *own = vendor == AMD ? &qemu_engine : &bochs_engine;
    return engine_works(own) ? own : engine_choose(ENGINE_AUTO, true);
}

static enum architecture architecture_asked(const struct arguments *arguments)
{
    return arguments->profile != NULL ? arguments->profile->facts.architecture
                                      : engine_architecture(arguments->engine);
}

/* What to model for this row of the table: the row, a profile file based on it, or NULL. */
static const struct cpu_profile *asked_for(size_t row, const struct arguments *arguments)
{
    const struct cpu_profile *profile =
        arguments->profile != NULL ? arguments->profile : &cpu_profiles[row];
    bool suits = profile_base(profile) == &cpu_profiles[row] &&
                 profile->facts.architecture == architecture_asked(arguments);

    return suits ? profile : NULL;
}

/* `engine` is NULL to choose for each vendor. */
static void model(struct report *report, const struct engine *engine,
                  const struct arguments *arguments)
{
    static struct job jobs[VENDOR_COUNT];
    static struct session sessions[VENDOR_COUNT];
    FILE *traces[VENDOR_COUNT];
    const struct cpu_profile *last[VENDOR_COUNT] = {NULL};
    size_t swept[VENDOR_COUNT] = {0};
    size_t count = 0;

    for (size_t row = 0; row < cpu_profile_count; row++) {
        const struct cpu_profile *profile = asked_for(row, arguments);
        if (profile == NULL)
            continue;
        add_cells(&jobs[vendor_of(profile)], profile, arguments);
        last[vendor_of(profile)] = profile;
    }
    for (size_t vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (last[vendor] != NULL)
            add_rare_ways(&jobs[vendor], last[vendor], arguments);
    }
    for (size_t row = 0; row < cpu_profile_count && arguments->given[FLAG_HTML] != NULL; row++) {
        const struct cpu_profile *profile = asked_for(row, arguments);
        if (profile != NULL)
            swept[vendor_of(profile)] += sweep_add(&jobs[vendor_of(profile)], profile, arguments);
    }
    for (size_t vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (jobs[vendor].scenario_count == 0)
            continue;
        sessions[count].job = &jobs[vendor];
        sessions[count].engine = engine != NULL ? engine : tracer_for(vendor);
        sessions[count].trace = traces[count] = scratch_file();
        count++;
    }
    FILE *saved =
        arguments->given[FLAG_TRACE] ? output_open(arguments->given[FLAG_TRACE], "trace") : NULL;
    FILE *page =
        arguments->given[FLAG_HTML] ? output_open(arguments->given[FLAG_HTML], "page") : NULL;

    sessions_run(sessions, count, arguments->timeout);
    for (size_t i = 0; i < count; i++) {
        session_require_success(&sessions[i]);
        rewind(traces[i]);
        report_add_trace(report, traces[i], "the demo's trace", arguments->profile);
        sweep_hide(report, swept[sessions[i].job - jobs]);
    }
    if (saved != NULL) {
        if (!trace_join(saved, traces, count))
            fail(STATUS_BAD_CALL, "cannot write %s: %s", arguments->given[FLAG_TRACE],
                 strerror(errno));
        output_commit(saved);
    }
    if (page != NULL)
        page_write_joined(page, traces, count, arguments->profile);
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

static int native(const struct arguments *arguments)
{
    for (size_t flag = 0; flag < FLAG_COUNT; flag++) {
        if (arguments->given[flag] != NULL && flag != FLAG_NATIVE && flag != FLAG_JSON)
            fail(STATUS_BAD_CALL,
                 "--native boots nothing, and goes with no other option than --json");
    }
    return measure_native(arguments->given[FLAG_JSON] != NULL);
}

static int demo(const struct arguments *arguments)
{
    static struct report report;
    enum architecture architecture = architecture_asked(arguments);

    if (arguments->operand != NULL && strcmp(arguments->operand, "idle") != 0)
        fail(STATUS_BAD_CALL, "demo does not expect \"%s\": the only other demo is idle",
             arguments->operand);
    if (arguments->operand != NULL)
        return idle_demo(arguments);
    if (arguments->given[FLAG_NATIVE] != NULL)
        return native(arguments);
    boot_options_leave_choice(arguments->options, architecture, "demo");
    report.options = arguments->options;

    if (strcmp(arguments->engine, ENGINE_AUTO) == 0 && architecture == ARCHITECTURE_X86) {
        const char *problem =
            engine_works(&kvm_engine) ? measure(&report, &kvm_engine, arguments) : NULL;
        if (problem != NULL)
            tell("there will be no measured rows: %s", problem);
        model(&report, NULL, arguments);
    } else {
        bool needs_model = arguments->given[FLAG_TRACE] || arguments->given[FLAG_PROFILE] ||
                           arguments->given[FLAG_ROUNDS] || arguments->given[FLAG_HTML];
        const struct engine *engine =
            engine_choose_for(architecture, arguments->engine, needs_model);
        const char *problem = engine->traces ? NULL : measure(&report, engine, arguments);
        if (problem != NULL)
            fail(STATUS_CHECK_FAILED, "%s", problem);
        if (engine->traces)
            model(&report, engine, arguments);
    }

    if (arguments->given[FLAG_JSON] != NULL)
        report_print_json(&report);
    else
        report_print_matrix(&report);
    return report_verdict(&report);
}

const struct command demo_command = {
    .name = "demo",
    .usage = "[idle] [OPTIONS]",
    .summary = "Run the attacker against the VMM under each defence; print the matrix",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_HTML) | BIT(FLAG_JSON) |
             BIT(FLAG_NATIVE) | BIT(FLAG_PROFILE) | BIT(FLAG_ROUNDS) | BIT(FLAG_TIMEOUT) |
             BIT(FLAG_TRACE),
    .takes_operand = true,
    .run = demo,
};
