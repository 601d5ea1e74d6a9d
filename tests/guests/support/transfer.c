#include "tests/guests/support/transfer.h"

#include "tests/guests/support/check.h"
#include "tests/guests/support/uart.h"

#define PREFIX_OPERAND_SIZE 0x66
#define OPCODE_INSB         0x6c
#define OPCODE_OUTSB        0x6e
#define OPCODE_WIDE         0x01

#define ELEMENT_LINE (LINE_8_BITS | LINE_EVEN_PARITY)

const char *direction_name(enum direction direction)
{
    return direction == INS ? "INS" : "OUTS";
}

void transfer_encode(struct trial *trial, const struct mode *mode, const uint8_t *prefixes,
                     enum direction direction, unsigned width)
{
    unsigned natural_width = mode->code_bits == 16 ? 2 : 4;
    size_t size = 0;

    while (*prefixes != 0)
        trial->code[size++] = *prefixes++;
    if (width != 1 && width != natural_width)
        trial->code[size++] = PREFIX_OPERAND_SIZE;
    trial->code[size] = direction == INS ? OPCODE_INSB : OPCODE_OUTSB;
    if (width != 1)
        trial->code[size] |= OPCODE_WIDE;
    trial->code_size = size + 1;
    trial->rdx = UART_DATA;
}

uint8_t element_byte(unsigned element, unsigned byte)
{
    /* Written, the third byte keeps the FIFO on and clears nothing. */
    const uint8_t bytes[] = {(uint8_t)('A' + element), INTERRUPT_ON_ERROR,
                             ID_FIFO_ENABLED | ID_NOTHING_PENDING, ELEMENT_LINE};
    return bytes[byte];
}

void transfer_begin(enum direction direction, unsigned count)
{
    outb(UART_MODEM_CONTROL, MODEM_LOOPBACK);
    outb(UART_FIFO_CONTROL, FIFO_ENABLE | FIFO_CLEAR_INPUT);
    outb(UART_INTERRUPTS, direction == INS ? INTERRUPT_ON_ERROR : 0);
    outb(UART_LINE_CONTROL, direction == INS ? ELEMENT_LINE : LINE_8_BITS);
    if (direction == INS) {
        for (unsigned i = 0; i <= count; i++)
            outb(UART_DATA, element_byte(i, 0));
    }
}

void transfer_check_device(enum direction direction, unsigned width, unsigned count)
{
    if (direction == INS) {
        check("next byte in the UART", inb(UART_DATA), element_byte(count, 0));
        return;
    }

    for (unsigned i = 0; i < count; i++)
        check("byte sent", inb(UART_DATA), element_byte(i, 0));
    check("more sent", inb(UART_LINE_STATUS) & STATUS_DATA_READY, 0);
    if (count == 0)
        return;
    check("second byte sent", inb(UART_INTERRUPTS), width >= 2 ? INTERRUPT_ON_ERROR : 0);
    check("fourth byte sent", inb(UART_LINE_CONTROL), width == 4 ? ELEMENT_LINE : LINE_8_BITS);
}
