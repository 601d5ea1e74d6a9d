/* The first process of a Linux machine: loads KVM, runs one command, and relays what it says. */
#include "lab/engine/linux_inside/inside.h"
#include "lab/engine/linux_inside/ports.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 64
#define LINE_SIZE     4096
#define TICK_US       10000 /* to wake for each byte would cost more than the guest's exit does */
#define NEXT_BYTE_US  200   /* over twice the time of a byte at 115200 baud */

/* Init may not exit, since the kernel would panic. The lab stops the machine on this line. */
static PRINTF_LIKE(1) noreturn void end(const char *pattern, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(line, sizeof(line), pattern, arguments);
    va_end(arguments);
    log_write("\n" INSIDE_ENDED, strlen("\n" INSIDE_ENDED));
    log_write(line, strlen(line));
    log_write("\n", 1);
    for (;;)
        pause();
}

static void require(bool succeeded, const char *action, const char *object)
{
    if (!succeeded)
        end("cannot %s %s: %s", action, object, strerror(errno));
}

static void mount_on(const char *folder, const char *type)
{
    require(mkdir(folder, S_IRWXU) == 0 || errno == EEXIST, "make", folder);
    require(mount(type, folder, type, 0, NULL) == 0, "mount", type);
}

static void load_modules(void)
{
    char line[LINE_SIZE];
    FILE *list = fopen(INSIDE_MODULES, "re");

    require(list != NULL, "read", INSIDE_MODULES);
    while (fgets(line, sizeof(line), list) != NULL) {
        char *rest = line;
        const char *name = strsep(&rest, " ");
        const char *parameters = strsep(&rest, "\n");
        int module = open(name, O_RDONLY | O_CLOEXEC);
        require(module >= 0 && syscall(SYS_finit_module, module, parameters, 0) == 0, "load", name);
        close(module);
    }
    fclose(list);
}

static int make_fifo(const char *name)
{
    require(mkfifo(name, S_IRUSR | S_IWUSR) == 0, "make", name);
    int fifo = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    require(fifo >= 0, "open", name);
    return fifo;
}

/* Returns the pipe that carries the command's standard output and standard error. */
static int start_command(void)
{
    char *arguments[MAX_ARGUMENTS + 1] = {NULL};
    FILE *file = fopen(INSIDE_COMMAND, "re");
    posix_spawn_file_actions_t actions;
    int output[2];

    require(file != NULL, "read", INSIDE_COMMAND);
    for (size_t i = 0, size = 0; i < MAX_ARGUMENTS; i++, size = 0) {
        char *argument = NULL;
        if (getdelim(&argument, &size, '\0', file) < 0)
            break;
        arguments[i] = argument;
    }
    fclose(file);
    if (arguments[0] == NULL)
        end("there is no command to run");

    require(pipe2(output, O_CLOEXEC) == 0, "make", "a pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    errno = posix_spawn(NULL, arguments[0], &actions, NULL, arguments, environ);
    require(errno == 0, "start", arguments[0]);
    close(output[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    return output[0];
}

static void pass_console_output(int from_guest)
{
    uint8_t bytes[PAGE_SIZE];

    for (ssize_t size; (size = read(from_guest, bytes, sizeof(bytes))) > 0;)
        serial_write(bytes, (size_t)size);
}

/* Returns whether a byte was passed on. */
static bool pass_console_input(int to_guest)
{
    struct pollfd room = {to_guest, POLLOUT, 0};
    uint8_t byte = 0;

    return poll(&room, 1, 0) == 1 && serial_read(&byte) && write(to_guest, &byte, 1) == 1;
}

/*
 * Output is read first and passed on last. So when the lab reads that a guest has stopped, it
 * already has all that the guest sent before.
 */
static void relay(int output, int from_guest, int to_guest)
{
    char text[PAGE_SIZE];

    for (ssize_t size = -1; size != 0;) {
        usleep(pass_console_input(to_guest) ? NEXT_BYTE_US : TICK_US);
        size = read(output, text, sizeof(text));
        pass_console_output(from_guest);
        if (size > 0)
            log_write(text, (size_t)size);
    }
}

int main(void)
{
    int status = 0;

    if (!ports_open()) {
        perror("init: cannot use the I/O ports");
        return 1;
    }
    mount_on("/dev", "devtmpfs");
    mount_on("/proc", "proc");
    mount_on("/sys", "sysfs");
    require(symlink("/proc/self/fd/1", "/dev/stdout") == 0, "make", "/dev/stdout");
    load_modules();

    int from_guest = make_fifo(INSIDE_CONSOLE ".out");
    int to_guest = make_fifo(INSIDE_CONSOLE ".in");
    log_write(INSIDE_STARTED "\n", strlen(INSIDE_STARTED "\n")); /* before the command can log */
    relay(start_command(), from_guest, to_guest);

    require(wait(&status) > 0, "wait for", "the command");
    if (WIFSIGNALED(status))
        end("signal %d", WTERMSIG(status));
    end("status %d", WEXITSTATUS(status));
}
