/* The audit of a kernel in an emulator: boots it with the auditor inside, and follows its lines. */
#include "lab/audit/audit.h"
#include "lab/engine/attacker.h"
#include "lab/engine/nested_files.h"
#include "lab/system/fail.h"
#include "lab/trace/parse.h"
#include "lib/policy/cpu.h"

#include <stdlib.h>
#include <string.h>

#define AUDITOR_NAME  "auditor"
#define ATTACKER_NAME "attacker.elf"
#define PROGRAMS_MIB  32

/* The clock counts instructions: a real one would leave a traced kernel time for ticks alone. */
#define QEMU_SHIFT 1

/*
 * TCG ignores IBPB, so QEMU shows it only if forced. That keeps every other bit of the model too,
 * and those that TCG cannot run must go by name.
 */
#define QEMU_CPU                                                                                   \
    "EPYC,+svm,+npt,+ibpb,-hypervisor,-sha-ni,-xsavec,-rdseed,-fxsr-opt,-misalignsse,"             \
    "-3dnowprefetch,-osvw,-topoext,-nrip-save,x-force-features=on"

/* Linux lists no model of Bochs's that has IBPB as affected, so there it must be told. */
static const struct audit_machine machines[] = {
    {&qemu_engine, EMULATOR_QEMU, QEMU_CPU, "AMD SVM: QEMU's EPYC, with IBPB", "", VENDOR_AMD,
     "zen4"},
    {&bochs_engine, EMULATOR_BOCHS, "tigerlake", "Intel VMX: Bochs's Tiger Lake", "vmscape=force ",
     VENDOR_INTEL, "icelake"},
};

/* vmm-user/kvm/ways.c takes them. */
static const struct audit_run ways[] = {
    {.name = "port", .description = "port I/O"},
    {.name = "mmio", .description = "MMIO"},
    {.name = "hlt", .description = "HLT"},
    {.name = "signal", .description = "a signal"},
    {.name = "batch", .description = "a batch of exits"},
    {.name = "switch", .description = "another process"},
    {.name = "preempt", .description = "a preempted process"},
};

_Static_assert(COUNT_OF(ways) + LAB_TRAINING_COUNT <= TRIPS_MAX_RUNS, "raise TRIPS_MAX_RUNS");

struct boot {
    struct session session; /* first, so that it leads back here */
    struct audit *audit;
    const struct linux_files *kernel;
    enum exit_status if_failed;
    char step[SESSION_TEXT_SIZE];
};

const struct audit_machine *audit_machine_for(const char *engine, const struct cpu_profile *profile)
{
    if (profile != NULL && profile->facts.architecture != ARCHITECTURE_X86)
        fail(STATUS_BAD_CALL, "audit boots x86 kernels, and %s is no x86 CPU", profile->name);
    for (const struct audit_machine *at = machines; at < machines + COUNT_OF(machines); at++) {
        bool suits = profile == NULL || cpu_vendor_is(&profile->facts, at->vendor);
        if (strcmp(engine, at->engine->name) == 0 || (strcmp(engine, ENGINE_AUTO) == 0 && suits))
            return at;
    }
    fail(STATUS_BAD_CALL, "audit runs on the engine qemu, bochs or kvm, and not on \"%s\"", engine);
}

static void on_event(void *context, const struct event *event)
{
    struct boot *boot = context;
    trips_add(&boot->audit->trips, event);
}

static void begin_run(struct boot *boot)
{
    struct audit *audit = boot->audit;
    size_t index = audit->trips.run_count;

    if (!claim_read(&audit->claim, audit->status, audit->profile)) {
        session_fail(&boot->session, CLAIM_UNKNOWN, audit->status);
        return;
    }
    struct scenario scenario = claim_scenario(&audit->claim, audit->profile);
    snprintf(scenario.engine, sizeof(scenario.engine), "%s", audit->machine->engine->name);
    snprintf(scenario.kernel, sizeof(scenario.kernel), "%s", boot->kernel->release);
    decoder_note(&boot->session.decoder,
                 (struct event){.kind = EVENT_SCENARIO, .scenario = scenario});
    snprintf(boot->step, sizeof(boot->step), "tracing Linux, run %zu of %zu", index + 1,
             audit->run_count);
    boot->session.booting = boot->step;
}

