#include "hv/console.h"

#include "hv/log.h"
#include "hv/machine.h"

static void send(struct console *console)
{
    for (size_t i = 0; i < console->size; i++)
        console_put(console->line[i]);
    console->size = 0;
}

void console_write(struct console *console, uint8_t byte)
{
    output_lock();
    console->line[console->size++] = byte;
    if (!console->shared || byte == '\n' || console->size == CONSOLE_LINE_SIZE)
        send(console);
    output_unlock();
}

void console_flush(struct console *console)
{
    output_lock();
    send(console);
    output_unlock();
}
