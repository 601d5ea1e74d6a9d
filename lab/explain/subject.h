/* The CPU that `airlock policy` explains: its facts, and what is not known of them. */
#ifndef LAB_EXPLAIN_SUBJECT_H
#define LAB_EXPLAIN_SUBJECT_H

#include "lab/explain/dump.h"
#include "lib/policy/profiles.h"

#define SUBJECT_TEXT_SIZE 256

/* A fact that the source does not give. The subject's facts then hold a likely value. */
enum gap {
    GAP_LEAF_7,
    GAP_LEAF_7_2,
    GAP_LEAF_80000008,
    GAP_LEAF_80000021,
    GAP_ARCH_CAPABILITIES,
    GAP_MICROCODE,
    GAP_HIDDEN_SBPB,
    GAP_CSV2,
    GAP_BHB_FEATURES,
    GAP_FIRMWARE,
    GAP_COUNT,
};

struct subject {
    char name[SUBJECT_TEXT_SIZE];
    char assumed[SUBJECT_TEXT_SIZE]; /* a sentence on what is assumed in any case, or "" */
    struct cpu_facts facts;
    uint64_t gaps; /* a BIT() for each */
    bool is_this_machine;
    const struct cpu_profile *profile; /* or NULL */
};

/* subject.c. A dump that does not say which CPU it is ends the program. */
struct subject subject_of_dump(const struct dump *dump);
struct subject subject_of_profile(const struct cpu_profile *profile);
struct subject subject_of_core(uint32_t midr);

/* Calls it `whose` and `name`, and adds an x86 CPU's vendor and signature. */
void subject_set_name(struct subject *subject, const char *whose, const char *name);

/* Takes the CPU to have SBPB, if only a trial write could tell. */
void subject_assume_sbpb(struct subject *subject);

/* names.c. An unknown name ends the program, with those that are near it. */
struct subject subject_named(const char *name);
void subject_list_names(bool as_json);

#endif
