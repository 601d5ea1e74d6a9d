#include "lab/engine/console.h"

#include "abi/lab.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define GRACE_MS 1000

enum {
    POLL_PORT,
    POLL_OUTPUT,
    POLL_INPUT
};

static const char start_mark[] = LAB_CONSOLE_START;
static struct termios terminal_before, terminal_key_by_key;

/* The other end stays open here too, so that ours never hangs up while output is left to read. */
const char *console_open(struct console *console)
{
    struct termios settings;

    console->port = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    const char *name =
        console->port >= 0 && unlockpt(console->port) == 0 ? ptsname(console->port) : NULL;
    int other = name != NULL ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (other < 0 || tcgetattr(other, &settings) != 0)
        fail(STATUS_BAD_CALL, "cannot make a pseudo-terminal: %s", strerror(errno));
    cfmakeraw(&settings);
    tcsetattr(other, TCSANOW, &settings);
    return name;
}

static void restore_terminal(void)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal_before);
}

/* Also after Ctrl-Z and fg, since the shell has put its own settings back meanwhile. */
static void take_terminal(int signal_number)
{
    (void)signal_number;
    if (tcgetpgrp(STDIN_FILENO) == getpgrp())
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal_key_by_key);
}

void console_take_input(struct console *console, bool pass_ctrl_c)
{
    if (tcgetattr(STDIN_FILENO, &terminal_before) == 0) {
        /* A background job that touched its terminal would be stopped. */
        if (tcgetpgrp(STDIN_FILENO) != getpgrp())
            return;
        terminal_key_by_key = terminal_before;
        terminal_key_by_key.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        terminal_key_by_key.c_cc[VMIN] = 1;
        if (pass_ctrl_c) {
            terminal_key_by_key.c_cc[VINTR] = CTRL(']');
            tell("Ctrl-C goes to the guest; Ctrl-] ends the run");
        }
        on_any_exit(restore_terminal);
        sigaction(SIGCONT, &(struct sigaction){.sa_handler = take_terminal, .sa_flags = SA_RESTART},
                  NULL);
        take_terminal(SIGCONT);
    }
    console->input = STDIN_FILENO;
}

static bool guest_has_port(const struct console *console)
{
    return console->matched == strlen(start_mark);
}

static bool receive(struct console *console)
{
    uint8_t chunk[PAGE_SIZE];
    ssize_t size = read(console->port, chunk, sizeof(chunk));
    ssize_t at = 0;

    for (; at < size && !guest_has_port(console); at++) {
        if (chunk[at] == (uint8_t)start_mark[console->matched])
            console->matched++;
        else
            console->matched = chunk[at] == (uint8_t)start_mark[0];
    }
    if (at < size) {
        size_t count = (size_t)(size - at);
        console->backlog = must_grow(console->backlog, console->backlog_size + count);
        memcpy(console->backlog + console->backlog_size, chunk + at, count);
        console->backlog_size += count;
    }
    return size > 0;
}

/* No more than a pipe with room takes without blocking. */
static void pass_output(struct console *console)
{
    progress_end();
    ssize_t sent = write(console->output, console->backlog + console->backlog_sent,
                         MIN(console->backlog_size - console->backlog_sent, PIPE_BUF));
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
        fail(STATUS_BAD_CALL, "cannot write the guest's output: %s", strerror(errno));
    console->backlog_sent += (size_t)MAX(sent, 0);
    if (console->backlog_sent == console->backlog_size)
        console->backlog_size = console->backlog_sent = 0;
}

static void pass_input(struct console *console)
{
    ssize_t sent = write(console->port, console->typed, console->typed_size);

    if (sent <= 0)
        return;
    console->typed_size -= (size_t)sent;
    memmove(console->typed, console->typed + sent, console->typed_size);
}

void console_prepare(const struct console *console, struct pollfd polls[CONSOLE_POLLS])
{
    bool wants_input = guest_has_port(console) && console->typed_size == 0;

    polls[POLL_PORT] =
        (struct pollfd){console->port, console->typed_size ? POLLIN | POLLOUT : POLLIN, 0};
    polls[POLL_OUTPUT] = (struct pollfd){console->backlog_size ? console->output : -1, POLLOUT, 0};
    polls[POLL_INPUT] = (struct pollfd){wants_input ? console->input : -1, POLLIN, 0};
}

void console_serve(struct console *console, const struct pollfd polls[CONSOLE_POLLS])
{
    if (polls[POLL_PORT].revents & POLLIN)
        receive(console);
    if (polls[POLL_PORT].revents & POLLOUT)
        pass_input(console);
    if (polls[POLL_OUTPUT].revents)
        pass_output(console);
    if (polls[POLL_INPUT].revents) {
        ssize_t size = read(console->input, console->typed, sizeof(console->typed));
        if (size > 0)
            console->typed_size = (size_t)size;
        else
            console->input = -1;
    }
}

void console_flush(struct console *console, bool patient)
{
    struct pollfd room = {console->output, POLLOUT, 0};

    while (receive(console))
        continue;
    while (console->backlog_size > 0 && poll(&room, 1, patient ? -1 : GRACE_MS) != 0)
        pass_output(console);
}
