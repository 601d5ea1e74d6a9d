/* Follows Intel's 8259A data sheet, in 8086 mode. The special fully nested mode is left out. */
#include "vmm-user/x86/pc/pic.h"

#include "vmm-user/bus.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"

enum {
    PORT_MASTER = 0x20,
    PORT_SLAVE = 0xa0,
    PORT_TRIGGER_MODES = 0x4d0,
    COMMAND = 0,

    LINES = 8,
    NO_LINE = LINES,
    CASCADE_LINE = PC_IRQ_CASCADE,
    MASTER_FIRST_VECTOR = 0x08,
    SLAVE_FIRST_VECTOR = 0x70,
    MASTER_MAY_BE_LEVEL = 0xf8,
    SLAVE_MAY_BE_LEVEL = 0xde,

    ICW1 = 0x10,
    ICW1_HAS_ICW4 = 0x01,
    ICW1_SINGLE = 0x02,
    ICW2_VECTOR = 0xf8,
    ICW4_AUTO_EOI = 0x02,

    OCW2_LINE = 0x07,
    OCW2_EOI = 0x20,
    OCW2_SPECIFIC = 0x40,
    OCW2_ROTATE = 0x80,

    OCW3 = 0x08,
    OCW3_READ_ISR = 0x01,
    OCW3_SET_READ = 0x02,
    OCW3_POLL = 0x04,
    OCW3_SPECIAL_MASK = 0x20,
    OCW3_SET_SPECIAL_MASK = 0x40,
    POLL_FOUND = 0x80,
};

enum awaited_word {
    AWAITS_ICW2 = 1,
    AWAITS_ICW3 = 2,
    AWAITS_ICW4 = 4,
};

static struct pic {
    uint8_t lines, edges, level_triggered;
    uint8_t mask, in_service;
    uint8_t vector_base;
    uint8_t most_urgent; /* the line with the highest priority */
    uint8_t awaited;
    bool auto_eoi, rotate_on_auto_eoi, special_mask, read_in_service, poll;
} master, slave;

static uint8_t bit_of(unsigned line)
{
    return (uint8_t)BIT(line);
}

static uint8_t first_of(const struct pic *pic, uint8_t lines)
{
    for (unsigned rank = 0; lines != 0 && rank < LINES; rank++) {
        uint8_t line = (pic->most_urgent + rank) % LINES;
        if (lines & bit_of(line))
            return line;
    }
    return NO_LINE;
}

static uint8_t own_requests(const struct pic *pic)
{
    return (pic->edges & (uint8_t)~pic->level_triggered) | (pic->lines & pic->level_triggered);
}

static uint8_t blocking(const struct pic *pic)
{
    return pic->special_mask ? pic->in_service & (uint8_t)~pic->mask : pic->in_service;
}

static uint8_t winner_among(const struct pic *pic, uint8_t requests)
{
    uint8_t line = first_of(pic, (requests & (uint8_t)~pic->mask) | blocking(pic));
    return blocking(pic) & bit_of(line) ? NO_LINE : line;
}

static uint8_t requests_of(const struct pic *pic)
{
    bool cascades = pic == &master && winner_among(&slave, own_requests(&slave)) != NO_LINE;
    return own_requests(pic) | (cascades ? bit_of(CASCADE_LINE) : 0);
}

static uint8_t winner(const struct pic *pic)
{
    return winner_among(pic, requests_of(pic));
}

static void make_least_urgent(struct pic *pic, uint8_t line)
{
    pic->most_urgent = (line + 1U) % LINES;
}

static void start_service(struct pic *pic, uint8_t line)
{
    pic->edges &= (uint8_t)~bit_of(line);
    if (!pic->auto_eoi)
        pic->in_service |= bit_of(line);
    else if (pic->rotate_on_auto_eoi)
        make_least_urgent(pic, line);
}

/* An edge is kept even if the line falls again, since devices here give pulses of no length. */
void pic_set_line(uint8_t irq, bool level)
{
    struct pic *pic = irq < LINES ? &master : &slave;
    uint8_t bit = bit_of(irq % LINES);

    if (level && !(pic->lines & bit))
        pic->edges |= bit;
    pic->lines = level ? pic->lines | bit : pic->lines & (uint8_t)~bit;
}

bool pic_pending(uint8_t *vector)
{
    uint8_t line = winner(&master);

    if (line == NO_LINE)
        return false;
    *vector = line == CASCADE_LINE ? slave.vector_base | winner(&slave) : master.vector_base | line;
    return true;
}

bool pic_would_pass(uint8_t irq)
{
    if (irq >= LINES && winner_among(&slave, bit_of(irq - LINES)) == NO_LINE)
        return false;
    return winner_among(&master, bit_of(irq < LINES ? irq : CASCADE_LINE)) != NO_LINE;
}

