/* The bochs engine: Intel VMX, emulated. */
#include "lab/engine/bochs_command.h"
#include "lab/engine/bochs_output.h"
#include "lab/engine/disk.h"
#include "lab/engine/ovmf.h"
#include "lab/system/fail.h"
#include "lab/system/process.h"
#include "lib/elf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STOPS_AHEAD  1000
#define STOP_MESSAGE "Next at t="

/* Instructions in an emulated second. With few, waits are short, but Linux would only serve ticks.
 */
#define USUAL_IPS 4000000U
#define LINUX_IPS 100000000U

#define READS_AS_ZERO " 0 00000000 00000000 00000000 00000000 00000000 00000000\n"

struct bochs {
    int commands; /* to its debugger */
    struct bochs_output output;
};

static uint64_t largest_rom(void)
{
    return bochs_is_version_3() ? OVMF_LARGE_SIZE : OVMF_SMALL_SIZE;
}

static const char *bochs_problem(void)
{
    if (bochs_missing() != NULL)
        return bochs_missing();
    return disk_problem() != NULL ? disk_problem() : ovmf_problem(largest_rom());
}

/*
 * A wrong MSR faults, as on hardware; OVMF reads two that Bochs lacks, so they are defined. Other
 * CPU models lack MSRs that cannot be defined, so they ignore wrong ones.
 */
static void launch(struct session *session, int commands,
                   void (*on_line)(struct session *session, const char *line))
{
    static const char msrs[] = "0x017" READS_AS_ZERO "0x08b" READS_AS_ZERO;
    const char *other_model =
        session->bochs_cpu != NULL ? session->bochs_cpu : getenv("AIRLOCK_BOCHS_CPU");
    const char *folder = session->folder.text;
    uint64_t threads = job_threads_per_core(session->job);
    struct path msr_file = path_of("%s/msrs", folder);
    struct bochs_machine machine = {.memory_mib = job_machine_mib(session->job), .rom = OVMF_NAME};

    bochs_check_memory(machine.memory_mib);
    machine.rom_size = ovmf_copy(folder, largest_rom());
    machine.disk_cylinders = disk_build(folder, session->job);
    write_file(msr_file.text, msrs, strlen(msrs));
    char *more = must_format("cpu: model=%s, count=1:%lu:%lu, ips=%u, "
                             "reset_on_triple_fault=0, ignore_bad_msrs=%d, msrs=msrs\n"
                             "plugin_ctrl: iodebug=1\n",
                             other_model != NULL ? other_model : "tigerlake",
                             session->job->cpu_count / threads, threads,
                             session->job->has_linux ? LINUX_IPS : USUAL_IPS, other_model != NULL);
    machine.more = more;
    bochs_launch(session, &machine, commands, on_line);
    free(more);
}

/*
 * Dumping the registers at every instruction makes the trace five times slower. Only WRMSR needs
 * them, so the debugger stops at each place in the hypervisor that has its bytes.
 */
static void break_on_wrmsr(int commands)
{
    struct path path = built_file("hv.elf");
    struct bytes file = read_file(path.text, MAX_INPUT_SIZE);
    struct elf elf;
    const char *problem = elf_read(&elf, file.data, file.size);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "cannot use %s: %s", path.text, problem);
    for (size_t i = 0; i < elf.segment_count; i++) {
        const struct elf_segment *segment = &elf.segments[i];
        const uint8_t *code = file.data + segment->file_offset;
        for (uint64_t at = 0; segment->executable && at + 1 < segment->file_size; at++) {
            if (memcmp(code + at, wrmsr_bytes, sizeof(wrmsr_bytes)) == 0)
                dprintf(commands, "lb 0x%lx\n", segment->virtual_address + at);
        }
    }
    free(file.data);
}

static void dump_and_continue(const struct bochs *bochs)
{
    dprintf(bochs->commands, "r\nc\n");
}

static void on_output(struct session *session, const char *line)
{
    struct bochs *bochs = session->private;

    if (strncmp(line, STOP_MESSAGE, strlen(STOP_MESSAGE)) == 0)
        dump_and_continue(bochs);
    else
        bochs_output_line(session, &bochs->output, line);
}

static void bochs_start(struct session *session)
{
    struct bochs *bochs = session->private = must_grow(NULL, sizeof(*bochs));
    int commands[2];

    make_pipe(commands);
    *bochs = (struct bochs){.commands = commands[1]};

    /* The first stop is the hypervisor's doing. Commands are queued ahead, so Bochs never waits. */
    dprintf(bochs->commands, "c\n");
    if (session->job->traced)
        break_on_wrmsr(bochs->commands);
    for (unsigned i = 0; i < STOPS_AHEAD; i++)
        dump_and_continue(bochs);

    /* The reading end of the commands stays open here, so that a dead Bochs raises no SIGPIPE. */
    launch(session, commands[0], on_output);
}

const struct engine bochs_engine = {
    .name = "bochs",
    .summary = "emulates Intel VMX, and can trace every instruction",
    .traces = true,
    .problem = bochs_problem,
    .start = bochs_start,
};
