/* The guest's console: a polled 16550, used as it comes out of reset so that no input is lost. */
#include "abi/lab.h"
#include "guest/runtime/runtime.h"
#include "lib/x86.h"

#define UART_DATA        (LAB_PORT_UART + 0)
#define UART_LINE_STATUS (LAB_PORT_UART + 5)
#define LINE_DATA_READY  BIT(0)
#define LINE_CAN_SEND    BIT(5)

static void wait_for(uint8_t line_status)
{
    while (!(inb(UART_LINE_STATUS) & line_status))
        continue;
}

void serial_put(uint8_t byte)
{
    wait_for(LINE_CAN_SEND);
    outb(UART_DATA, byte);
}

uint8_t serial_get(void)
{
    wait_for(LINE_DATA_READY);
    return inb(UART_DATA);
}
