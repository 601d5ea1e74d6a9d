/* The one QEMU command line that boots Airlock, under TCG or KVM. */
#ifndef LAB_ENGINE_QEMU_COMMAND_H
#define LAB_ENGINE_QEMU_COMMAND_H

#include "lab/engine/job.h"

#define QEMU_PROGRAM       "qemu-system-x86_64"
#define QEMU_CONSOLE_NAME  "console"
#define QEMU_MAX_ARGUMENTS 48

enum accelerator {
    ACCELERATOR_TCG,
    ACCELERATOR_KVM,
};

struct qemu_command {
    size_t count;
    const char *arguments[QEMU_MAX_ARGUMENTS]; /* ends with NULL */
    char memory[24];
    char cpus[56];
};

/* NULL, or what is missing and how to get it. */
const char *qemu_problem(void);

/*
 * Writes the firmware and the disk into `folder`. The command runs there, and names no other path:
 * the guest's serial line is the terminal QEMU_CONSOLE_NAME, which the caller links into the
 * folder, and the hypervisor's log comes on standard output.
 */
void qemu_prepare(struct qemu_command *command, enum accelerator accelerator, const char *folder,
                  const struct job *job);

/* `more` ends with NULL. */
void qemu_append(struct qemu_command *command, const char *const *more);

struct session;

/* Runs the command on this machine, with `input` (or -1) as its standard input. */
void qemu_launch(struct session *session, const struct qemu_command *command, int input,
                 void (*on_line)(struct session *session, const char *line));

/* For a line that is no part of a trace: the hypervisor's log, or QEMU's own complaint. */
void qemu_plain_line(struct session *session, const char *line);

#endif
