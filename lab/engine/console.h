/* Joins the machine's serial port to standard input and output. */
#ifndef LAB_ENGINE_CONSOLE_H
#define LAB_ENGINE_CONSOLE_H

#include "lib/base.h"

#include <poll.h>

#define CONSOLE_POLLS 3

struct console {
    int port;       /* our end of the serial line */
    int output;     /* where the guest's bytes go */
    int input;      /* where its input comes from, or -1 */
    size_t matched; /* bytes of LAB_CONSOLE_START seen; until all, the firmware is talking */

    /* Output waits here, because Bochs drops what is not read from it in time. */
    uint8_t *backlog;
    size_t backlog_size, backlog_sent;

    uint8_t typed[256];
    size_t typed_size;
};

/* Makes the serial line, a pseudo-terminal, and returns the name of the emulator's end. */
const char *console_open(struct console *console);

/* Sends standard input to the guest, key by key if it is a terminal. Ctrl-C still ends the run,
 * unless it is passed on for the guest's shell. */
void console_take_input(struct console *console, bool pass_ctrl_c);

void console_prepare(const struct console *console, struct pollfd polls[CONSOLE_POLLS]);
void console_serve(struct console *console, const struct pollfd polls[CONSOLE_POLLS]);

/*
 * Passes on all that the machine has sent so far. Unless `patient`, it gives up on a reader that
 * takes nothing for a second, since a deadline may be running.
 */
void console_flush(struct console *console, bool patient);

#endif
