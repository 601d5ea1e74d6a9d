/* The PC's serial port and old interrupt controllers, and the emulators' debug ports. */
#include "hv/machine.h"

#include "abi/lab.h"
#include "hv/log.h"
#include "hv/screen.h"
#include "lib/x86.h"

enum {
    UART_DATA = 0x3f8,
    UART_INTERRUPTS = 0x3f9,
    UART_DIVISOR_LOW = 0x3f8,
    UART_DIVISOR_HIGH = 0x3f9,
    UART_FIFO = 0x3fa,
    UART_LINE = 0x3fb,
    UART_MODEM = 0x3fc,
    UART_STATUS = 0x3fd,

    LINE_DIVISOR_ACCESS = 0x80,
    LINE_8N1 = 0x03,
    DIVISOR_115200 = 1,
    MODEM_READY = 0x03,
    STATUS_HAS_DATA = 0x01,
    STATUS_HAS_ROOM = 0x20,
    STATUS_IDLE = 0x40,
    STATUS_NO_DEVICE = 0xff,
};

enum {
    PIC_MASTER_MASK = 0x21,
    PIC_SLAVE_MASK = 0xa1,
    PIC_MASK_ALL = 0xff,
};

enum {
    BOCHS_DEBUG_PORT = 0x8a00,
    BOCHS_DEBUG_ENABLE = 0x8a00,
    BOCHS_DEBUG_DISABLE = 0x8aff,
    BOCHS_PROMPT = 0x8ae0,
};

#define UART_PATIENCE 1000000 /* port reads: about a second */

static bool has_uart;
static bool has_log_port;

/* A missing UART reads as all ones, and one without power as zeros: it never falls idle. */
static bool uart_exists(void)
{
    for (unsigned i = 0; i < UART_PATIENCE; i++) {
        uint8_t status = inb(UART_STATUS);
        if (status & STATUS_IDLE)
            return status != STATUS_NO_DEVICE;
    }
    return false;
}

static void uart_wait(uint8_t status)
{
    while (has_uart && !(inb(UART_STATUS) & status))
        spin_pause();
}

/* The FIFO stays off: emulators then hold input back instead of overrunning it. */
static void uart_init(void)
{
    has_uart = uart_exists();
    outb(UART_LINE, LINE_DIVISOR_ACCESS);
    outb(UART_DIVISOR_LOW, DIVISOR_115200);
    outb(UART_DIVISOR_HIGH, 0);
    outb(UART_LINE, LINE_8N1);
    outb(UART_INTERRUPTS, 0);
    outb(UART_FIFO, 0);
    outb(UART_MODEM, MODEM_READY);
}

void machine_init(void)
{
    outb(PIC_MASTER_MASK, PIC_MASK_ALL);
    outb(PIC_SLAVE_MASK, PIC_MASK_ALL);

    has_log_port = inb(LAB_PORT_LOG) == LAB_PORT_LOG;
    uart_init();
    for (const char *p = LAB_CONSOLE_START; *p != '\0'; p++)
        console_put((uint8_t)*p);
}

void machine_halt(void)
{
    for (;;)
        __asm__ volatile("hlt");
}

void console_put(uint8_t byte)
{
    uart_wait(STATUS_HAS_ROOM);
    outb(UART_DATA, byte);
    if (!has_log_port)
        screen_put(byte);
}

int console_get(void)
{
    return has_uart && (inb(UART_STATUS) & STATUS_HAS_DATA) ? inb(UART_DATA) : CONSOLE_EMPTY;
}

void console_drain(void)
{
    uart_wait(STATUS_IDLE);
}

void log_put(uint8_t byte)
{
    if (has_log_port) {
        outb(LAB_PORT_LOG, byte);
        return;
    }
    if (byte == '\n')
        console_put('\r');
    console_put(byte);
}

/* Bochs can be stopped at its debugger's prompt, where the lab gives the commands. */
static bool stop_bochs(void)
{
    outw(BOCHS_DEBUG_PORT, BOCHS_DEBUG_ENABLE);
    if (inw(BOCHS_DEBUG_PORT) != BOCHS_DEBUG_ENABLE)
        return false;
    outw(BOCHS_DEBUG_PORT, BOCHS_PROMPT);
    outw(BOCHS_DEBUG_PORT, BOCHS_DEBUG_DISABLE); /* while enabled, it slows every memory access */
    return true;
}

void trace_switch(bool on)
{
    if (!has_log_port)
        return;
    outb(LAB_PORT_ANSWER, 0);
    log_record("%s", on ? LAB_LOG_TRACE_ON : LAB_LOG_TRACE_OFF);
    if (stop_bochs())
        return;
    while (inb(LAB_PORT_ANSWER) == 0)
        spin_pause();
}
