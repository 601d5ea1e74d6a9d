/* The attacker guest as a scenario, for the modelled demo and the measured one. */
#ifndef LAB_ENGINE_ATTACKER_H
#define LAB_ENGINE_ATTACKER_H

#include "lab/engine/job.h"

/* The attacker needs RAM at the victim's addresses, and every MiB is cleared for each scenario. */
#define ATTACKER_MIB 5

/* For a modelled run against this profile. The caller frees it. */
char *attacker_cmdline(const struct cpu_profile *profile, size_t training, uint64_t rounds);

/* For job->architecture. `options` are boot options; `defence` overrides their choice of flush. */
void attacker_add(struct job *job, const char *cmdline, const char *options, size_t defence);

#endif
