#include "lab/commands/commands.h"
#include "lab/debug/debugger.h"
#include "lab/engine/platform.h"
#include "lab/engine/session.h"
#include "lab/system/fail.h"

#include <string.h>

/* As the loader does: beside the configuration file, with either kind of slash. */
static const char *beside(const char *config_path, const char *name)
{
    const char *slash = strrchr(config_path, '/');
    int folder_length = slash == NULL || name[0] == '/' ? 0 : (int)(slash + 1 - config_path);

    if (name[0] == '\0')
        return NULL;
    char *path = must_format("%.*s%s", folder_length, config_path, name);
    for (char *c = path + folder_length; *c != '\0'; c++) {
        if (*c == '\\')
            *c = '/';
    }
    return path;
}

/* The parser calls any file airlock.cfg, as the loader would. */
static const char *without_file_name(const char *error)
{
    static const char name[] = "airlock.cfg, ";
    return strncmp(error, name, strlen(name)) == 0 ? error + strlen(name) : error;
}

static void add_configured(struct job *job, const struct arguments *arguments)
{
    static struct config config;
    const char *const *given = arguments->given;
    const char *path = given[FLAG_CONFIG];

    if (arguments->operand || given[FLAG_VMM] || given[FLAG_INITRD] || given[FLAG_CMDLINE] ||
        given[FLAG_MEM] || given[FLAG_DISK] || given[FLAG_CONTROL])
        fail(STATUS_BAD_CALL,
             "--config names the guests itself, so it cannot be combined with GUEST, "
             "--vmm, --initrd, --disk, --cmdline, --control or --mem");
    struct bytes text = read_file(path, CONFIG_MAX_SIZE);
    if (!config_parse(&config, (struct config_source){text.data, text.size},
                      (struct config_source){NULL, 0}))
        fail(STATUS_BAD_CALL, "%s: %s", path, without_file_name(config.error));

    for (size_t i = 0; i < config.count; i++) {
        const struct config_scenario *scenario = &config.scenarios[i];
        bool log = strcmp(scenario->initrd, CONFIG_LOG_FILE) == 0;
        bool own_vmm = strcmp(scenario->vmm, CONFIG_DEFAULT_VMM) == 0 &&
                       !first_readable((const char *[]){beside(path, scenario->vmm), NULL});
        job_add(job, &(struct request){
                         .guest = beside(path, scenario->guest),
                         .vmm = own_vmm ? NULL : beside(path, scenario->vmm),
                         .initrd = log ? NULL : beside(path, scenario->initrd),
                         .initrd_is_log = log,
                         .disk = beside(path, scenario->disk),
                         .cmdline = scenario->cmdline,
                         .options = must_format("%s %s", scenario->options, arguments->options),
                         .ram_mib = scenario->ram_mib,
                         .joins = scenario->joins,
                         .cpu = scenario->cpu,
                         .cpus = scenario->cpus,
                         .limit_ms = scenario->limit_ms,
                         .control = scenario->control,
                         .file = path,
                         .option_lines = scenario->option_lines,
                     });
    }
}

static void add_single(struct job *job, const struct arguments *arguments)
{
    struct path samples = platform_file(engine_architecture(arguments->engine), "guests");

    if (arguments->operand == NULL)
        fail(STATUS_BAD_CALL, "run needs a guest, such as the sample `hello`");
    job_add(job, &(struct request){
                     .guest = guest_file(arguments->operand, samples.text),
                     .vmm = arguments->given[FLAG_VMM],
                     .initrd = arguments->given[FLAG_INITRD],
                     .disk = arguments->given[FLAG_DISK],
                     .cmdline = arguments->given[FLAG_CMDLINE],
                     .options = arguments->options,
                     .ram_mib = arguments->ram_mib,
                     .cpus = arguments->cpus,
                     .control = arguments->given[FLAG_CONTROL] != NULL,
                 });
}

/* A guest that sleeps for ever could only time out, so that is reported without the wait. */
static int status_of(const struct stop *stop)
{
    switch (stop->how) {
    case VMM_STOP_EXITED:
        return stop->status;
    case VMM_STOP_REFUSED:
        return STATUS_BAD_CALL;
    case VMM_STOP_HALTED:
        return STATUS_TIMED_OUT;
    default:
        return STATUS_FAULT;
    }
}

static int outcome(const struct session *session)
{
    if (session->state != SESSION_DONE)
        fail(session->state == SESSION_TIMED_OUT ? STATUS_TIMED_OUT : STATUS_FAULT, "%s",
             session->error);
    for (size_t i = 0; i < session->stopped; i++) {
        if (status_of(&session->stops[i]) != STATUS_OK)
            return status_of(&session->stops[i]);
    }
    return STATUS_OK;
}

static int run(const struct arguments *arguments)
{
    static struct job job;
    static struct session session = {.job = &job, .interactive = true};

    job.traced = arguments->given[FLAG_TRACE] != NULL;
    job.cpu_count = arguments->cpus;
    if (arguments->given[FLAG_CONFIG] != NULL)
        add_configured(&job, arguments);
    else
        add_single(&job, arguments);
    if (arguments->given[FLAG_GDB] != NULL)
        debugger_open(&session, arguments);
    else
        session.engine = engine_choose_for(job.architecture, arguments->engine, job.traced);
    if (job.traced)
        session.trace = output_open(arguments->given[FLAG_TRACE], "trace");

    sessions_run(&session, 1, arguments->timeout);

    /* The trace of a guest that hung is worth having; replay will report it as cut off. */
    if (job.traced && session.started > 0)
        output_commit(session.trace);
    int status = outcome(&session);
    debugger_close(status);
    return status;
}

const struct command run_command = {
    .name = "run",
    .usage = "GUEST [OPTIONS]",
    .summary = "Boot a Multiboot, Linux or PVH guest, on standard input and output",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_CMDLINE) | BIT(FLAG_CONFIG) | BIT(FLAG_CONTROL) |
             BIT(FLAG_CPUS) | BIT(FLAG_ENGINE) | BIT(FLAG_INITRD) | BIT(FLAG_MEM) |
             BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE) | BIT(FLAG_VMM) | BIT(FLAG_GDB) | BIT(FLAG_DISK),
    .takes_operand = true,
    .run = run,
};
