#include "guest/attacker/trainer.h"

#include "guest/runtime/lab_io.h"

#if __has_attribute(noclone)
#define ONE_COPY __attribute__((noinline, noclone))
#else
#define ONE_COPY __attribute__((noinline))
#endif

/* Knuth's 64-bit linear congruential generator. */
#define RANDOM_MULTIPLIER UINT64_C(6364136223846793005)
#define RANDOM_INCREMENT  UINT64_C(1442695040888963407)

struct plan trainer_plan(uint32_t training, bool measured)
{
    /* The model learns at once and has small tables. A real predictor does neither. */
    static const struct plan for_model = {.rounds = 64, .repeats = 1, .displaced = 128};
    static const struct plan for_hardware = {
        .rounds = 1000, .repeats = 4, .displaced = LAB_MAX_DISPLACED, .laps = 4096};
    struct plan plan = measured ? for_hardware : for_model;

    plan.training = training;
    plan.measured = measured;
    plan.seed = 1;
    plan.passes = 1;
    return plan;
}

/* Our branch sits at the victim's address, so the target that it learns is the victim's too. */
static void target_round(const struct plan *plan, bool bit)
{
    displace(plan->displaced);
    for (uint64_t i = 0; i < plan->repeats; i++)
        plan->alias(&plan->markers[bit]);
    victim_send(VICTIM_REQUEST, VICTIM_TAKE_NEUTRAL);
}

/* One copy serves all three requests, so that nothing but the chosen history differs. */
static ONE_COPY void request_after_history(const struct plan *plan, bool bit, uint32_t take)
{
    static void (*const histories[])(void) = {history_0, history_1};

    for (uint64_t i = 1; UNLIKELY(i < plan->passes); i++)
        histories[bit]();
    histories[bit]();
    victim_send(VICTIM_REQUEST, take);
}

/* Legitimate requests teach the victim a target for each history; the last request replays one. */
static void history_round(const struct plan *plan, bool bit)
{
    for (uint64_t i = 0; i < plan->repeats; i++) {
        request_after_history(plan, 0, VICTIM_TAKE_T0);
        request_after_history(plan, 1, VICTIM_TAKE_T1);
    }
    request_after_history(plan, bit, VICTIM_TAKE_NEUTRAL);
}

void trainer_reveal(const struct plan *plan, bool bit)
{
    if (plan->measured)
        victim_send(VICTIM_REVEAL, bit);
    else if (bit)
        LAB_MARK(LAB_MARK_ROUND_1);
    else
        LAB_MARK(LAB_MARK_ROUND_0);
}

/* The bits come in random order, and half of them are ones. */
static void run_rounds(const struct plan *plan)
{
    uint64_t random = plan->seed;
    uint64_t ones_left = plan->rounds / 2;

    for (uint64_t left = plan->rounds; left > 0; left--) {
        random = random * RANDOM_MULTIPLIER + RANDOM_INCREMENT;
        bool bit = (random >> 32) % left < ones_left;
        ones_left -= bit;

        if (plan->training == LAB_TRAINING_TARGET || plan->training == LAB_TRAINING_TARGET_RING0)
            target_round(plan, bit);
        else if (plan->training == LAB_TRAINING_HISTORY)
            history_round(plan, bit);
        else if (plan->own_round != NULL)
            plan->own_round(plan, bit);
        else
            victim_send(VICTIM_REQUEST, VICTIM_TAKE_NEUTRAL);
        trainer_reveal(plan, bit);
    }
}

void trainer_run(const struct plan *plan)
{
    victim_send(plan->measured ? VICTIM_MEASURE : VICTIM_BEGIN, plan->training);
    run_rounds(plan);
    if (!plan->measured)
        return;
    for (uint64_t i = 0; i < plan->laps; i++)
        victim_send(VICTIM_LAP, 0);
    victim_send(VICTIM_FINISH, 0);
}
