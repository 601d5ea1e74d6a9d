/*
 * IN and OUT travel to the VMM and back, and each has a width, a direction and a port that can be
 * decoded wrongly. This guest tries every form, and the UART registers that drivers probe.
 */
#include "tests/guests/support/check.h"
#include "tests/guests/support/uart.h"

#define PATTERN        UINT64_C(0x1122334455667788)
#define PORT_FAR_AWAY  0x5678
#define PORT_UART_HIGH (0x8000 + UART_SCRATCH)

/* RAX after the instruction, which finds its port in DX or in operand 2. */
#define RAX_AFTER(text, rax, rdx)                                                                  \
    __extension__({                                                                                \
        uint64_t rax_ = (rax);                                                                     \
        __asm__ volatile("" text : "+a"(rax_) : "d"((uint64_t)(rdx)), "N"(PORT_UNCLAIMED));        \
        rax_;                                                                                      \
    })

const char guest_name[] = "ports";

/* As with any other instruction, only a 32-bit result clears the rest of RAX. */
static void unclaimed_ports(void)
{
    check_group("unclaimed port in DX");
    check("inb", RAX_AFTER("inb %%dx, %%al", PATTERN, PORT_FAR_AWAY), PATTERN | UINT8_MAX);
    check("inw", RAX_AFTER("inw %%dx, %%ax", PATTERN, PORT_FAR_AWAY), PATTERN | UINT16_MAX);
    check("inl", RAX_AFTER("inl %%dx, %%eax", PATTERN, PORT_FAR_AWAY), UINT32_MAX);
    check("outb", RAX_AFTER("outb %%al, %%dx", PATTERN, PORT_FAR_AWAY), PATTERN);
    check("outw", RAX_AFTER("outw %%ax, %%dx", PATTERN, PORT_FAR_AWAY), PATTERN);
    check("outl", RAX_AFTER("outl %%eax, %%dx", PATTERN, PORT_FAR_AWAY), PATTERN);
    check("keeps nothing", inl(PORT_FAR_AWAY), UINT32_MAX);
    check("the last port", inb(UINT16_MAX), UINT8_MAX);

    check_group("unclaimed immediate port");
    outb(UART_SCRATCH, 0);
    check("inb", RAX_AFTER("inb %2, %%al", PATTERN, UART_SCRATCH), PATTERN | UINT8_MAX);
    check("inw", RAX_AFTER("inw %2, %%ax", PATTERN, UART_SCRATCH), PATTERN | UINT16_MAX);
    check("inl", RAX_AFTER("inl %2, %%eax", PATTERN, UART_SCRATCH), UINT32_MAX);
    check("outb", RAX_AFTER("outb %%al, %2", PATTERN, UART_SCRATCH), PATTERN);
    check("outw", RAX_AFTER("outw %%ax, %2", PATTERN, UART_SCRATCH), PATTERN);
    check("outl", RAX_AFTER("outl %%eax, %2", PATTERN, UART_SCRATCH), PATTERN);
    check("DX is ignored", inb(UART_SCRATCH), 0);
}

static void scratch_register(void)
{
    check_group("scratch");
    for (unsigned bit = 0; bit < 8; bit++) {
        outb(UART_SCRATCH, (uint8_t)BIT(bit));
        check("keeps a bit", inb(UART_SCRATCH), BIT(bit));
    }

    outb(UART_SCRATCH, 0x5a);
    outb(PORT_UART_HIGH, 0);
    check("all 16 port bits count", inb(UART_SCRATCH), 0x5a);
    check("only DX counts", RAX_AFTER("inb %%dx, %%al", 0, PATTERN << 16 | UART_SCRATCH), 0x5a);
    check("needless prefixes",
          RAX_AFTER(".byte 0x2e, 0x66, 0x48; inb %%dx, %%al", PATTERN, UART_SCRATCH),
          PATTERN >> 8 << 8 | 0x5a);
}

static void divisor_latch(void)
{
    check_group("divisor latch");
    outb(UART_INTERRUPTS, INTERRUPT_ON_ERROR);
    outb(UART_LINE_CONTROL, LINE_DIVISOR_LATCH | LINE_8_BITS);
    check("line control", inb(UART_LINE_CONTROL), LINE_DIVISOR_LATCH | LINE_8_BITS);

    outb(UART_DIVISOR_LOW, 0x34);
    outb(UART_DIVISOR_HIGH, 0x12);
    check("inw", RAX_AFTER("inw %%dx, %%ax", PATTERN, UART_DIVISOR_LOW),
          PATTERN >> 16 << 16 | 0x1234);
    outw(UART_DIVISOR_LOW, 0x0201);
    check("outw, low byte", inb(UART_DIVISOR_LOW), 0x01);
    check("outw, high byte", inb(UART_DIVISOR_HIGH), 0x02);

    /* A wide access reaches consecutive registers: divisor, FIFO, line control. */
    uint32_t line = LINE_DIVISOR_LATCH | LINE_EVEN_PARITY | LINE_8_BITS;
    outl(UART_DIVISOR_LOW, line << 24 | FIFO_ENABLE << 16 | 0x000c);
    check("outl and inl", RAX_AFTER("inl %%dx, %%eax", PATTERN, UART_DIVISOR_LOW),
          line << 24 | (ID_FIFO_ENABLED | ID_NOTHING_PENDING) << 16 | 0x000c);

    outb(UART_LINE_CONTROL, LINE_8_BITS);
    check("hides the interrupt mask", inb(UART_INTERRUPTS), INTERRUPT_ON_ERROR);
    outb(UART_INTERRUPTS, 0);
}

static void loopback(void)
{
    check_group("loopback");
    outb(UART_MODEM_CONTROL, MODEM_LOOPBACK | MODEM_OUTPUTS);
    check("modem control", inb(UART_MODEM_CONTROL), MODEM_LOOPBACK | MODEM_OUTPUTS);
    check("modem lines high", inb(UART_MODEM_STATUS) & MODEM_INPUTS, MODEM_INPUTS);
    outb(UART_MODEM_CONTROL, MODEM_LOOPBACK);
    check("modem lines low", inb(UART_MODEM_STATUS) & MODEM_INPUTS, 0);

    outb(UART_FIFO_CONTROL, FIFO_ENABLE | FIFO_CLEAR_INPUT);
    check("idle", inb(UART_LINE_STATUS), STATUS_ALL_SENT);
    for (uint8_t i = 0; i < FIFO_SIZE; i++)
        outb(UART_DATA, (uint8_t)~i);
    check("data ready", inb(UART_LINE_STATUS), STATUS_ALL_SENT | STATUS_DATA_READY);
    for (uint8_t i = 0; i < FIFO_SIZE; i++)
        check("bytes in order", inb(UART_DATA), (uint8_t)~i);
    check("drained", inb(UART_LINE_STATUS), STATUS_ALL_SENT);

    outb(UART_DATA, 'x');
    outb(UART_FIFO_CONTROL, FIFO_ENABLE | FIFO_CLEAR_INPUT);
    check("cleared", inb(UART_LINE_STATUS), STATUS_ALL_SENT);

    outb(UART_FIFO_CONTROL, 0);
    check("FIFO off", inb(UART_INTERRUPT_ID), ID_NOTHING_PENDING);
    outb(UART_DATA, 'y');
    check("a byte without the FIFO", inb(UART_DATA), 'y');
    outb(UART_MODEM_CONTROL, 0);
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    unclaimed_ports();
    scratch_register();
    divisor_latch();
    loopback();
    return check_report();
}
