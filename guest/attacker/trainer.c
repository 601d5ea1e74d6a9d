#include "guest/attacker/trainer.h"

#include "abi/lab.h"

/* In branches.asm. */
void history_0(void);
void history_1(void);
void displace(void);

/* Knuth's 64-bit linear congruential generator. */
#define RANDOM_MULTIPLIER UINT64_C(6364136223846793005)
#define RANDOM_INCREMENT  UINT64_C(1442695040888963407)

/* Our branch sits at the victim's address, so the target that it learns is the victim's too. */
static void target_round(const struct plan *plan, bool bit)
{
    for (uint64_t i = 0; i < plan->displacements; i++)
        displace();
    plan->alias(&plan->markers[bit]);
    victim_request(VICTIM_TAKE_NEUTRAL);
}

/* One copy serves all three requests, so that nothing but the chosen history differs. */
static __attribute__((noinline, noclone)) void request_after_history(bool bit, uint32_t take)
{
    static void (*const histories[])(void) = {history_0, history_1};

    histories[bit]();
    victim_request(take);
}

/* Two legitimate requests teach the victim a target for each history; the third replays one. */
static void history_round(bool bit)
{
    request_after_history(0, VICTIM_TAKE_T0);
    request_after_history(1, VICTIM_TAKE_T1);
    request_after_history(bit, VICTIM_TAKE_NEUTRAL);
}

/* The bits come in random order, and half of them are ones. */
void trainer_run(const struct plan *plan)
{
    uint64_t random = plan->seed;
    uint64_t ones_left = plan->rounds / 2;

    for (uint64_t left = plan->rounds; left > 0; left--) {
        random = random * RANDOM_MULTIPLIER + RANDOM_INCREMENT;
        bool bit = (random >> 32) % left < ones_left;
        ones_left -= bit;

        if (plan->training == LAB_TRAINING_TARGET)
            target_round(plan, bit);
        else
            history_round(bit);
        reveal_bit(bit);
    }
}
