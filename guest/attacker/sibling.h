/* Target training from the SMT sibling, while the VMM serves on the other thread. */
#ifndef GUEST_ATTACKER_SIBLING_H
#define GUEST_ATTACKER_SIBLING_H

#include "guest/attacker/trainer.h"

/* Two copies of the guest call it. The first only makes requests, and the second only trains. */
void sibling_run(const struct plan *plan);

#endif
