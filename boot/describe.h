/* Puts a decision into words, so that the hypervisor has only to print them. Pure code. */
#ifndef BOOT_DESCRIBE_H
#define BOOT_DESCRIBE_H

#include "abi/boot.h"
#include "lib/policy/policy.h"

struct boot_cpu describe_cpu(const struct cpu_facts *real);

void describe_decision(struct boot_words *words, const struct decision *decision,
                       const struct cpu_facts *real);

#endif
