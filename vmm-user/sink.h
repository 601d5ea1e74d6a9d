/* Takes words from the guest by three paths and adds them up, for the throughput benchmark. */
#ifndef VMM_USER_SINK_H
#define VMM_USER_SINK_H

#include "vmm-user/bus.h"

extern const struct device sink_device;

#endif
