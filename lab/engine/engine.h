/* An engine is a machine that can boot Airlock. */
#ifndef LAB_ENGINE_ENGINE_H
#define LAB_ENGINE_ENGINE_H

#include "lib/base.h"

struct session;

struct engine {
    const char *name;
    const char *summary;

    /* NULL if it can run here, else why not and how to mend that. */
    const char *(*problem)(void);

    /* Starts the emulator on session->job, and tells the session what to listen to. */
    void (*start)(struct session *session);
};

extern const struct engine bochs_engine;

/* In the order in which `auto` tries them; ends with NULL. */
extern const struct engine *const engines[];

/* Takes a name or "auto", and says on standard error what `auto` chose and why. */
const struct engine *engine_choose(const char *name);

#endif
