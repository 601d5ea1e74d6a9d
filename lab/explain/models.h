/* x86 CPUs by code name, each with the facts that are typical of it under current microcode. */
#ifndef LAB_EXPLAIN_MODELS_H
#define LAB_EXPLAIN_MODELS_H

#include "lib/policy/policy.h"

struct cpu_model {
    const char *names; /* separated by commas; the first is the one to print */
    uint8_t family, model, stepping;
    const struct cpu_facts *features; /* all but vendor and signature */
};

extern const struct cpu_model cpu_models[];
extern const size_t cpu_model_count;

/* The row for that CPU, or NULL if the table does not know it. */
const struct cpu_model *model_of(const struct cpu_facts *cpu);

/* Whether the table has other features for another stepping of that model. */
bool model_varies_by_stepping(const struct cpu_model *row);

/* Vendor and signature alone. The family tells the vendor. */
struct cpu_facts model_identity(uint32_t family, uint32_t model, uint32_t stepping);

/* What a CPU with that identity typically has. For one with no row, it is a guess by its age. */
struct cpu_facts model_typical(const struct cpu_facts *identity);

#endif