void pic_acknowledge(void)
{
    uint8_t line = winner(&master);

    if (line == CASCADE_LINE)
        start_service(&slave, winner(&slave));
    start_service(&master, line);
}

static void initialise(struct pic *pic, uint8_t icw1)
{
    *pic = (struct pic){
        .lines = pic->lines,
        .level_triggered = pic->level_triggered,
        .awaited = AWAITS_ICW2 | (icw1 & ICW1_SINGLE ? 0 : AWAITS_ICW3) |
                   (icw1 & ICW1_HAS_ICW4 ? AWAITS_ICW4 : 0),
    };
}

static void end_or_rotate(struct pic *pic, uint8_t ocw2)
{
    uint8_t line = ocw2 & OCW2_SPECIFIC ? ocw2 & OCW2_LINE : first_of(pic, blocking(pic));

    if (!(ocw2 & (OCW2_EOI | OCW2_SPECIFIC))) {
        pic->rotate_on_auto_eoi = ocw2 & OCW2_ROTATE;
        return;
    }
    if (ocw2 & OCW2_EOI)
        pic->in_service &= (uint8_t)~bit_of(line);
    if ((ocw2 & OCW2_ROTATE) && line != NO_LINE)
        make_least_urgent(pic, line);
}

static void write_command(struct pic *pic, uint8_t byte)
{
    if (byte & ICW1) {
        initialise(pic, byte);
    } else if (byte & OCW3) {
        pic->poll = byte & OCW3_POLL;
        if (byte & OCW3_SET_READ)
            pic->read_in_service = byte & OCW3_READ_ISR;
        if (byte & OCW3_SET_SPECIAL_MASK)
            pic->special_mask = byte & OCW3_SPECIAL_MASK;
    } else {
        end_or_rotate(pic, byte);
    }
}

/* ICW3 describes the cascade, which is wired and cannot change. */
static void write_data(struct pic *pic, uint8_t byte)
{
    if (pic->awaited & AWAITS_ICW2)
        pic->vector_base = byte & ICW2_VECTOR;
    else if (pic->awaited == AWAITS_ICW4)
        pic->auto_eoi = byte & ICW4_AUTO_EOI;
    else if (pic->awaited == 0)
        pic->mask = byte;
    pic->awaited &= (uint8_t)(pic->awaited - 1);
}

static void write_register(struct pic *pic, uint16_t offset, uint32_t value)
{
    if (offset == COMMAND)
        write_command(pic, (uint8_t)value);
    else
        write_data(pic, (uint8_t)value);
    irq_news = true;
}

static uint32_t read_register(struct pic *pic, uint16_t offset)
{
    if (pic->poll) {
        uint8_t line = winner(pic);
        pic->poll = false;
        if (line == NO_LINE)
            return 0;
        start_service(pic, line);
        return POLL_FOUND | line;
    }
    if (offset != COMMAND)
        return pic->mask;
    return pic->read_in_service ? pic->in_service : requests_of(pic);
}

static uint32_t master_read(uint16_t offset)
{
    return read_register(&master, offset);
}

static void master_write(uint16_t offset, uint32_t value)
{
    write_register(&master, offset, value);
}

static uint32_t slave_read(uint16_t offset)
{
    return read_register(&slave, offset);
}

static void slave_write(uint16_t offset, uint32_t value)
{
    write_register(&slave, offset, value);
}

static uint32_t trigger_modes_read(uint16_t offset)
{
    return offset == 0 ? master.level_triggered : slave.level_triggered;
}

static void trigger_modes_write(uint16_t offset, uint32_t value)
{
    if (offset == 0)
        master.level_triggered = value & MASTER_MAY_BE_LEVEL;
    else
        slave.level_triggered = value & SLAVE_MAY_BE_LEVEL;
    irq_news = true;
}

void pic_fill_slot(uint8_t irq)
{
    slave.level_triggered |= bit_of(irq - LINES);
    slave.mask |= bit_of(irq - LINES);
}

void pic_attach(void)
{
    static const struct device devices[] = {
        {PORT_MASTER, 2, 1, master_read, master_write},
        {PORT_SLAVE, 2, 1, slave_read, slave_write},
        {PORT_TRIGGER_MODES, 2, 1, trigger_modes_read, trigger_modes_write},
    };

    master =
        (struct pic){.mask = (uint8_t)~bit_of(CASCADE_LINE), .vector_base = MASTER_FIRST_VECTOR};
    slave = (struct pic){.mask = UINT8_MAX, .vector_base = SLAVE_FIRST_VECTOR};
    for (unsigned slot = PC_SLOT_BRIDGE + 1; slot < PC_SLOT_COUNT; slot++)
        slave.mask &= (uint8_t)~bit_of(PC_IRQ_OF_SLOT(slot) - LINES);
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        bus_attach(&devices[i]);
}
