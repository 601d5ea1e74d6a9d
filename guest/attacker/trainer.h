/* The two ways to train the predictor against the victim. Each round tries to send one bit. */
#ifndef GUEST_ATTACKER_TRAINER_H
#define GUEST_ATTACKER_TRAINER_H

#include "lib/base.h"

struct plan {
    uint32_t training; /* a LAB_TRAINING_ value */
    uint64_t rounds;
    uint64_t seed;
    uint64_t displacements; /* runs of `displace` before target training */

    /* For target training: our own copies of the victim's branch and markers. */
    void (*alias)(const uint64_t *slot);
    uint64_t markers[2];
};

void trainer_run(const struct plan *plan);

/* Supplied by whoever links the trainer: how to reach the victim, and how to end a round. */
void victim_request(uint32_t take);
void reveal_bit(bool bit);

#endif
