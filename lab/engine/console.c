#include "lab/engine/console.h"

#include "abi/lab.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum {
    POLL_PORT,
    POLL_OUTPUT,
    POLL_INPUT
};

static const char start_mark[] = LAB_CONSOLE_START;
static struct termios terminal_before;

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

void console_take_input(struct console *console)
{
    if (tcgetattr(STDIN_FILENO, &terminal_before) == 0) {
        /* A background job that touched its terminal would be stopped. */
        if (tcgetpgrp(STDIN_FILENO) != getpgrp())
            return;
        struct termios settings = terminal_before;
        settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        settings.c_cc[VMIN] = 1;
        on_any_exit(restore_terminal);
        tcsetattr(STDIN_FILENO, TCSANOW, &settings);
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

/* Writes the front of a queue, no more than a pipe with room takes without blocking. */
static bool send_some(int to, uint8_t *queue, size_t *size)
{
    ssize_t sent = write(to, queue, MIN(*size, PIPE_BUF));
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR;
    *size -= (size_t)sent;
    memmove(queue, queue + sent, *size);
    return true;
}

static void pass_output(struct console *console)
{
    progress_end();
    if (!send_some(console->output, console->backlog, &console->backlog_size))
        fail(STATUS_BAD_CALL, "cannot write the guest's output: %s", strerror(errno));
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
        send_some(console->port, console->typed, &console->typed_size);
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

void console_flush(struct console *console)
{
    while (receive(console))
        continue;
    while (console->backlog_size > 0)
        pass_output(console);
}
