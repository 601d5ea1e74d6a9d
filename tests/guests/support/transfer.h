/*
 * Builds INS and OUTS instructions, and plays the far end of their transfers: the UART in loopback.
 *
 * An element of any width starts at the data register, so its first byte goes through the FIFO and
 * shows order and count. Its other bytes meet the next three registers, and have values that those
 * registers read back.
 */
#ifndef TESTS_GUESTS_SUPPORT_TRANSFER_H
#define TESTS_GUESTS_SUPPORT_TRANSFER_H

#include "tests/guests/support/modes.h"

#define PREFIX_ES           0x26
#define PREFIX_CS           0x2e
#define PREFIX_SS           0x36
#define PREFIX_FS           0x64
#define PREFIX_GS           0x65
#define PREFIX_ADDRESS_SIZE 0x67
#define PREFIX_REP          0xf3

/* Fills the memory that a transfer must not touch. */
#define UNTOUCHED 0xee

enum direction {
    INS,
    OUTS,
};

const char *direction_name(enum direction direction);

/* Sets the trial's code and port. `prefixes` ends with a 0. */
void transfer_encode(struct trial *trial, const struct mode *mode, const uint8_t *prefixes,
                     enum direction direction, unsigned width);

uint8_t element_byte(unsigned element, unsigned byte);

/* Readies the UART to take elements or, for INS, to supply `count` of them and then a spare. */
void transfer_begin(enum direction direction, unsigned count);

/* Checks that the UART took or supplied exactly the first `count` elements. */
void transfer_check_device(enum direction direction, unsigned width, unsigned count);

#endif
