/* Puts the loader's decision in force, and serves the guest's own calls for one. */
#include "abi/lab.h"
#include "hv/arm64/el2.h"
#include "lib/smccc.h"

uint32_t defence_loops, defence_call;
const uint8_t *guest_vectors;

void defence_choose(const struct boot_scenario *scenario, uint64_t ram)
{
    static const uint8_t *const tables[DEFENCE_COUNT] = {
        [DEFENCE_NONE] = vectors_none,
        [DEFENCE_LOOP] = vectors_loop,
        [DEFENCE_FIRMWARE] = vectors_firmware,
        [DEFENCE_CLRBHB] = vectors_clrbhb,
    };

    guest_vectors = tables[scenario->defences.flush];
    defence_loops = scenario->defences.loops;
    defence_call = scenario->defences.firmware_call;
    log_lines(scenario->words.notes);
    log_lines(scenario->words.verdict);
    log_record(LAB_LOG_SCENARIO "defence=%s %s clear=%lx-%lx ram=%lx-%lx", scenario->words.defence,
               scenario->words.names, (uint64_t)vectors_loop,
               (uint64_t)vectors_loop + VECTOR_TABLE_SIZE, ram, ram + scenario->ram_size);
}

/* Nothing is ever owed: the defence has run by the time that C code sees an exit. */
bool flush_is_selected(void)
{
    return false;
}

/* The vectors are loaded on every entry to the guest. */
void defence_begin(void)
{
}

void defence_change_guest(void)
{
    if (boot_record->cpu.workaround_1 == SMCCC_PRESENT)
        CALL_SERVICE(smc, SMCCC_WORKAROUND_1, 0);
}

void defence_end(struct cpu *cpu)
{
    (void)cpu;
    defence_change_guest();
}

int64_t defence_read_spec_ctrl(const struct cpu *cpu)
{
    (void)cpu;
    return VMM_ERROR_NO_CALL;
}

static int32_t firmware_answer(uint32_t workaround)
{
    return workaround == SMCCC_WORKAROUND_1 ? boot_record->cpu.workaround_1
                                            : boot_record->cpu.workaround_3;
}

/* The guest is offered what the firmware has. The exit itself may clear the history, too. */
static int64_t offer(uint32_t workaround)
{
    int32_t answer = firmware_answer(workaround);

    if (answer == SMCCC_PRESENT || answer == SMCCC_NOT_NEEDED)
        return answer;
    return workaround == SMCCC_WORKAROUND_3 && guest_vectors != vectors_none ? SMCCC_PRESENT
                                                                             : SMCCC_UNSUPPORTED;
}

/* WORKAROUND_3 does all that WORKAROUND_1 does, and the entry may have made either call already. */
static int64_t work_around(uint32_t workaround)
{
    uint32_t call = firmware_answer(workaround) == SMCCC_PRESENT ? workaround : SMCCC_WORKAROUND_1;

    if (firmware_answer(call) == SMCCC_PRESENT && defence_call != call &&
        defence_call != SMCCC_WORKAROUND_3)
        CALL_SERVICE(smc, call, 0);
    return MIN(offer(workaround), 0);
}

static bool is_workaround(uint32_t function)
{
    return function == SMCCC_WORKAROUND_1 || function == SMCCC_WORKAROUND_3;
}

OUT_OF_LINE void serve_guest_call(uint64_t *gpr)
{
    uint32_t function = (uint32_t)gpr[0];
    uint32_t argument = (uint32_t)gpr[1];

    if (function == PSCI_SYSTEM_OFF)
        guest_stop(VMM_STOP_EXITED, 0, "the guest turned the machine off");
    if (is_workaround(function))
        gpr[0] = (uint64_t)work_around(function);
    else if (function == SMCCC_ARCH_FEATURES && is_workaround(argument))
        gpr[0] = (uint64_t)offer(argument);
    else
        gpr[0] = (uint64_t)smccc_discover(function, argument);
}
