/* What a trace consists of, whichever engine made it. docs/trace-format.md gives the file form. */
#ifndef LAB_TRACE_EVENT_H
#define LAB_TRACE_EVENT_H

#include "lib/measure/cpu_name.h"
#include "lib/measure/runs.h"
#include "lib/policy/profiles.h"

#define TRACE_MAX_CPUS    64
#define TRACE_ENGINE_SIZE 32
#define TRACE_KERNEL_SIZE 65

enum mode {
    MODE_HOST_KERNEL, /* the hypervisor */
    MODE_HOST_USER,   /* the VMM */
    MODE_GUEST_KERNEL,
    MODE_GUEST_USER,
    MODE_FIRMWARE, /* EL3 */
    MODE_COUNT,
};

enum branch_kind {
    BRANCH_JUMP,
    BRANCH_CONDITIONAL,
    BRANCH_CALL,
    BRANCH_RETURN,
    BRANCH_INDIRECT_JUMP,
    BRANCH_INDIRECT_CALL,
    BRANCH_KIND_COUNT,
};

extern const char *const mode_names[MODE_COUNT];
extern const char *const branch_kind_names[BRANCH_KIND_COUNT];

static inline bool mode_is_guest(enum mode mode)
{
    return mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
}

static inline bool mode_is_user(enum mode mode)
{
    return mode == MODE_HOST_USER || mode == MODE_GUEST_USER;
}

/* A taken near branch. Ring changes, VM entries and VM exits appear as changes of mode only. */
struct branch {
    enum branch_kind kind;
    uint8_t length;
    uint64_t from; /* address of its first byte */
    uint64_t to;
};

static inline bool branch_is_indirect(const struct branch *branch)
{
    return branch->kind == BRANCH_INDIRECT_JUMP || branch->kind == BRANCH_INDIRECT_CALL;
}

struct msr_write {
    uint32_t index;
    uint64_t value;
};

/* Instructions of the host that cost far more than others, or that a rule needs. An MSR write is an
 * event of its own. */
enum operation {
    OPERATION_CR3_WRITE,
    OPERATION_FPU_SWITCH, /* FXSAVE, XSAVE and their kin, and their opposites */
    OPERATION_RDMSR,
    OPERATION_VMREAD,
    OPERATION_VMWRITE,
    OPERATION_VMLOAD,
    OPERATION_VMSAVE,
    OPERATION_SLEEP, /* HLT or MWAIT */
    OPERATION_CLRBHB,
    OPERATION_MMU_OFF, /* the firmware turned its own MMU off */
    OPERATION_MMU_ON,
    OPERATION_LFENCE,
    OPERATION_SERIALISE, /* CPUID or SERIALIZE */
    OPERATION_IRET,
    OPERATION_DSB, /* of both reads and writes */
    OPERATION_ISB,
    OPERATION_SB,
    OPERATION_COUNT,
};

#define X86_OPERATION_COUNT OPERATION_CLRBHB /* the costly ones, which the benchmark lists */

extern const char *const operation_names[OPERATION_COUNT];

enum program {
    PROGRAM_HYPERVISOR,
    PROGRAM_VMM,
    PROGRAM_GUEST,
    PROGRAM_COUNT,
};

/* A scenario's keys that are 0 or 1. */
enum scenario_flag {
    SCENARIO_DETAILED = 1 << 0,  /* the trace holds fences, mmu-on, and which guest runs */
    SCENARIO_MAY_WASTE = 1 << 1, /* the hypervisor does not promise to clear only when it must */

    /* What the hypervisor has put in force. */
    SCENARIO_LEGACY_IBRS = 1 << 2,
    SCENARIO_GUEST_BARRIER = 1 << 3,
    SCENARIO_EXIT_BARRIER = 1 << 4,
    SCENARIO_SBPB = 1 << 5, /* the barrier is SBPB */