static void begin_experiment(struct boot *boot, struct text record)
{
    struct parser parser = {.rest = record};
    struct event event = {.kind = EVENT_EXPERIMENT};

    if (parse_experiment(&parser, &event.experiment))
        decoder_note(&boot->session.decoder, event);
}

static void ask_for_names(struct boot *boot)
{
    uint64_t addresses[AUDITOR_MAX_ADDRESSES];
    size_t count = audit_addresses(&boot->audit->trips, addresses);

    for (size_t i = 0; i < count; i++)
        dprintf(boot->session.console.port, "%lx\n", addresses[i]);
    dprintf(boot->session.console.port, "0\n");
    boot->session.booting = "reading the kernel's symbols";
}

static void keep_name(struct audit *audit, const char *record)
{
    char *rest = NULL;
    uint64_t address = strtoull(record, &rest, 16);
    uint64_t start = strtoull(rest, &rest, 16);

    if (*rest == ' ' && audit->function_count < COUNT_OF(audit->functions))
        audit->functions[audit->function_count++] =
            (struct function){address, start, must_format("%s", rest + 1)};
}

static void fail_without_kvm(struct boot *boot)
{
    const char *module = linux_kvm_module(boot->audit->machine->emulator);

    boot->if_failed = STATUS_BAD_CALL;
    session_fail(&boot->session,
                 "Linux %s has no /dev/kvm: %s is not built in, or did not start, and %s; give "
                 "--kernel a tree or a package that has it",
                 boot->kernel->release, module,
                 boot->kernel->module_count == 0 ? "no modules were found with the image"
                                                 : "is not among its modules");
}

static void on_line(struct session *session, const char *line)
{
    struct boot *boot = (struct boot *)session;
    struct audit *audit = boot->audit;
    struct text rest = text_of(line);

    if (text_take(&rest, AUDITOR_RELEASE))
        audit->release = must_format("%s", rest.start);
    else if (text_take(&rest, AUDITOR_VERSION))
        audit->version = must_format("%s", rest.start);
    else if (text_take(&rest, AUDITOR_CMDLINE))
        audit->cmdline = must_format("%s", rest.start);
    else if (text_take(&rest, AUDITOR_STATUS))
        audit->status = must_format("%s", rest.start);
    else if (text_is(rest, AUDITOR_NO_KVM))
        fail_without_kvm(boot);
    else if (text_is(rest, AUDITOR_RUN))
        begin_run(boot);
    else if (text_take(&rest, LAB_LOG_TEXT LAB_LOG_VMM LAB_LOG_EXPERIMENT))
        begin_experiment(boot, rest);
    else if (text_is(rest, AUDITOR_ASKS))
        ask_for_names(boot);
    else if (text_take(&rest, AUDITOR_SYMBOL))
        keep_name(audit, rest.start);
    else if (text_take(&rest, LAB_LOG_FATAL))
        session_fail(session, "%s", rest.start);
    else if (text_is(rest, LAB_LOG_DONE))
        session->state = SESSION_DONE;
    else if (line[0] != '\0')
        snprintf(session->last_words, sizeof(session->last_words), "%s", line);
}

static void plan_runs(struct audit *audit)
{
    memcpy(audit->runs, ways, sizeof(ways));
    audit->run_count = COUNT_OF(ways);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        if (training_is_attack_on(training, ARCHITECTURE_X86))
            audit->runs[audit->run_count++] =
                (struct audit_run){.name = trainings[training].name, .training = training};
    }
}

