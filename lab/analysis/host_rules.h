/*
 * The checker's rules beside the flush, for x86. Each holds on every CPU by itself.
 *
 * - Under legacy IBRS, ring 0 takes no return or indirect branch until it has written that bit,
 *   which it must do anew after ring 3 or a guest, and after it has dropped it.
 * - If guests are kept apart, an IBPB comes between one guest or VMM and another. The change shows
 *   as a write to CR3, which nothing else needs.
 */
#ifndef LAB_ANALYSIS_HOST_RULES_H
#define LAB_ANALYSIS_HOST_RULES_H

#include "lab/analysis/checker.h"

/* Call it before the checker notes a change of mode. */
void host_rules_add(struct checker *checker, const struct event *event);

#endif
