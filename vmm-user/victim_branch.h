/* What victim_branch.asm defines. */
#ifndef VMM_USER_VICTIM_BRANCH_H
#define VMM_USER_VICTIM_BRANCH_H

#include "lib/base.h"

typedef void victim_handler(void);

void victim_branch(victim_handler *const *slot);
extern const uint8_t victim_jump[]; /* the indirect branch in it */
victim_handler victim_t0, victim_t1, victim_neutral;

/* The cache lines that T0 and T1 read. */
extern const uint8_t victim_line_0[], victim_line_1[];

#endif
