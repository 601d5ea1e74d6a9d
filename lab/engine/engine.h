/* An engine is a machine that can boot Airlock. */
#ifndef LAB_ENGINE_ENGINE_H
#define LAB_ENGINE_ENGINE_H

#include "lib/policy/policy.h"

#define ENGINE_AUTO "auto"

struct session;

struct engine {
    const char *name;
    const char *summary;
    enum architecture architecture;
    bool traces;
    bool real_cpu;
    bool by_name_only; /* `auto` never picks it */

    /* Each returns NULL if the engine can run here, else why not and how to mend that. */
    const char *(*problem)(void);
    const char *(*trial)(void); /* takes seconds, and at most once; NULL if none is needed */

    /* Starts the emulator on session->job, and tells the session what to listen to. */
    void (*start)(struct session *session);
};

extern const struct engine kvm_engine, qemu_engine, bochs_engine;
extern const struct engine nested_svm_engine, nested_vmx_engine, qemu_arm_engine;

/* In the order in which `auto` tries them; ends with NULL. */
extern const struct engine *const engines[];

/* The problem, or else the outcome of the trial. */
const char *engine_problem(const struct engine *engine);

/* The same, told on standard error. */
bool engine_works(const struct engine *engine);

/* Takes a name or ENGINE_AUTO, and says on standard error what that chose and why. */
const struct engine *engine_choose(const char *name, bool must_trace);

/* The architecture that --engine asks for; for ENGINE_AUTO, x86. */
enum architecture engine_architecture(const char *name);

/* The same as engine_choose, for programs of any architecture. */
const struct engine *engine_choose_for(enum architecture architecture, const char *name,
                                       bool must_trace);

#endif
