/* Why a modelled cell has no verdict. */
#ifndef LAB_ANALYSIS_DOUBT_H
#define LAB_ANALYSIS_DOUBT_H

#include "lib/base.h"

enum doubt {
    DOUBT_NONE,

    /* What the rounds, the profile or the model cannot decide. */
    DOUBT_NO_ROUNDS,
    DOUBT_RETURN,
    DOUBT_FEW_ROUNDS,
    DOUBT_DEPTH,
    DOUBT_FLAT_LOOP,

    /* What is wrong with the attack itself. */
    DOUBT_UNTRAINED,
    DOUBT_WRONG_ADDRESS,
    DOUBT_WRONG_TARGET,
    DOUBT_OTHER_CORE,
    DOUBT_IGNORES_BIT,
    DOUBT_ONE_BIT,
    DOUBT_COUNT,
};

/* NULL for DOUBT_NONE. */
extern const char *const doubt_texts[DOUBT_COUNT];

static inline bool doubt_blames_attacker(enum doubt doubt)
{
    return doubt >= DOUBT_UNTRAINED;
}

#endif
