/* A guest's share of the one serial line. */
#ifndef HV_CONSOLE_H
#define HV_CONSOLE_H

#include "lib/base.h"

#define CONSOLE_LINE_SIZE 256

struct console {
    bool shared; /* with other guests: output then goes a line at a time, so that it does not mix */
    size_t size;
    uint8_t line[CONSOLE_LINE_SIZE];
};

void console_write(struct console *console, uint8_t byte);
void console_flush(struct console *console);

#endif
