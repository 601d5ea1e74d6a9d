#include "lab/analysis/predictor.h"

#include <string.h>

/* Above the address bits of any profile. */
#define TAG_USER  BIT(62)
#define TAG_GUEST BIT(63)

void predictor_init(struct predictor *predictor, const struct predictor_profile *profile)
{
    predictor->profile = profile;
    history_init(&predictor->history, profile);
    predictor_barrier(predictor);
}

void predictor_barrier(struct predictor *predictor)
{
    memset(predictor->by_address_used, 0, sizeof predictor->by_address_used);
    predictor->by_history_used = 0;
}

/* Branches with the same key are one branch to the predictor. That is all there is to VMSCAPE. */
static uint64_t key_of(const struct predictor_profile *profile, enum mode mode, uint64_t address)
{
    uint64_t key = address & (BIT(profile->address_bits) - 1);
    if (profile->tags_privilege && (mode == MODE_HOST_USER || mode == MODE_GUEST_USER))
        key |= TAG_USER;
    if (profile->tags_guest && mode_is_guest(mode))
        key |= TAG_GUEST;
    return key;
}

/* Stores `entry` and returns its key's old target. A full set drops its least recently used. */
static uint64_t exchange(struct target_entry *set, uint8_t *used, size_t ways,
                         struct target_entry entry)
{
    uint64_t key = entry.key;
    size_t count = *used;

    /* The new entry goes first, and pushes the others back as far as the one that it replaces. */
    for (size_t way = 0; way < count; way++) {
        struct target_entry pushed = set[way];
        set[way] = entry;
        if (pushed.key == key)
            return pushed.target;
        entry = pushed;
    }
    if (count < ways)
        set[(*used)++] = entry;
    return NO_PREDICTION;
}

uint64_t predictor_run(struct predictor *predictor, enum mode mode, const struct branch *branch)
{
    uint64_t last_byte = branch->from + branch->length - 1;
    uint64_t predicted = NO_PREDICTION;

    if (branch_is_indirect(branch)) {
        uint64_t key = key_of(predictor->profile, mode, last_byte);
        size_t set = key % ADDRESS_TABLE_SETS;
        uint64_t by_address = exchange(predictor->by_address[set], &predictor->by_address_used[set],
                                       ADDRESS_TABLE_WAYS, (struct target_entry){key, branch->to});

        uint64_t hash = history_hash(&predictor->history, key);
        uint64_t by_history = exchange(predictor->by_history, &predictor->by_history_used,
                                       HISTORY_TABLE_WAYS, (struct target_entry){hash, branch->to});
        predicted = by_history != NO_PREDICTION ? by_history : by_address;
    }
    history_push(&predictor->history, last_byte, branch->to);
    return predicted;
}
