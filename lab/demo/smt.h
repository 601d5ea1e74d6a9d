/* `airlock demo smt`: the attacker trains on one thread of a core while the VMM serves on the
 * other. */
#ifndef LAB_DEMO_SMT_H
#define LAB_DEMO_SMT_H

#include "lab/arguments/arguments.h"
#include "lab/report/report.h"

void smt_record(struct report *report, const struct arguments *arguments);
void smt_print(const struct report *report);

#endif
