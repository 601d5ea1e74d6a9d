/*
 * The checker's rule for arm64: after guest code, the selected defence runs before the hypervisor's
 * first indirect branch or return, and before the VMM.
 */
#ifndef LAB_ANALYSIS_ENTRY_RULE_H
#define LAB_ANALYSIS_ENTRY_RULE_H

#include "lab/analysis/checker.h"

/* It counts a flush or a violation for each exit, and not for each entry to the VMM. */
void entry_rule_add(struct checker *checker, struct checker_cpu *cpu, const struct event *event);

#endif
