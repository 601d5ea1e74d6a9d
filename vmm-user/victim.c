/*
 * Like any device model, the victim dispatches a guest's request through a function pointer. It
 * cooperates: it tells the guest its addresses, and its targets do nothing.
 */
#include "vmm-user/victim.h"

#include "abi/lab.h"
#include "vmm-user/calls.h"

typedef void handler(void);

/* In victim_branch.asm. */
void victim_branch(handler *const *slot);
handler victim_t0, victim_t1, victim_neutral;

static handler *const handlers[] = {
    [VICTIM_TAKE_T0] = victim_t0,
    [VICTIM_TAKE_T1] = victim_t1,
    [VICTIM_TAKE_NEUTRAL] = victim_neutral,
    victim_neutral,
};

static OUT_OF_LINE void begin_experiment(uint32_t training)
{
    if (training != LAB_TRAINING_TARGET && training != LAB_TRAINING_HISTORY)
        return;
    vmm_log(LAB_LOG_EXPERIMENT "training=%s branch=%lx t0=%lx t1=%lx",
            training == LAB_TRAINING_TARGET ? "target" : "history", (uint64_t)victim_branch,
            (uint64_t)victim_t0, (uint64_t)victim_t1);
}

static uint32_t victim_read(uint16_t offset)
{
    switch (offset) {
    case VICTIM_BRANCH:
        return (uint32_t)(uint64_t)victim_branch;
    case VICTIM_T0:
        return (uint32_t)(uint64_t)victim_t0;
    case VICTIM_T1:
        return (uint32_t)(uint64_t)victim_t1;
    default:
        return UINT32_MAX;
    }
}

/* Every request takes the same path to the branch, so only the guest's history tells them apart. */
static void victim_write(uint16_t offset, uint32_t value)
{
    if (LIKELY(offset == VICTIM_REQUEST))
        victim_branch(&handlers[value % COUNT_OF(handlers)]);
    else if (offset == VICTIM_BEGIN)
        begin_experiment(value);
}

const struct device victim_device = {
    .first_port = LAB_PORT_VICTIM,
    .port_count = VICTIM_PORTS,
    .width = sizeof(uint32_t),
    .read = victim_read,
    .write = victim_write,
};
