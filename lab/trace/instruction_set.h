/* What the decoder asks of an architecture about each instruction. */
#ifndef LAB_TRACE_INSTRUCTION_SET_H
#define LAB_TRACE_INSTRUCTION_SET_H

#include "lab/trace/decode.h"

#define NO_OPERATION OPERATION_COUNT
#define NO_BRANCH    BRANCH_KIND_COUNT
#define MAX_EFFECTS  2
#define NO_MARK      0

struct instruction_set {
    enum branch_kind (*branch_kind_of)(const struct instruction *instruction);
    uint32_t (*mark_of)(const struct instruction *instruction); /* a LAB_MARK_ value */
    bool (*host_event_of)(const struct instruction *instruction, struct event *event);

    /* What shows only once the next instruction is known. Returns how many events that makes. */
    size_t (*effects_of)(const struct instruction *last, const struct instruction *following,
                         struct event events[MAX_EFFECTS]);

    /* Whether it ends an interrupt handler. NULL where the hypervisor is never interrupted. */
    bool (*ends_handler)(const struct instruction *instruction);
};

extern const struct instruction_set x86_instructions, arm64_instructions;

#endif
