/* Made-up event streams, fed straight into one analysis. */
#ifndef TESTS_UNIT_ANALYSIS_EVENTS_H
#define TESTS_UNIT_ANALYSIS_EVENTS_H

#include "lab/analysis/analysis.h"
#include "tests/unit/unit.h"

enum {
    SKYLAKE,
    ICELAKE,
    ALDERLAKE,
    ZEN4,
    ZEN5,
    X86_PROFILE_COUNT,
};

#define X86_PROFILES (BIT(X86_PROFILE_COUNT) - 1)
#define ALL_PROFILES NULL

#define KERNEL      UINT64_C(0xffffffff80100000)
#define CLEAR_START (KERNEL + 0x1000)
#define CLEAR_END   (CLEAR_START + 0x100)
#define VICTIM      0x401230
#define T0          0x401300
#define T1          0x401340
#define NEUTRAL     0x401380

static struct analysis analysis;
static uint32_t current_cpu;

/* Each event stands for one instruction. */
static inline void emit(struct event event)
{
    event.cpu = current_cpu;
    event.instructions = 1;
    analysis_add(&analysis, &event);
}

static inline void enter(enum mode mode)
{
    emit((struct event){.kind = EVENT_MODE, .mode = mode});
}

static inline void take(enum branch_kind kind, uint64_t from, uint64_t to)
{
    emit((struct event){.kind = EVENT_BRANCH, .branch = {kind, 2, from, to}});
}

static inline void take_many(unsigned count, enum branch_kind kind, uint64_t from, uint64_t to)
{
    for (unsigned i = 0; i < count; i++)
        take(kind, from, to);
}

static inline void write_msr(uint32_t index, uint64_t value)
{
    emit((struct event){.kind = EVENT_MSR_WRITE, .msr_write = {index, value}});
}

static inline void operate(enum operation operation)
{
    emit((struct event){.kind = EVENT_OPERATION, .operation = operation});
}

static inline void ibpb(void)
{
    write_msr(0x49, 1);
}

static inline void enter_clear(void)
{
    take(BRANCH_CALL, KERNEL, CLEAR_START);
}

static inline void leave_clear(void)
{
    take(BRANCH_RETURN, CLEAR_END - 1, KERNEL + 2);
}

static inline void inside_clear(unsigned branches, unsigned calls, unsigned returns)
{
    take_many(calls, BRANCH_CALL, CLEAR_START, CLEAR_START + 0x40);
    take_many(branches - calls - returns, BRANCH_JUMP, CLEAR_START + 0x80, CLEAR_END - 1);
    take_many(returns, BRANCH_RETURN, CLEAR_START + 0x60, CLEAR_START);
}

static inline void clear(unsigned branches, unsigned calls, unsigned returns)
{
    enter_clear();
    inside_clear(branches, calls, returns);
    leave_clear();
}

static inline void flush(enum defence defence)
{
    if (defence == DEFENCE_BHB_SHORT)
        clear(62, 6, 6);
    else if (defence == DEFENCE_BHB_LONG)
        clear(194, 13, 13);
    else if (defence == DEFENCE_IBPB)
        ibpb();
}

static inline void begin_scenario(enum defence defence)
{
    emit((struct event){
        .kind = EVENT_SCENARIO,
        .scenario = {.defence = defence, .clear_start = CLEAR_START, .clear_end = CLEAR_END}});
    enter(MODE_HOST_KERNEL);
}

static inline void begin_experiment_on(enum mode victim, uint32_t training)
{
    emit(
        (struct event){.kind = EVENT_EXPERIMENT, .experiment = {training, VICTIM, T0, T1, victim}});
}

static inline void begin_experiment(uint32_t training)
{
    begin_experiment_on(MODE_HOST_USER, training);
}

static inline void end_round(bool bit)
{
    emit((struct event){.kind = EVENT_ROUND, .bit = bit});
}

static inline void begin_trace(const struct cpu_profile *only)
{
    analysis_free(&analysis);
    analysis_start(&analysis, only);
    current_cpu = 0;
}

static inline const struct scenario_result *last_scenario(void)
{
    analysis_finish(&analysis);
    return &analysis.scenarios[analysis.scenario_count - 1];
}

static inline const struct cell *first_cell(size_t profile)
{
    return &last_scenario()->experiments[0].cells[profile];
}

/* A whole experiment of 64 rounds, half of them with each bit. */
static inline void play_rounds(void (*play)(bool bit))
{
    for (unsigned round = 0; round < 64; round++) {
        bool bit = __builtin_parity(round);
        play(bit);
        end_round(bit);
    }
}

#endif
