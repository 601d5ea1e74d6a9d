/*
 * Usage: in_linux ARGUMENT...
 *
 * Runs `airlock ARGUMENT...` inside the emulated Linux of an audit, where there is a KVM that
 * belongs to the test. Prints what it printed, and ends with its status. Like the lab, this finds
 * its files beside itself.
 */
#include "lab/audit/audit.h"
#include "lab/engine/nested_files.h"
#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

#define LAB_MIB         128
#define TIMEOUT_SECONDS 600
#define ENDED           "the program inside Linux ended early (status "

static const char *const *command;

static void on_line(struct session *session, const char *line)
{
    (void)session;
    puts(line);
}

static void start(struct session *session)
{
    static const char *const programs[] = {"airlock", "audit/vmm"};
    const struct audit_machine *audited = audit_machine_for(ENGINE_AUTO, NULL);
    struct path attacker = built_file("guests/attacker.elf");
    struct linux_machine machine = {
        .emulator = audited->emulator,
        .cpu = audited->cpu,
        .qemu_shift = 1,
        .kernel = linux_debian(),
        .options = "quiet",
        .command = command,
        .command_mib = LAB_MIB,
        .activity = "running the lab inside Linux",
        .on_line = on_line,
    };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct path program = built_file(programs[i]);
        nested_add_program(&machine.files, programs[i], program.text);
    }
    cpio_add_file(&machine.files, "guests/attacker.elf", attacker.text);
    cpio_add(&machine.files, "tmp/empty", "", 0);
    linux_launch(session, machine);
}

int main(int argc, char **argv)
{
    static const struct engine engine = {.name = "qemu", .start = start};
    static const struct job no_scenarios;
    static struct session session = {.engine = &engine, .job = &no_scenarios};
    const char **words = must_zeros((size_t)argc + 1, sizeof(*words));

    for (int i = 0; i < argc; i++)
        words[i] = i == 0 ? "airlock" : argv[i];
    command = words;
    sessions_run(&session, 1, TIMEOUT_SECONDS);
    if (strncmp(session.error, ENDED, strlen(ENDED)) != 0)
        fail(STATUS_FAULT, "%s", session.error);
    return (int)strtol(session.error + strlen(ENDED), NULL, 10);
}
