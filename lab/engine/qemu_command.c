#include "lab/engine/qemu_command.h"

#include "lab/engine/disk.h"
#include "lab/engine/hv_log.h"
#include "lab/engine/ovmf.h"
#include "lab/system/process.h"

#include <string.h>

/* The chipset puts no more than 2 GiB below 4 GiB, and guest RAM must be in one piece. */
#define LOW_MEMORY_MIB 2048

const char *qemu_problem(void)
{
    if (!program_exists(QEMU_PROGRAM))
        return "QEMU is missing: install the package qemu-system-x86";
    return disk_problem() != NULL ? disk_problem() : ovmf_problem(OVMF_LARGE_SIZE);
}

void qemu_append(struct qemu_command *command, const char *const *more)
{
    for (; *more != NULL && command->count + 1 < QEMU_MAX_ARGUMENTS; more++)
        command->arguments[command->count++] = *more;
    command->arguments[command->count] = NULL;
}

void qemu_prepare(struct qemu_command *command, enum accelerator accelerator, const char *folder,
                  const struct job *job)
{
    bool kvm = accelerator == ACCELERATOR_KVM;
    uint64_t memory = job_machine_mib(job);

    ovmf_copy(folder, OVMF_LARGE_SIZE);
    disk_build(folder, job);
    snprintf(command->memory, sizeof(command->memory), "%luM",
             memory > LOW_MEMORY_MIB ? memory + LOW_MEMORY_MIB : memory);
    snprintf(command->cpus, sizeof(command->cpus), "%lu,threads=%lu", job->cpu_count,
             job_threads_per_core(job));

    /* clang-format off */
    const char *const arguments[] = {
        QEMU_PROGRAM, QEMU_COMMON_ARGUMENTS,
        /* One thread for all CPUs keeps their trace in one order. */
        "-accel", kvm ? "kvm" : job->traced ? "tcg,thread=single" : "tcg",
        "-smp", command->cpus,
        "-cpu", kvm ? "host" : "max",
        "-machine", "q35,smm=off",
        "-m", command->memory,
        "-debugcon", "file:/dev/stdout",
        NULL,
    };
    /* clang-format on */
    command->count = 0;
    qemu_append(command, arguments);
}

void qemu_launch(struct session *session, const struct qemu_command *command, int input,
                 void (*on_line)(struct session *session, const char *line))
{
    make_link(console_open(&session->console), session->folder.text, QEMU_CONSOLE_NAME);
    session_launch(session, command->arguments, input, on_line);
}

/* After such an error QEMU does not exit: it pauses the machine and waits for ever. */
void qemu_plain_line(struct session *session, const char *line)
{
    if (hv_log_owns(line))
        hv_log_line(session, line);
    else if (strstr(line, "KVM internal error") || strstr(line, "KVM: entry failed") ||
             strstr(line, "kvm run failed"))
        session_fail(session, "QEMU reports \"%s\"", line);
    else if (line[0] != '\0')
        snprintf(session->last_words, sizeof(session->last_words), "%s", line);
}
