/*
 * The two guests share no memory, and to wake each other they would have to exit. So they keep in
 * step by the TSC: time is cut into slots, and a slot's number gives its bit. The second guest
 * trains all through each slot, and so also between the other thread's flush and the victim's
 * branch. The slots suit Bochs, which runs two CPUs side by side at one tick an instruction.
 */
#include "guest/attacker/sibling.h"

#include "abi/lab.h"
#include "guest/runtime/runtime.h"
#include "lib/x86.h"

#define SLOT_TICKS  1536             /* for a trip with the long clear, and the wait before it */
#define REQUEST_AT  (SLOT_TICKS / 4) /* by then the victim's old entry has been displaced */
#define SPARE_SLOTS 8                /* the first guest starts later, and must not end later */

static uint64_t slot_now(void)
{
    return rdtsc() / SLOT_TICKS;
}

/* In any run of slots, as many have a one as have a zero, give or take two. */
static bool bit_of(const struct plan *plan, uint64_t slot)
{
    return __builtin_parityll(slot + plan->seed);
}

static void train(const struct plan *plan)
{
    for (uint64_t count = 0; count < plan->rounds + SPARE_SLOTS; count++) {
        uint64_t slot = slot_now();
        uint64_t end = (slot + 1) * SLOT_TICKS;
        const uint64_t *marker = &plan->markers[bit_of(plan, slot)];

        displace(plan->displaced);
        while (rdtsc() < end)
            plan->alias(marker);
    }
}

/* A request that outlasts its slot may have met either bit, and makes no round. */
static void make_requests(const struct plan *plan)
{
    victim_send(VICTIM_BEGIN, plan->training);
    for (uint64_t count = 0; count < plan->rounds; count++) {
        uint64_t slot = slot_now() + 1;

        while (rdtsc() < slot * SLOT_TICKS + REQUEST_AT)
            continue;
        victim_send(VICTIM_REQUEST, VICTIM_TAKE_NEUTRAL);
        if (slot_now() == slot)
            trainer_reveal(plan, bit_of(plan, slot));
    }
}

void sibling_run(const struct plan *plan)
{
    if (plan->measured || inl(LAB_PORT_CPUS + CPUS_COUNT) < 2) {
        print("attacker: training=sibling needs --cpus 2, and cannot be measured\n");
        guest_exit(GUEST_STATUS_BAD_OPTION);
    }
    if (inl(LAB_PORT_CPUS + CPUS_GUEST) == 0)
        make_requests(plan);
    else
        train(plan);
}
