/* The auditor: asks the kernel what it claims, and runs the VMM under the emulator's trace. */
#include "abi/lab.h"
#include "lab/audit/inside/protocol.h"
#include "lab/audit/inside/symbols.h"
#include "lab/engine/linux_inside/inside.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/io.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define KVM_DEVICE  "/dev/kvm"
#define STATUS_FILE "/sys/devices/system/cpu/vulnerabilities/vmscape"
#define LINE_SIZE   4096
#define ALL_PORTS   0x10000

enum {
    BOCHS_DEBUG_PORT = 0x8a00,
    BOCHS_DEBUG_ENABLE = 0x8a00,
    BOCHS_TRACE_OFF = 0x8ae2,
    BOCHS_TRACE_ON = 0x8ae3,
    BOCHS_REGISTERS_OFF = 0x8ae4,
    BOCHS_REGISTERS_ON = 0x8ae5,
};

static bool in_bochs;

/* Straight to the port, so that each line has its place in the trace. */
static PRINTF_LIKE(1) void say(const char *pattern, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(line, sizeof(line), pattern, arguments);
    va_end(arguments);
    for (const char *at = line; *at != '\0' && *at != '\n'; at++)
        outb((uint8_t)*at, LAB_PORT_LOG);
    outb('\n', LAB_PORT_LOG);
}

static void require(bool succeeded, const char *action)
{
    if (succeeded)
        return;
    say(LAB_LOG_FATAL "the auditor cannot %s: %s", action, strerror(errno));
    exit(EXIT_FAILURE);
}

static void say_file(const char *start, const char *path)
{
    char line[LINE_SIZE];
    FILE *file = fopen(path, "re");

    if (file == NULL && errno == ENOENT)
        return;
    require(file != NULL && fgets(line, sizeof(line), file) != NULL, "read what the kernel says");
    say("%s%s", start, line);
    fclose(file);
}

/* Bochs takes the order from us. QEMU takes it from the lab, which then answers. */
static void switch_trace(bool on)
{
    if (in_bochs) {
        outw(BOCHS_DEBUG_ENABLE, BOCHS_DEBUG_PORT);
        outw(on ? BOCHS_REGISTERS_ON : BOCHS_REGISTERS_OFF, BOCHS_DEBUG_PORT);
        outw(on ? BOCHS_TRACE_ON : BOCHS_TRACE_OFF, BOCHS_DEBUG_PORT);
        return;
    }
    outb(0, LAB_PORT_ANSWER);
    say("%s", on ? LAB_LOG_TRACE_ON : LAB_LOG_TRACE_OFF);
    while (inb(LAB_PORT_ANSWER) == 0)
        continue;
}

/* It loses the right to use ports, which would lengthen each of its returns to user space. */
static noreturn void become_vmm(int input, int output, const char *guest, const char *argument)
{
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    ioperm(0, ALL_PORTS, false);
    execl(AUDITOR_VMM, AUDITOR_VMM, KVM_DEVICE, guest, argument, NULL);
    perror("cannot start the VMM");
    _exit(EXIT_FAILURE);
}

static void run_vmm(const char *guest, const char *argument)
{
    char line[LINE_SIZE];
    char complaint[LINE_SIZE] = "";
    int answers[2], lines[2];
    int status = 0;

    say(AUDITOR_RUN);
    require(pipe2(answers, O_CLOEXEC) == 0 && pipe2(lines, O_CLOEXEC) == 0, "make a pipe");
    pid_t vmm = fork();
    if (vmm == 0)
        become_vmm(answers[0], lines[1], guest, argument);
    FILE *output = fdopen(lines[0], "r");
    require(vmm > 0 && output != NULL, "start the VMM");
    close(lines[1]);

    while (fgets(line, sizeof(line), output) != NULL) {
        bool on = strcmp(line, LAB_LOG_TRACE_ON "\n") == 0;
        if (on || strcmp(line, LAB_LOG_TRACE_OFF "\n") == 0) {
            switch_trace(on);
            require(write(answers[1], "", 1) == 1, "answer the VMM");
        } else if (strncmp(line, LAB_LOG_TEXT, strlen(LAB_LOG_TEXT)) == 0) {
            say("%s", line);
        } else if (complaint[0] == '\0') {
            snprintf(complaint, sizeof(complaint), "%s", line);
        }
    }
    fclose(output);
    close(answers[0]);
    close(answers[1]);
    require(waitpid(vmm, &status, 0) == vmm, "wait for the VMM");
    if (status == 0)
        return;
    switch_trace(false);
    say(LAB_LOG_FATAL "the VMM failed on this kernel's KVM: %s",
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : complaint);
}

static void say_symbols(void)
{
    static struct symbol symbols[AUDITOR_MAX_ADDRESSES];
    FILE *console = fopen(INSIDE_CONSOLE ".in", "re");
    char line[LINE_SIZE];
    size_t count = 0;

    require(console != NULL, "read the console");
    say(AUDITOR_ASKS);
    while (count < COUNT_OF(symbols) && fgets(line, sizeof(line), console) != NULL &&
           (symbols[count].address = strtoull(line, NULL, 16)) != 0)
        count++;
    fclose(console);
    if (count > 0)
        symbols_name(symbols, count);
    for (const struct symbol *at = symbols; at < symbols + count; at++) {
        if (at->start != 0)
            say(AUDITOR_SYMBOL "%lx %lx %s", at->address, at->start, at->name);
    }
}

int main(int argc, char **argv)
{
    struct utsname system;

    in_bochs = argc > 1 && strcmp(argv[1], AUDITOR_IN_BOCHS) == 0;
    if (ioperm(0, ALL_PORTS, true) != 0) {
        perror("ioperm");
        return EXIT_FAILURE;
    }
    require(uname(&system) == 0, "ask for the kernel's release");
    say(AUDITOR_RELEASE "%s", system.release);
    say(AUDITOR_VERSION "%s", system.version);
    say_file(AUDITOR_CMDLINE, "/proc/cmdline");
    say_file(AUDITOR_STATUS, STATUS_FILE);
    if (access(KVM_DEVICE, F_OK) != 0)
        say(AUDITOR_NO_KVM);
    for (int i = 2; i + 1 < argc; i += 2)
        run_vmm(argv[i], argv[i + 1]);
    say_symbols();
    say(LAB_LOG_DONE);
    return EXIT_SUCCESS;
}
