#include "lab/analysis/history.h"

#include <string.h>

/* 2^64 divided by the golden ratio: odd, and with no pattern in its bits. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static uint16_t footprint_of(const struct footprint_bit *bits, uint32_t last_byte, uint32_t target)
{
    uint16_t footprint = 0;
    for (uint32_t i = 0; i < FOOTPRINT_BITS; i++) {
        if (((last_byte & bits[i].branch) != 0) != ((target & bits[i].target) != 0))
            footprint |= (uint16_t)BIT(i);
    }
    return footprint;
}

void history_init(struct history *history, const struct predictor_profile *profile)
{
    history->bits = HISTORY_SHIFT * profile->depth;
    memset(history->words, 0, sizeof history->words);
    for (uint32_t value = 0; value <= UINT8_MAX; value++) {
        for (uint32_t byte = 0; byte < FOOTPRINT_BRANCH_BYTES; byte++)
            history->branch_share[byte][value] =
                footprint_of(profile->footprint, value << 8 * byte, 0);
        history->target_share[value] = footprint_of(profile->footprint, 0, value);
    }
}

void history_push(struct history *history, uint64_t last_byte, uint64_t target)
{
    uint64_t footprint = history->target_share[target & UINT8_MAX];
    for (uint32_t byte = 0; byte < FOOTPRINT_BRANCH_BYTES; byte++)
        footprint ^= history->branch_share[byte][last_byte >> 8 * byte & UINT8_MAX];

    uint64_t *words = history->words;
    uint32_t top = history->bits / 64;
    for (uint32_t i = top; i > 0; i--)
        words[i] = words[i] << HISTORY_SHIFT | words[i - 1] >> (64 - HISTORY_SHIFT);
    words[0] = words[0] << HISTORY_SHIFT ^ footprint;
    words[top] &= BIT(history->bits % 64) - 1;
}

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 32) * HASH_MULTIPLIER;
    return (value ^ value >> 32) * HASH_MULTIPLIER;
}

uint64_t history_hash(const struct history *history, uint64_t address)
{
    uint64_t hash = address;
    for (uint32_t i = 0; i <= history->bits / 64; i++)
        hash = scramble(hash) ^ history->words[i];
    return hash;
}
