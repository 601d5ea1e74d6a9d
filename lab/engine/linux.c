#include "lab/engine/linux.h"

#include "lab/engine/bochs_command.h"
#include "lab/engine/bochs_output.h"
#include "lab/engine/disk.h"
#include "lab/engine/linux_disk.h"
#include "lab/engine/linux_inside/inside.h"
#include "lab/engine/nested_files.h"
#include "lab/engine/qemu_command.h"
#include "lab/engine/qemu_output.h"
#include "lab/system/fail.h"
#include "lab/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBIAN_FOLDER  "nested"
#define INIT_FILE      "nested/init"
#define ROM_FILE       "nested/rom.bin"
#define ROM_NAME       "rom.bin"
#define ROM_SIZE       (4 * KIB)
#define INITRAMFS_NAME "initramfs"
#define MESSAGES_NAME  "kernel-messages"

#define KERNEL_MIB 96 /* beyond what it needs to start */
#define PANIC      "Kernel panic - not syncing: "

#define CONSOLE_TAIL_LINES 20

/* Bochs's clock, and so its TSC, counts instructions. */
#define BOCHS_KHZ "100000"

/* All but the first line leave out work that is slow in an emulator and of no use here. */
#define KERNEL_OPTIONS                                                                             \
    "console=ttyS1,115200 oops=panic "                                                             \
    "nokaslr nowatchdog no5lvl no_timer_check tsc=reliable init_on_alloc=0 cryptomgr.notests "     \
    "initcall_blacklist=ftrace_check_for_weak_functions,trace_eval_init,tracer_init_tracefs,"      \
    "cubictcp_register,inet6_init,slab_sysfs_init"

/*
 * Bochs 2.7's newer models describe their larger XSAVE areas wrongly, so that Linux would turn
 * XSAVE off. They also offer FSRM with fast strings disabled, on which Linux's memmove hangs.
 */
#define BOCHS_OPTIONS                                                                              \
    KERNEL_OPTIONS " tsc_early_khz=" BOCHS_KHZ " clearcpuid=avx512f,pku,xsavec,xsaves,fsrm"

struct linux_host {
    const char *activity;
    void (*on_line)(struct session *session, const char *line);
    struct bochs_output bochs;
    size_t message_count;
    char messages[CONSOLE_TAIL_LINES][SESSION_TEXT_SIZE]; /* the kernel's latest: a ring */
};

bool linux_has_debian(void)
{
    struct path kernel = built_file(DEBIAN_FOLDER "/vmlinuz");
    return access(kernel.text, R_OK) == 0;
}

const char *linux_problem(enum emulator emulator)
{
    if (!linux_has_debian())
        return with_advice("Debian's kernel is not unpacked", REMEDY_NESTED);
    return emulator == EMULATOR_BOCHS ? bochs_missing() : qemu_problem();
}

const struct linux_files *linux_debian(void)
{
    static struct linux_files files;
    struct path folder = built_file(DEBIAN_FOLDER);

    linux_files_find(&files, folder.text);
    return &files;
}

const char *linux_kvm_module(enum emulator emulator)
{
    return emulator == EMULATOR_QEMU ? "kvm-amd" : "kvm-intel";
}

static void add_command(struct cpio *files, const char *const *command)
{
    char *text = NULL;
    size_t size = 0;

    for (; *command != NULL; command++) {
        size_t length = strlen(*command) + 1;
        text = must_grow(text, size + length);
        memcpy(text + size, *command, length);
        size += length;
    }
    cpio_add(files, INSIDE_COMMAND, text, size);
    free(text);
}

static void on_output(struct session *session, const char *line)
{
    if (strcmp(line, INSIDE_STARTED) == 0) {
        session->booting = session->host->activity;
        session->last_words[0] = '\0';
    } else if (strncmp(line, INSIDE_ENDED, strlen(INSIDE_ENDED)) == 0) {
        session_fail(session, "the program inside Linux ended early (%s)%s%s",
                     line + strlen(INSIDE_ENDED), session->last_words[0] != '\0' ? ": " : "",
                     session->last_words);
    } else {
        session->host->on_line(session, line);
    }
}

static void on_kernel_message(struct session *session, const char *line)
{
    char *kept = session->host->messages[session->host->message_count++ % CONSOLE_TAIL_LINES];

    snprintf(kept, SESSION_TEXT_SIZE, "%.*s", (int)strcspn(line, "\r"), line);
    const char *panic = strstr(kept, PANIC);
    if (panic != NULL)
        session_fail(session, "Linux panicked: %s", panic + strlen(PANIC));
}

void linux_tell_console(const struct session *session)
{
    size_t count = session->host->message_count;

    tell(count > 0 ? "the kernel's console ended with:"
                   : "the kernel wrote nothing to its console");
    for (size_t i = count - MIN(count, CONSOLE_TAIL_LINES); i < count; i++)
        fprintf(stderr, "    %s\n", session->host->messages[i % CONSOLE_TAIL_LINES]);
}

