/* The table of trainings: one row for each LAB_TRAINING_ value. */
#ifndef LIB_POLICY_TRAININGS_H
#define LIB_POLICY_TRAININGS_H

#include "abi/lab.h"
#include "lib/policy/defences.h"

struct training {
    const char *name;      /* for the attacker's training=, the victim's log, traces and reports */
    uint8_t architectures; /* whose attacker has it */
    bool is_control;       /* it trains nothing, and shows what a measurement sees by chance */
    bool needs_depth;      /* its verdict turns on how many branches the history holds */
    bool in_ring0;         /* of the guest; the others train from its ring 3 */
    bool on_sibling;       /* one guest trains on the thread beside that of the victim's guest */
    const char *note;      /* what every report says beside its cells, or NULL */
};

extern const struct training trainings[LAB_TRAINING_COUNT];

/* Whether it has a row in that architecture's demo. The sibling has a demo of its own. */
static inline bool training_is_attack_on(size_t training, enum architecture architecture)
{
    return (trainings[training].architectures & BIT(architecture)) &&
           !trainings[training].is_control && !trainings[training].on_sibling;
}

#endif
