/* A machine in an emulator that boots Debian's kernel, loads KVM and runs one command. */
#ifndef LAB_ENGINE_LINUX_H
#define LAB_ENGINE_LINUX_H

#include "lab/engine/cpio.h"
#include "lab/engine/session.h"

enum emulator {
    EMULATOR_QEMU,  /* gives KVM AMD's SVM */
    EMULATOR_BOCHS, /* and Intel's VMX */
};

/* QEMU's TSC advances by this for each instruction, if the machine counts them. */
#define LINUX_QEMU_TICKS 128

struct linux_machine {
    enum emulator emulator;
    const char *cpu;          /* a model of that emulator */
    bool counts_instructions; /* Bochs always does, with one tick for each */

    const char *const *command; /* ends with NULL; runs in the root folder, with no search path */
    struct cpio files;          /* the program and all that it needs */
    uint64_t command_mib;       /* the memory that it needs */
    const char *activity;       /* shown as progress once it runs */

    /* Gets the command's output, and has to end the session before the command ends. */
    void (*on_line)(struct session *session, const char *line);
};

/* NULL, or what is missing and how to get it. */
const char *linux_problem(enum emulator emulator);

/* The session's console is joined to the pipes that linux_inside/inside.h names. */
void linux_launch(struct session *session, struct linux_machine machine);

#endif
