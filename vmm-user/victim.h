/* The lab's victim: the only code that the attacker guest measures. */
#ifndef VMM_USER_VICTIM_H
#define VMM_USER_VICTIM_H

#include "vmm-user/bus.h"

extern const struct device victim_device;

#endif
