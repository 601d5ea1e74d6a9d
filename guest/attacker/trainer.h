/* The two ways to train the predictor against the victim. Each round tries to send one bit. */
#ifndef GUEST_ATTACKER_TRAINER_H
#define GUEST_ATTACKER_TRAINER_H

#include "lib/base.h"

struct plan {
    uint32_t training; /* a LAB_TRAINING_ value */
    bool measured;     /* the victim times its markers, and is told each bit afterwards */
    uint64_t rounds;
    uint64_t seed;
    uint64_t repeats;   /* of the training in each round */
    uint64_t passes;    /* through the history before each request, for a very deep one */
    uint64_t displaced; /* branches run before target training: LAB_MAX_DISPLACED at most */
    uint64_t laps;      /* round trips for the victim to time, if measured */

    /* For target training: our own copies of the victim's branch and markers. */
    void (*alias)(const uint64_t *slot);
    uint64_t markers[2];

    /* For a training that only one architecture has. */
    void (*own_round)(const struct plan *plan, bool bit);
};

/* The usual numbers, for the model or for a real predictor. The caller adds the addresses. */
struct plan trainer_plan(uint32_t training, bool measured);

void trainer_run(const struct plan *plan);

/* Ends a round, after its neutral request. */
void trainer_reveal(const struct plan *plan, bool bit);

/* In each architecture's assembly. */
void history_0(void);
void history_1(void);
void displace(uint64_t branches);

/* Supplied by whoever links the trainer: writes one of the victim's registers. */
void victim_send(uint16_t offset, uint32_t value);

#endif
