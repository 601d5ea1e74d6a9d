#include "lab/engine/linux.h"

#include "lab/engine/bochs_command.h"
#include "lab/engine/disk.h"
#include "lab/engine/linux_disk.h"
#include "lab/engine/linux_inside/inside.h"
#include "lab/engine/qemu_command.h"
#include "lab/system/fail.h"
#include "lab/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL_FILE    "nested/vmlinuz"
#define INIT_FILE      "nested/init"
#define ROM_FILE       "nested/rom.bin"
#define ROM_NAME       "rom.bin"
#define ROM_SIZE       (4 * KIB)
#define INITRAMFS_NAME "initramfs"
#define MESSAGES_NAME  "kernel-messages"

#define KERNEL_MIB 160
#define PANIC      "Kernel panic - not syncing: "

/* Bochs's clock, and so its TSC, counts instructions. */
#define BOCHS_KHZ "100000"

/* All but the first line leave out work that is slow in an emulator and of no use here. */
#define KERNEL_OPTIONS                                                                             \
    "console=ttyS1,115200 quiet oops=panic mitigations=off "                                       \
    "nokaslr nowatchdog no5lvl no_timer_check tsc=reliable init_on_alloc=0 cryptomgr.notests "     \
    "initcall_blacklist=ftrace_check_for_weak_functions,trace_eval_init,tracer_init_tracefs,"      \
    "cubictcp_register,inet6_init,slab_sysfs_init"

/*
 * Bochs 2.7's newer models describe their larger XSAVE areas wrongly, so that Linux would turn
 * XSAVE off. They also offer FSRM with fast strings disabled, on which Linux's memmove hangs.
 */
#define BOCHS_OPTIONS                                                                              \
    KERNEL_OPTIONS " tsc_early_khz=" BOCHS_KHZ " clearcpuid=avx512f,pku,xsavec,xsaves,fsrm"

/*
 * QEMU 7.2 aborts if a guest writes CR8 while KVM holds an interrupt for it, as OVMF's handler does
 * when the next tick comes early. OVMF needs no ticks, so KVM is told to put an hour between them.
 */
#define KVM_IN_QEMU_PARAMETERS "min_timer_period_us=3600000000"

const char *linux_problem(enum emulator emulator)
{
    static const char *const names[] = {KERNEL_FILE, INIT_FILE, ROM_FILE};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct path path = built_file(names[i]);
        if (access(path.text, R_OK) != 0)
            return with_advice("Debian's kernel is not unpacked", REMEDY_NESTED);
    }
    return emulator == EMULATOR_BOCHS ? bochs_missing() : qemu_problem();
}

static const char *module_parameters(const char *name, enum emulator emulator)
{
    if (strcmp(name, "kvm.ko") == 0)
        return emulator == EMULATOR_QEMU ? KVM_IN_QEMU_PARAMETERS : "";
    return strncmp(name, "kvm-", strlen("kvm-")) == 0 ? "nested=1" : "";
}

/* The order lists the vendor's module after all that it needs. */
static void add_modules(struct cpio *files, enum emulator emulator)
{
    struct path folder = built_file("nested");
    struct path path =
        path_of("%s/%s.order", folder.text, emulator == EMULATOR_QEMU ? "kvm-amd" : "kvm-intel");
    struct bytes order = read_file(path.text, PAGE_SIZE);
    char list[PAGE_SIZE] = "";
    char *rest = NULL;

    for (char *name = strtok_r((char *)order.data, "\n", &rest); name != NULL;
         name = strtok_r(NULL, "\n", &rest)) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof(list) - used, "%s %s\n", name,
                 module_parameters(name, emulator));
        path = path_of("%s/%s", folder.text, name);
        cpio_add_file(files, name, path.text);
    }
    cpio_add(files, INSIDE_MODULES, list, strlen(list));
    free(order.data);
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
    const struct linux_machine *machine = session->private;

    if (strcmp(line, INSIDE_STARTED) == 0) {
        session->booting = machine->activity;
        session->last_words[0] = '\0';
    } else if (strncmp(line, INSIDE_ENDED, strlen(INSIDE_ENDED)) == 0) {
        session_fail(session, "the program inside Linux ended early (%s)%s%s",
                     line + strlen(INSIDE_ENDED), session->last_words[0] != '\0' ? ": " : "",
                     session->last_words);
    } else {
        machine->on_line(session, line);
    }
}

