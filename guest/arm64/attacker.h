/* What attacker.c and branches.S agree on. */
#ifndef GUEST_ARM64_ATTACKER_H
#define GUEST_ARM64_ATTACKER_H

#define MAX_EVICTIONS 1024

#endif