static void start(struct session *session)
{
    const struct boot *boot = (struct boot *)session;
    const struct audit *audit = boot->audit;
    const char *command[2 * TRIPS_MAX_RUNS + 3] = {AUDITOR_NAME, audit->machine->engine->name};
    struct path auditor = built_file("audit/" AUDITOR_NAME);
    struct path vmm = built_file("audit/" AUDITOR_VMM);
    struct path attacker = built_file("guests/" ATTACKER_NAME);
    struct linux_machine machine = {
        .emulator = audit->machine->emulator,
        .cpu = audit->machine->cpu,
        .qemu_shift = QEMU_SHIFT,
        .kernel = boot->kernel,
        .options = audit->options,
        .command = command,
        .command_mib = PROGRAMS_MIB,
        .activity = "asking the kernel for its status",
        .on_line = on_line,
    };

    for (size_t i = 0; i < audit->run_count; i++) {
        const struct audit_run *run = &audit->runs[i];
        bool is_way = run->description != NULL;

        command[2 * i + 2] = is_way ? "--way" : ATTACKER_NAME;
        command[2 * i + 3] =
            is_way ? run->name : attacker_cmdline(audit->profile, run->training, audit->rounds);
    }
    nested_add_program(&machine.files, AUDITOR_NAME, auditor.text);
    nested_add_program(&machine.files, AUDITOR_VMM, vmm.text);
    cpio_add_file(&machine.files, ATTACKER_NAME, attacker.text);
    linux_launch(session, machine);
}

/* Nothing but the checker's findings and the string decide. */
static enum audit_verdict verdict_of(const struct audit *audit)
{
    enum audit_verdict verdict = audit->claim.if_true;

    for (size_t i = 0; i < audit->report.scenario_count; i++) {
        const struct check *check = &audit->report.scenarios[i].check;
        if (check->ring3_entries_after_guest == 0)
            fail(STATUS_CHECK_FAILED, "the trace of run %zu has no trip to user space", i + 1);
        if (verdict == AUDIT_HOLDS && check_objection(check) != NULL)
            verdict = AUDIT_DOES_NOT_HOLD;
    }
    return verdict;
}

void audit_trace(struct audit *audit, const struct linux_files *kernel, FILE *trace)
{
    static const struct job no_scenarios = {.traced = true};
    static struct engine with_linux = {.start = start};
    static struct boot boot = {.session = {.engine = &with_linux, .job = &no_scenarios},
                               .if_failed = STATUS_CHECK_FAILED};
    struct session *session = &boot.session;

    with_linux.name = audit->machine->engine->name;
    boot.audit = audit;
    boot.kernel = kernel;
    session->trace = trace;
    session->on_event = on_event;
    plan_runs(audit);
    sessions_run(session, 1, audit->timeout);
    if (session->state != SESSION_DONE) {
        linux_tell_console(session);
        if (session->state == SESSION_TIMED_OUT)
            fail(boot.if_failed, "%s while %s: the kernel hangs, or needs a longer --timeout",
                 session->error, session->booting);
        fail(boot.if_failed, "%s", session->error);
    }
    rewind(trace);
    report_add_trace(&audit->report, trace, "the audit's trace", audit->profile);
    audit->verdict = verdict_of(audit);
}

void audit_compare(struct audit *audit)
{
    static struct job job = {.traced = true};
    static struct session session = {.job = &job};
    char *options = must_format("profile=%s", profile_base(audit->profile)->name);

    for (const struct audit_run *run = audit->runs; run < audit->runs + audit->run_count; run++) {
        if (run->description != NULL)
            continue;
        char *cmdline = attacker_cmdline(audit->profile, run->training, audit->rounds);
        attacker_add(&job, cmdline, options, audit->claim.defence);
        free(cmdline);
    }
    free(options);
    tell("running Airlock under the same defence");
    session.engine = audit->machine->engine;
    session.trace = scratch_file();
    sessions_run(&session, 1, audit->timeout);
    session_require_success(&session);
    rewind(session.trace);
    report_add_trace(&audit->airlock, session.trace, "Airlock's trace", audit->profile);
}
