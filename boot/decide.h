/* Runs the policy for the hypervisor, which then has only to carry the decision out. Pure code. */
#ifndef BOOT_DECIDE_H
#define BOOT_DECIDE_H

#include "abi/boot.h"
#include "lib/policy/policy.h"

struct boot_cpu decide_cpu(const struct cpu_facts *real);

/*
 * Leaves out the controls that the real CPU lacks, whatever profile= has decided for. Legacy IBRS
 * and IBPB stay, for the hypervisor to try.
 */
void decide_scenario(struct boot_decision *to, const struct decision *from,
                     const struct cpu_facts *real);

/* The part of that which every architecture shares: the log's notes and names. */
void decide_names(struct boot_decision *to, const struct decision *from);

#endif