static void on_kernel_message(struct session *session, const char *line)
{
    const char *panic = strstr(line, PANIC);

    if (panic != NULL)
        session_fail(session, "Linux panicked: %.*s", (int)strcspn(panic + strlen(PANIC), "\r"),
                     panic + strlen(PANIC));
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
                        uint64_t memory_mib)
{
    struct path kernel = built_file(KERNEL_FILE);
    struct path initramfs = path_of("%s/" INITRAMFS_NAME, session->folder.text);
    struct qemu_command command = {0};

    write_file(initramfs.text, machine->files.bytes.data, machine->files.bytes.size);
    snprintf(command.memory, sizeof(command.memory), "%luM", memory_mib);
    /* clang-format off */
    qemu_append(&command, (const char *[]){
        QEMU_PROGRAM, "-nodefaults", "-no-user-config", "-no-reboot",
        "-accel", "tcg",
        "-cpu",
 machine->cpu,
        "-m", command.memory,
        "-display", "none",
        "-kernel", kernel.text,
        "-initrd", INITRAMFS_NAME,
        "-append", (KERNEL_OPTIONS),
        "-chardev", ("pipe,id=console,path=" QEMU_CONSOLE_NAME),
        "-serial", "chardev:console",
        "-serial", ("file:" MESSAGES_NAME),
        "-debugcon", "file:/dev/stdout",
        NULL,
    });
    /* clang-format on */
    if (machine->counts_instructions) /* 2 to the power of the shift is LINUX_QEMU_TICKS */
        qemu_append(&command, (const char *[]){"-icount", "shift=7,sleep=off", NULL});
    session->booting = "booting Linux under QEMU";
    qemu_launch(session, &command, -1, on_output);
}

static void launch_bochs(struct session *session, const struct linux_machine *machine,
                         uint64_t memory_mib)
{
    struct path kernel = built_file(KERNEL_FILE);
    struct path rom = built_file(ROM_FILE);
    struct path disk = path_of("%s/" DISK_NAME, session->folder.text);
    int commands[2];

    bochs_check_memory(memory_mib);
    make_link(rom.text, session->folder.text, ROM_NAME);
    char *more = must_format("cpu: model=%s, ips=" BOCHS_KHZ "000, reset_on_triple_fault=0\n"
                             "com2: enabled=1, mode=file, dev=" MESSAGES_NAME "\n",
                             machine->cpu);
    struct bochs_machine bochs = {
        .memory_mib = memory_mib,
        .rom = ROM_NAME,
        .rom_size = ROM_SIZE,
        .disk_cylinders = linux_disk_build(disk.text, kernel.text, machine->files.bytes,
                                           BOCHS_OPTIONS, memory_mib),
        .more = more,
    };

    make_pipe(commands);
    dprintf(commands[1], "c\n");
    close(commands[1]);
    session->booting = "booting Linux under Bochs";
    bochs_launch(session, &bochs, commands[0], on_output);
    close(commands[0]);
    free(more);
}

void linux_launch(struct session *session, struct linux_machine machine)
{
    struct path init = built_file(INIT_FILE);

    cpio_add_file(&machine.files, "init", init.text);
    add_modules(&machine.files, machine.emulator);
    add_command(&machine.files, machine.command);
    cpio_end(&machine.files);

    /* The kernel holds the files twice while unpacking, and lets them fill half its memory. */
    uint64_t memory_mib = KERNEL_MIB + machine.command_mib + 3 * machine.files.bytes.size / MIB;
    int messages = open_kernel_messages(session->folder.text);
    if (machine.emulator == EMULATOR_QEMU)
        launch_qemu(session, &machine, memory_mib);
    else
        launch_bochs(session, &machine, memory_mib);
    session_listen(session, messages, on_kernel_message);

    free(machine.files.bytes.data);
    struct linux_machine *kept = session->private = must_grow(NULL, sizeof(*kept));
    *kept = (struct linux_machine){.activity = machine.activity, .on_line = machine.on_line};
}
