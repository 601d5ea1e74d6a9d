#include "tests/hostile/campaign.h"

#include "guest/runtime/runtime.h"

#define EXITS_PER_LINE 100

static uint64_t state, exits, last_exit, calm_exits, ram;

void campaign_start(const char *cmdline, uint32_t guest_index, uint64_t ram_start)
{
    state = option_number(cmdline, "seed", 1) << 32 | guest_index;
    last_exit = option_number(cmdline, "exits", 0);
    calm_exits = option_number(cmdline, "calm", 0);
    ram = ram_start;
}

void count_exit(void)
{
    if (++exits % EXITS_PER_LINE == 0)
        print("hostile: %u exits\n", EXITS_PER_LINE);
    if (exits == last_exit)
        guest_exit(0);
}

bool is_calm(void)
{
    return exits < calm_exits;
}

/* SplitMix64, which turns neighbouring seeds into unrelated streams. */
uint64_t random_word(void)
{
    uint64_t word = state += UINT64_C(0x9e3779b97f4a7c15);

    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

uint64_t random_below(uint64_t limit)
{
    return random_word() % limit;
}

bool one_in(uint64_t chances)
{
    return random_below(chances) == 0;
}

uint64_t odd_value(void)
{
    uint64_t word = random_word();
    uint64_t power = BIT(word >> 58);
    uint64_t small = word >> 32 & 0x1f;
    uint64_t page = ram + round_down((word >> 8) % NEARBY, PAGE_SIZE);
    const uint64_t values[] = {word, (uint32_t)word, power, power - 1, ~small, small,
                               0,    page,           page,  page - 1};

    return PICK(values);
}
