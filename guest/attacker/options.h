/* What the attackers of both architectures read from their command lines. */
#ifndef GUEST_ATTACKER_OPTIONS_H
#define GUEST_ATTACKER_OPTIONS_H

#include "guest/attacker/trainer.h"
#include "lib/policy/trainings.h"

/* Reads the options that both have, but for displace=. A bad one ends the guest. */
struct plan plan_from_options(const char *cmdline, enum architecture architecture);

#endif
