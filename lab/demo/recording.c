#include "lab/demo/recording.h"

#include "lab/engine/attacker.h"
#include "lab/system/fail.h"
#include "lib/policy/cpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum vendor vendor_of(const struct cpu_profile *profile)
{
    return cpu_vendor_is(&profile->facts, VENDOR_AMD) ? AMD : INTEL;
}

enum architecture architecture_asked(const struct arguments *arguments)
{
    return arguments->profile != NULL ? arguments->profile->facts.architecture
                                      : engine_architecture(arguments->engine);
}

const struct cpu_profile *profile_asked(size_t row, const struct arguments *arguments)
{
    const struct cpu_profile *profile =
        arguments->profile != NULL ? arguments->profile : &cpu_profiles[row];
    bool suits = profile_base(profile) == &cpu_profiles[row] &&
                 profile->facts.architecture == architecture_asked(arguments);

    return suits ? profile : NULL;
}

void recording_add(struct recording *recording, const struct cpu_profile *profile, size_t training,
                   enum defence defence, const struct arguments *arguments)
{
    struct job *job = &recording->jobs[vendor_of(profile)];
    char *options = must_format("%s profile=%s", arguments->options, profile_base(profile)->name);
    char *cmdline = attacker_cmdline(profile, training, arguments->rounds);

    job->traced = true;
    job->architecture = profile->facts.architecture;
    attacker_add(job, cmdline, options, defence);
    free(cmdline);
    free(options);
}

/* Each vendor's rows come from its own extension, if the emulator for it is there. */
static const struct engine *tracer_for(enum vendor vendor)
{
    const struct engine *own = vendor == AMD ? &qemu_engine : &bochs_engine;
    return engine_works(own) ? own : engine_choose(ENGINE_AUTO, true);
}

void recording_join(const struct recording *recording, FILE *to, const char *name)
{
    FILE *parts[VENDOR_COUNT + 1];

    memcpy(parts, recording->traces, sizeof(recording->traces));
    parts[recording->count] = recording->appendix;
    if (!trace_join(to, parts, recording->count + (recording->appendix != NULL)))
        fail(STATUS_BAD_CALL, "cannot write %s: %s", name, strerror(errno));
}

void recording_run(struct recording *recording, const struct engine *engine,
                   const struct arguments *arguments)
{
    const char *path = arguments->given[FLAG_TRACE];

    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        struct session *session = &recording->sessions[recording->count];

        if (recording->jobs[vendor].scenario_count == 0)
            continue;
        session->job = &recording->jobs[vendor];
        session->engine = engine != NULL ? engine : tracer_for(vendor);
        session->trace = recording->traces[recording->count++] = scratch_file();
    }
    FILE *saved = path != NULL ? output_open(path, "trace") : NULL;

    sessions_run(recording->sessions, recording->count, arguments->timeout);
    for (size_t i = 0; i < recording->count; i++)
        session_require_success(&recording->sessions[i]);
    if (saved != NULL) {
        recording_join(recording, saved, path);
        output_commit(saved);
    }
    for (size_t i = 0; i < recording->count; i++)
        rewind(recording->traces[i]);
}

const struct engine *engine_in_step(const struct arguments *arguments, const char *what)
{
    if (strcmp(arguments->engine, ENGINE_AUTO) != 0 &&
        strcmp(arguments->engine, bochs_engine.name) != 0)
        fail(STATUS_BAD_CALL,
             "%s needs the bochs engine, the only one that runs two CPUs in step and has MWAIT",
             what);
    return engine_choose(bochs_engine.name, true);
}
