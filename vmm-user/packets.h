/* A packet loop that never leaves ring 3: the busy thread of `airlock demo idle`. */
#ifndef VMM_USER_PACKETS_H
#define VMM_USER_PACKETS_H

#include "vmm-user/bus.h"

extern const struct device packets_device;

#endif
