/*
 * Like any device model, the victim dispatches a guest's request through a function pointer. It
 * cooperates: it tells the guest its addresses, and its targets touch only its own two lines.
 */
#include "vmm-user/victim.h"

#include "lib/policy/trainings.h"
#include "vmm-user/calls.h"
#include "vmm-user/probe.h"
#include "vmm-user/victim_branch.h"
#include "vmm-user/victim_measurement.h"

static _Alignas(CACHE_LINE_SIZE) victim_handler *const handlers[] = {
    [VICTIM_TAKE_T0] = victim_t0,
    [VICTIM_TAKE_T1] = victim_t1,
    [VICTIM_TAKE_NEUTRAL] = victim_neutral,
    victim_neutral,
};

static void begin_experiment(uint32_t training)
{
    if (training >= LAB_TRAINING_COUNT || trainings[training].is_control)
        return;
    vmm_log(LAB_LOG_EXPERIMENT "training=%s branch=%lx t0=%lx t1=%lx", trainings[training].name,
            (uint64_t)victim_jump, (uint64_t)victim_t0, (uint64_t)victim_t1);
}

static uint32_t victim_read(uint16_t offset)
{
    switch (offset) {
    case VICTIM_BRANCH:
        return (uint32_t)(uint64_t)victim_jump;
    case VICTIM_T0:
        return (uint32_t)(uint64_t)victim_t0;
    case VICTIM_T1:
        return (uint32_t)(uint64_t)victim_t1;
    default:
        return UINT32_MAX;
    }
}

static OUT_OF_LINE void write_control(uint16_t offset, uint32_t value)
{
    switch (offset) {
    case VICTIM_BEGIN:
        begin_experiment(value);
        break;
    case VICTIM_MEASURE:
        measurement_start(value);
        break;
    case VICTIM_REVEAL:
        measurement_reveal(value != 0);
        break;
    case VICTIM_LAP:
        measurement_lap();
        break;
    case VICTIM_FINISH:
        measurement_finish();
        break;
    default:
        break;
    }
}

/*
 * Every request takes the same path to the branch, so only the guest's history tells them apart.
 * That is also why each one evicts, measured or not: to ask would take a branch.
 */
static void victim_write(uint16_t offset, uint32_t value)
{
    if (UNLIKELY(offset != VICTIM_REQUEST)) {
        write_control(offset, value);
        return;
    }
    victim_handler *const *slot = &handlers[value % COUNT_OF(handlers)];

    probe_evict(slot);
    victim_branch(slot);
    if (UNLIKELY(measurement_running))
        measurement_after_request(*slot == victim_neutral);
}

const struct device victim_device = {
    .first_port = LAB_PORT_VICTIM,
    .port_count = VICTIM_PORTS,
    .width = sizeof(uint32_t),
    .read = victim_read,
    .write = victim_write,
};
