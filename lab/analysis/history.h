/*
 * The branch history buffer (BHB): a shift register. Each taken branch shifts it left by two and
 * XORs in a footprint of its address and its target, so a branch is forgotten `depth` branches
 * later. Nothing else ever clears it.
 */
#ifndef LAB_ANALYSIS_HISTORY_H
#define LAB_ANALYSIS_HISTORY_H

#include "lib/policy/profiles.h"

#define HISTORY_SHIFT 2
#define HISTORY_WORDS (HISTORY_SHIFT * HISTORY_MAX_DEPTH / 64 + 1)

#define FOOTPRINT_BRANCH_BYTES 3 /* no footprint uses a higher byte of the branch's address */

struct history {
    uint32_t bits;
    uint64_t words[HISTORY_WORDS]; /* the newest branch is in the low bits of the first */

    /* A footprint is all XORs, so each byte's share in it can be worked out beforehand. */
    uint16_t branch_share[FOOTPRINT_BRANCH_BYTES][256];
    uint16_t target_share[256];
};

void history_init(struct history *history, const struct predictor_profile *profile);
void history_push(struct history *history, uint64_t last_byte, uint64_t target);

/* 64 bits that stand for the whole register together with `address`. */
uint64_t history_hash(const struct history *history, uint64_t address);

#endif
