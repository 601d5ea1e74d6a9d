/* Traced runs of the attacker: one job for each vendor's emulator, run side by side. */
#ifndef LAB_DEMO_RECORDING_H
#define LAB_DEMO_RECORDING_H

#include "lab/arguments/arguments.h"
#include "lab/engine/session.h"

/* The second is for AMD's profiles, and the first for the others. */
enum vendor {
    INTEL,
    AMD,
    VENDOR_COUNT
};

/* All zeros is the start. It is too large for a stack. */
struct recording {
    struct job jobs[VENDOR_COUNT];

    /* One of each for every job that has scenarios. */
    size_t count;
    struct session sessions[VENDOR_COUNT];
    FILE *traces[VENDOR_COUNT];

    FILE *appendix; /* a trace that is to follow those, or NULL */
};

enum vendor vendor_of(const struct cpu_profile *profile);
enum architecture architecture_asked(const struct arguments *arguments);

/* What to model for this row of the table: the row, a profile file based on it, or NULL. */
const struct cpu_profile *profile_asked(size_t row, const struct arguments *arguments);

/* Adds one run, which has the exit path of that profile's CPU. */
void recording_add(struct recording *recording, const struct cpu_profile *profile, size_t training,
                   enum defence defence, const struct arguments *arguments);

/*
 * `engine` is NULL to choose for each vendor. A boot that fails ends the program. The traces are
 * left rewound, and are saved if --trace asks for it.
 */
void recording_run(struct recording *recording, const struct engine *engine,
                   const struct arguments *arguments);

/* Writes the traces and the appendix as one. */
void recording_join(const struct recording *recording, FILE *to, const char *name);

/* For a demo with two CPUs, which `what` names. Any other --engine ends the program. */
const struct engine *engine_in_step(const struct arguments *arguments, const char *what);

#endif
