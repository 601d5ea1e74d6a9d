/*
 * Choosing the defence: a pure function from CPU facts and boot options to a decision with its
 * reason. The EFI file, the lab and the unit tests all compile this folder.
 */
#ifndef LIB_POLICY_POLICY_H
#define LIB_POLICY_POLICY_H

#include "lib/policy/defences.h"

/* MIDR_EL1, three fields of the ID registers, and what ARCH_FEATURES says of two calls. */
struct arm64_facts {
    uint32_t midr;
    uint8_t csv2, ecbhb, clrbhb;
    int32_t workaround_1, workaround_3;
};

struct cpu_facts {
    enum architecture architecture;
    struct arm64_facts arm64;

    /* x86: what CPUID and ARCH_CAPABILITIES say, unread. A leaf or MSR that the CPU lacks is 0. */
    uint32_t leaf1_eax, leaf1_ecx;
    uint32_t leaf5_ecx, leaf5_edx, leaf6_eax;
    uint32_t leaf7_edx, leaf7_2_edx;
    uint32_t leaf80000008_ebx, leaf80000021_eax, leaf80000021_ecx;
    uint32_t microcode; /* the revision, or 0 if it is not known */
    uint64_t arch_capabilities;
    char vendor[13];
    bool smt_active;
    bool smt_impossible; /* it is known that no sibling thread can ever run */
};

/* Fills in what CPUID tells at any privilege level: all but the two MSRs and SMT. */
void cpu_facts_read(struct cpu_facts *facts);

/* The same for a CPU that only `ask` knows. */
typedef struct cpuid cpuid_source(uint32_t leaf, uint32_t subleaf);
void cpu_facts_ask(struct cpu_facts *facts, cpuid_source *ask);

bool cpu_has_ibpb(const struct cpu_facts *facts);
bool cpu_has_sbpb(const struct cpu_facts *facts);
bool cpu_has_arch_capabilities(const struct cpu_facts *facts);
bool cpu_has_eibrs(const struct cpu_facts *facts);
bool cpu_has_auto_ibrs(const struct cpu_facts *facts);

/* Which of IBRS, STIBP and SSBD exist in SPEC_CTRL; 0 if the MSR does not. */
uint64_t cpu_spec_ctrl_bits(const struct cpu_facts *facts);

#define POLICY_MESSAGE_SIZE 256

#define ANY_CSTATE UINT8_MAX

struct idle_options {
    bool ibrs_off;      /* drop legacy IBRS in every state */
    bool halt;          /* do not use MWAIT */
    uint8_t max_cstate; /* 0 for plain MWAIT, with no choice of state */
};

/* How this very CPU sleeps, whatever profile= says. */
void policy_idle(struct idle_state states[IDLE_DEPTH_COUNT], const struct idle_options *options,
                 const struct cpu_facts *real);

struct decision {
    struct defences defences;

    /* The rest explains it. */
    enum architecture architecture; /* of the CPU decided for, which profile= may have changed */
    bool overridden;                /* flush= chose the defence */
    bool own_counts;                /* bhb_counts= chose the counts */
    struct idle_options idle;
    bool smt_off;                      /* the options keep sibling threads from running */
    const struct cpu_profile *profile; /* the CPU that profile= named, or NULL */
    const char *status;                /* Linux's status string */
    const char *reason;                /* one sentence */
    const char *ring0;                 /* what protects ring 0 from Spectre v2 */
    const char *ring0_note;            /* why spectre_v2= was not followed, or NULL */
    const char *smt_warning;           /* or NULL */
    char ignored[POLICY_MESSAGE_SIZE]; /* a line for each unknown option, or "" */
    char error[POLICY_MESSAGE_SIZE];   /* why policy_decide failed */
    size_t error_at;                   /* and where in the options the word at fault begins */
};

/*
 * `options` holds words separated by white space; of two with the same key the later one wins.
 * An unknown word is reported and ignored, as Linux does. A bad profile=, flush= or bhb_counts=
 * is an error, because going on would run another experiment than the one that was asked for.
 */
bool policy_decide(struct decision *decision, const struct cpu_facts *facts, const char *options);

/*
 * For a decision that this CPU is to carry out. A profile of another architecture is an error, and
 * the controls that the CPU lacks are left out. Legacy IBRS and IBPB stay, for ring 0 to try,
 * unless the microcode is barred.
 */
bool policy_decide_here(struct decision *decision, const struct cpu_facts *facts,
                        const char *options);

/* Whether that word of a command line is addressed to the policy, even if its value is bad. */
bool policy_reads(const char *word, enum architecture architecture);

/* What the hypervisor underneath `cpu` does to the decision's meaning, or NULL. */
const char *policy_nesting_note(const struct decision *decision, const struct cpu_facts *cpu);

#define NESTED_ON_INTEL                                                                            \
    "Under nested KVM on Intel, the outer kernel issues its own IBPB on each exit, so no flush "   \
    "here does not mean undefended."
#define NESTED_ON_AMD                                                                              \
    "On AMD, this Not affected rests on a flush that the hypervisor underneath may not make: KVM " \
    "issues none on a nested exit."

#endif
