#include "lab/engine/linux_inside/ports.h"

#include "abi/lab.h"

#include <linux/serial_reg.h>
#include <sys/io.h>

#define UART_PORTS     8
#define DIVISOR_115200 1

static void uart_set(uint16_t offset, uint8_t value)
{
    outb(value, (uint16_t)(LAB_PORT_UART + offset));
}

static bool uart_status(uint8_t bit)
{
    return inb(LAB_PORT_UART + UART_LSR) & bit;
}

/* The FIFO stays off: with it on, Bochs overruns it instead of holding input back. */
bool ports_open(void)
{
    if (ioperm(LAB_PORT_LOG, 1, true) != 0 || ioperm(LAB_PORT_UART, UART_PORTS, true) != 0)
        return false;
    uart_set(UART_LCR, UART_LCR_DLAB);
    uart_set(UART_DLL, DIVISOR_115200);
    uart_set(UART_DLM, 0);
    uart_set(UART_LCR, UART_LCR_WLEN8);
    uart_set(UART_IER, 0);
    uart_set(UART_FCR, 0);
    uart_set(UART_MCR, UART_MCR_DTR | UART_MCR_RTS);
    return true;
}

void log_write(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        outb((uint8_t)text[i], LAB_PORT_LOG);
}

void serial_write(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uart_set(UART_TX, bytes[i]);
        while (!uart_status(UART_LSR_TEMT))
            continue;
    }
}

bool serial_read(uint8_t *byte)
{
    if (!uart_status(UART_LSR_DR))
        return false;
    *byte = inb(LAB_PORT_UART + UART_RX);
    return true;
}