/* They have a UART and a pipe of their own, so that none can land inside a line of the log. */
static int open_kernel_messages(const char *folder)
{
    struct path path = path_of("%s/" MESSAGES_NAME, folder);
    int messages =
        mkfifo(path.text, S_IRUSR | S_IWUSR) == 0 ? open(path.text, O_RDWR | O_CLOEXEC) : -1;

    if (messages < 0)
        fail(STATUS_BAD_CALL, "cannot make %s: %s", path.text, strerror(errno));
    return messages;
}

static void launch_qemu(struct session *session, const struct linux_machine *machine,
                        const char *cmdline, uint64_t memory_mib)
{
    struct path initramfs = path_of("%s/" INITRAMFS_NAME, session->folder.text);
    struct qemu_command command = {0};
    char count[SESSION_TEXT_SIZE];

    write_file(initramfs.text, machine->files.bytes.data, machine->files.bytes.size);
    snprintf(command.memory, sizeof(command.memory), "%luM", memory_mib);
    /* clang-format off */
    qemu_append(&command, (const char *[]){
        QEMU_PROGRAM, "-nodefaults", "-no-user-config", "-no-reboot",
        "-accel", "tcg",
        "-cpu", machine->cpu,
        "-m", command.memory,
        "-display", "none",
        "-kernel", machine->kernel->image.text,
        "-initrd", INITRAMFS_NAME,
        "-append", cmdline,
        "-chardev", ("pipe,id=console,path=" QEMU_CONSOLE_NAME),
        "-serial", "chardev:console",
        "-serial", ("file:" MESSAGES_NAME),
        "-debugcon", "file:/dev/stdout",
        NULL,
    });
    /* clang-format on */
    snprintf(count, sizeof(count), "shift=%u,sleep=off", machine->qemu_shift);
    if (machine->qemu_shift != 0)
        qemu_append(&command, (const char *[]){"-icount", count, NULL});
    session->booting = "booting Linux under QEMU";
    if (session->job->traced)
        qemu_emulate_x86(session, &command, &qemu_linux_dialect);
    else
        qemu_launch(session, &command, -1, on_output);
}

static void on_bochs_trace(struct session *session, const char *line)
{
    bochs_linux_line(session, &session->host->bochs, line);
}

static void launch_bochs(struct session *session, const struct linux_machine *machine,
                         const char *cmdline, uint64_t memory_mib)
{
    struct path rom = built_file(ROM_FILE);
    struct path disk = path_of("%s/" DISK_NAME, session->folder.text);
    int commands[2];

    bochs_check_memory(memory_mib);
    make_link(rom.text, session->folder.text, ROM_NAME);
    char *more = must_format("cpu: model=%s, ips=" BOCHS_KHZ "000, reset_on_triple_fault=0\n"
                             "com2: enabled=1, mode=file, dev=" MESSAGES_NAME "\n"
                             "plugin_ctrl: iodebug=1\n",
                             machine->cpu);
    struct bochs_machine bochs = {
        .memory_mib = memory_mib,
        .rom = ROM_NAME,
        .rom_size = ROM_SIZE,
        .disk_cylinders = linux_disk_build(disk.text, machine->kernel->image.text,
                                           machine->files.bytes, cmdline, memory_mib),
        .more = more,
    };

    make_pipe(commands);
    dprintf(commands[1], "c\n");
    close(commands[1]);
    session->booting = "booting Linux under Bochs";
    bochs_launch(session, &bochs, commands[0], session->job->traced ? on_bochs_trace : on_output);
    close(commands[0]);
    free(more);
}

void linux_launch(struct session *session, struct linux_machine machine)
{
    struct path init = built_file(INIT_FILE);
    char *cmdline =
        must_format("%s %s", machine.emulator == EMULATOR_QEMU ? KERNEL_OPTIONS : BOCHS_OPTIONS,
                    machine.options);

    if (strlen(cmdline) > machine.kernel->cmdline_limit)
        fail(STATUS_BAD_CALL, "the kernel's command line is too long by %lu bytes",
             strlen(cmdline) - machine.kernel->cmdline_limit);
    nested_add_program(&machine.files, "init", init.text);
    linux_files_add_module(machine.kernel, &machine.files, linux_kvm_module(machine.emulator),
                           cmdline);
    add_command(&machine.files, machine.command);
    cpio_end(&machine.files);

    session->host = must_zeros(1, sizeof(*session->host));
    session->host->activity = machine.activity;
    session->host->on_line = machine.on_line;
    session->on_host_line = on_output;

    /* The kernel holds the files twice while unpacking, and lets them fill half its memory. */
    uint64_t memory_mib = machine.kernel->start_mib + KERNEL_MIB + machine.command_mib +
                          3 * machine.files.bytes.size / MIB;
    int messages = open_kernel_messages(session->folder.text);
    if (machine.emulator == EMULATOR_QEMU)
        launch_qemu(session, &machine, cmdline, memory_mib);
    else
        launch_bochs(session, &machine, cmdline, memory_mib);
    session_listen(session, messages, on_kernel_message);
    free(machine.files.bytes.data);
    free(cmdline);
}
