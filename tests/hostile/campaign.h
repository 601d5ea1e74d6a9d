/*
 * What the hostile guest and the hostile VMM share. Both take these options:
 *
 *   seed=N   with the guest's index, it decides everything that is tried
 *   exits=N  it ends with status 0 after that many, or else never
 *   calm=N   for that many exits, nothing is tried that is likely to end the guest
 */
#ifndef TESTS_HOSTILE_CAMPAIGN_H
#define TESTS_HOSTILE_CAMPAIGN_H

#include "lib/base.h"

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

/* Each guest's RAM in the tests is a few MiB, so its neighbours' would lie within this. */
#define NEARBY (32 * MIB)

void campaign_start(const char *cmdline, uint32_t guest_index, uint64_t ram_start);

/* Prints "hostile: N exits" after each N, since the end may come at any time. */
void count_exit(void);
bool is_calm(void);

uint64_t random_word(void);
uint64_t random_below(uint64_t limit);
bool one_in(uint64_t chances);

/* Often on the edge of something: a power of two, a small number, a page in or near RAM. */
uint64_t odd_value(void);

#endif
