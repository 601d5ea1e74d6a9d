#include "lab/engine/engine.h"

#include "lab/system/fail.h"

#include <string.h>

const struct engine *const engines[] = {
    &kvm_engine,        &qemu_engine,     &bochs_engine, &nested_svm_engine,
    &nested_vmx_engine, &qemu_arm_engine, NULL,
};

const char *engine_problem(const struct engine *engine)
{
    const char *problem = engine->problem();
    return problem == NULL && engine->trial != NULL ? engine->trial() : problem;
}

bool engine_works(const struct engine *engine)
{
    const char *problem = engine_problem(engine);

    if (problem == NULL)
        tell("using %s, which %s", engine->name, engine->summary);
    else
        tell("not using %s: %s", engine->name, problem);
    return problem == NULL;
}

static const struct engine *first_that_works(bool must_trace)
{
    for (const struct engine *const *engine = engines; *engine != NULL; engine++) {
        if (!(*engine)->by_name_only && ((*engine)->traces || !must_trace) && engine_works(*engine))
            return *engine;
    }
    fail(STATUS_BAD_CALL, "no engine can run here; `airlock doctor` shows what is missing");
}

/* An engine that is asked for by name gets no trial: the run itself will show. */
const struct engine *engine_choose(const char *name, bool must_trace)
{
    if (strcmp(name, ENGINE_AUTO) == 0)
        return first_that_works(must_trace);

    for (const struct engine *const *engine = engines; *engine != NULL; engine++) {
        if (strcmp((*engine)->name, name) != 0)
            continue;
        if (must_trace && !(*engine)->traces)
            fail(STATUS_BAD_CALL, "the %s engine cannot trace: use bochs or qemu", name);
        const char *problem = (*engine)->problem();
        if (problem != NULL)
            fail(STATUS_BAD_CALL, "the %s engine cannot run here: %s", name, problem);
        return *engine;
    }
    fail(STATUS_BAD_CALL, "there is no engine \"%s\"; `airlock doctor` lists them", name);
}

enum architecture engine_architecture(const char *name)
{
    return strcmp(name, qemu_arm_engine.name) == 0 ? ARCHITECTURE_ARM64 : ARCHITECTURE_X86;
}

const struct engine *engine_choose_for(enum architecture architecture, const char *name,
                                       bool must_trace)
{
    if (architecture == ARCHITECTURE_ARM64 && strcmp(name, ENGINE_AUTO) == 0) {
        const struct engine *only = engine_choose(qemu_arm_engine.name, must_trace);
        engine_works(only);
        return only;
    }
    const struct engine *engine = engine_choose(name, must_trace);
    if (engine->architecture != architecture)
        fail(STATUS_BAD_CALL, "the %s engine runs %s code, and this run is for %s", name,
             architecture_names[engine->architecture], architecture_names[architecture]);
    return engine;
}
