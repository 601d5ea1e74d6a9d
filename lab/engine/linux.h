/* A machine in an emulator that boots Linux, loads KVM and runs one command. */
#ifndef LAB_ENGINE_LINUX_H
#define LAB_ENGINE_LINUX_H

#include "lab/engine/linux_files.h"
#include "lab/engine/session.h"

enum emulator {
    EMULATOR_QEMU,  /* gives KVM AMD's SVM */
    EMULATOR_BOCHS, /* and Intel's VMX */
};

/* For a Linux that only has to offer KVM. */
#define LINUX_PLAIN_OPTIONS "quiet mitigations=off"

struct linux_machine {
    enum emulator emulator;
    const char *cpu; /* a model of that emulator */

    /*
     * Unless this is 0, QEMU's clock and TSC count instructions: 2 to this power ticks, and
     * nanoseconds, for each. Bochs's always do, with one tick.
     */
    unsigned qemu_shift;

    const struct linux_files *kernel;
    const char *options; /* on its command line, after those that the emulator needs */

    const char *const *command; /* ends with NULL; runs in the root folder, with no search path */
    struct cpio files;          /* the program and all that it needs */
    uint64_t command_mib;       /* the memory that it needs */
    const char *activity;       /* shown as progress once it runs */

    /* Gets the command's output, and has to end the session before the command ends. */
    void (*on_line)(struct session *session, const char *line);
};

/* NULL, or what is missing and how to get it. */
const char *linux_problem(enum emulator emulator);

/* The kernel that `make nested` unpacks. */
bool linux_has_debian(void);
const struct linux_files *linux_debian(void);

const char *linux_kvm_module(enum emulator emulator);

/*
 * The session's console is joined to the pipes that linux_inside/inside.h names. If its job is
 * traced, the command switches the trace, and the session's decoder gets the instructions.
 */
void linux_launch(struct session *session, struct linux_machine machine);

/* Shows the last of the kernel's messages, on standard error. */
void linux_tell_console(const struct session *session);

#endif
