/* The one QEMU command line that boots Airlock, under TCG or KVM. */
#ifndef LAB_ENGINE_QEMU_COMMAND_H
#define LAB_ENGINE_QEMU_COMMAND_H

#include "lab/engine/job.h"

#define QEMU_PROGRAM       "qemu-system-x86_64"
#define QEMU_CONSOLE_NAME  "console"
#define QEMU_MAX_ARGUMENTS 64

/* The firmware, the disk and the serial line, on any architecture. */
/* clang-format off */
#define QEMU_COMMON_ARGUMENTS \
    "-nodefaults", "-no-user-config", "-no-reboot", \
    "-display", "none", \
    "-bios", OVMF_NAME, \
    "-drive", ("file=" DISK_NAME ",format=raw,if=virtio,readonly=on"), \
    "-chardev", ("pipe,id=console,path=" QEMU_CONSOLE_NAME), \
    "-serial", "chardev:console"
/* clang-format on */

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

struct qemu_target {
    const struct qemu_dialect *dialect;
    const char *answers[2]; /* monitor commands that tell the hypervisor its trace is off, or on */
};

/* The same under TCG, with a monitor through which the trace is switched. */
void qemu_emulate(struct session *session, struct qemu_command *command,
                  const struct qemu_target *target);
void qemu_emulate_x86(struct session *session, struct qemu_command *command,
                      const struct qemu_dialect *dialect);

/* For a line that is no part of a trace: the hypervisor's log, or QEMU's own complaint. */
void qemu_plain_line(struct session *session, const char *line);

#endif
