#include "lab/engine/engine.h"

#include "lab/system/fail.h"

#include <string.h>

const struct engine *const engines[] = {&bochs_engine, NULL};

static const struct engine *first_that_works(void)
{
    for (const struct engine *const *engine = engines; *engine != NULL; engine++) {
        const char *problem = (*engine)->problem();
        if (problem == NULL) {
            tell("engine %s: %s", (*engine)->name, (*engine)->summary);
            return *engine;
        }
        tell("engine %s cannot run here: %s", (*engine)->name, problem);
    }
    fail(STATUS_BAD_CALL, "no engine can run here; `airlock doctor` shows what is missing");
}

const struct engine *engine_choose(const char *name)
{
    if (strcmp(name, "auto") == 0)
        return first_that_works();

    for (const struct engine *const *engine = engines; *engine != NULL; engine++) {
        if (strcmp((*engine)->name, name) != 0)
            continue;
        const char *problem = (*engine)->problem();
        if (problem != NULL)
            fail(STATUS_BAD_CALL, "engine %s cannot run here: %s", name, problem);
        return *engine;
    }
    fail(STATUS_BAD_CALL, "there is no engine %s; `airlock doctor` lists them", name);
}
