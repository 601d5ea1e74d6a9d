/* The 16550's registers. They are the only device state that a test guest can read back. */
#ifndef TESTS_GUESTS_SUPPORT_UART_H
#define TESTS_GUESTS_SUPPORT_UART_H

#include "abi/lab.h"
#include "lib/x86.h"

#define UART_DATA          (LAB_PORT_UART + 0)
#define UART_INTERRUPTS    (LAB_PORT_UART + 1)
#define UART_FIFO_CONTROL  (LAB_PORT_UART + 2) /* when written */
#define UART_INTERRUPT_ID  (LAB_PORT_UART + 2) /* when read */
#define UART_LINE_CONTROL  (LAB_PORT_UART + 3)
#define UART_MODEM_CONTROL (LAB_PORT_UART + 4)
#define UART_LINE_STATUS   (LAB_PORT_UART + 5)
#define UART_MODEM_STATUS  (LAB_PORT_UART + 6)
#define UART_SCRATCH       (LAB_PORT_UART + 7)
#define UART_DIVISOR_LOW   (LAB_PORT_UART + 0) /* while LINE_DIVISOR_LATCH is set */
#define UART_DIVISOR_HIGH  (LAB_PORT_UART + 1)

#define INTERRUPT_ON_ERROR 0x04
#define FIFO_ENABLE        0x01
#define FIFO_CLEAR_INPUT   0x02
#define FIFO_SIZE          16
#define ID_NOTHING_PENDING 0x01
#define ID_FIFO_ENABLED    0xc0
#define LINE_8_BITS        0x03
#define LINE_EVEN_PARITY   0x18
#define LINE_DIVISOR_LATCH 0x80
#define MODEM_OUTPUTS      0x0f
#define MODEM_LOOPBACK     0x10
#define MODEM_INPUTS       0xf0
#define STATUS_DATA_READY  0x01
#define STATUS_ALL_SENT    0x60

/* No device answers here, in QEMU's PC or in Airlock. It fits an instruction's immediate byte. */
#define PORT_UNCLAIMED 0xec

#endif