    /* What its log or its options tell people is in force. */
    SCENARIO_CLAIMS_IBPB = 1 << 6,
    SCENARIO_CLAIMS_CLEAR = 1 << 7,
    SCENARIO_CLAIMS_EXIT_BARRIER = 1 << 8,
    SCENARIO_CLAIMS_LEGACY_IBRS = 1 << 9,
    SCENARIO_CLAIMS_ENTRY = 1 << 10,
    SCENARIO_CLAIMS_GUEST_BARRIER = 1 << 11,

    SCENARIO_RARE_WAYS = 1 << 12,      /* it is the demo's, for the checker alone */
    SCENARIO_CLEAR_BY_SHAPE = 1 << 13, /* where its BHB sequence lies is unknown */
    SCENARIO_STIBP = 1 << 14,          /* the hypervisor has put it in force */
};

#define SCENARIO_FLAG_COUNT 15

/* From the lowest bit up. */
extern const char *const scenario_flag_names[SCENARIO_FLAG_COUNT];

/* One guest under one decision. */
struct scenario {
    enum defence defence;              /* what the hypervisor says that it selected */
    const struct cpu_profile *profile; /* the CPU that it decided for, or NULL for its own */
    uint64_t clear_start, clear_end;   /* where its BHB sequence lies; the end is exclusive */
    char engine[TRACE_ENGINE_SIZE];    /* what it ran on; "" for the engine that the file names */
    char kernel[TRACE_KERNEL_SIZE];    /* the release of the Linux that is the host, or "" */
    enum architecture architecture;
    uint8_t bhb_outer, bhb_inner; /* the counts that bhb_counts= gave, or 0 */
    uint8_t threads;              /* of each core, whose CPUs have numbers in a row; 0 means 1 */
    uint32_t flags;               /* a set of enum scenario_flag */
    uint64_t code[PROGRAM_COUNT]; /* the code_id() of each, or 0 if unknown */
};

static inline bool is_in_clear(const struct scenario *scenario, uint64_t address)
{
    return address >= scenario->clear_start && address < scenario->clear_end;
}

/* The victim's addresses, for the rounds that follow. */
struct experiment {
    uint32_t training; /* a LAB_TRAINING_ value */
    uint64_t branch;   /* first byte of the victim's indirect branch */
    uint64_t t0, t1;
    enum mode victim; /* in which that branch runs: the VMM's, but for made-up traces */
};

static inline bool is_victim(const struct experiment *experiment, enum mode mode,
                             const struct branch *branch)
{
    return branch->from == experiment->branch && mode == experiment->victim;
}

/* The CPU on which the demo ran its native check. */
struct machine {
    struct cpu_name name;
    const struct cpu_profile *nearest;
};

/* One run of that check. */
struct measured_run {
    uint32_t training;
    enum defence defence;
    struct run run;
};

enum event_kind {
    EVENT_SCENARIO,
    EVENT_EXPERIMENT,
    EVENT_MODE, /* the next instruction runs in another mode; opens each CPU in a scenario */
    EVENT_BRANCH,
    EVENT_MSR_WRITE, /* a WRMSR that the hypervisor executed */
    EVENT_ROUND,     /* the victim's last branch ended a round with this bit */
    EVENT_OPERATION,
    EVENT_LAP,           /* a mark of the benchmark guest */
    EVENT_FIRMWARE_CALL, /* an SMC that the hypervisor executed */
    EVENT_GUEST,         /* whose guest code runs on this CPU from here on */
    EVENT_MACHINE,
    EVENT_MEASURED,
};

struct event {
    enum event_kind kind;
    uint32_t cpu;
    uint64_t instructions; /* run on this CPU since its last event, this one's own included */
    union {
        struct scenario scenario;
        struct experiment experiment;
        struct machine machine;
        struct measured_run measured;
        enum mode mode;
        struct branch branch;
        struct msr_write msr_write;
        bool bit;
        enum operation operation;
        uint32_t lap;      /* a LAB_LAP_ value */
        uint32_t function; /* of a firmware call */
        uint64_t guest;    /* any number that tells it from the others; 0 for none */
    };
};

#endif
