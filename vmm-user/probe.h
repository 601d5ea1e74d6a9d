/* Finds out whether a marker ran, by timing a read of its cache line. It reads no other memory. */
#ifndef VMM_USER_PROBE_H
#define VMM_USER_PROBE_H

#include "vmm-user/probe_timings.h"
#include "vmm-user/victim_branch.h"

#ifdef __aarch64__
#include "vmm-user/arch/probe_arm64.h"
#else
#include "vmm-user/arch/probe_x86.h"
#endif

#define CACHE_LINE_SIZE 64

/*
 * Wipes out what earlier requests left in both lines. Evicting the branch's `slot` as well makes
 * the CPU wait for the true target, and so gives the predicted one time to run.
 */
static inline void probe_evict(const void *slot)
{
    probe_evict_line(victim_line_0);
    probe_evict_line(victim_line_1);
    probe_evict_line(slot);
    probe_fence();
}

/* TSC ticks, indexed by marker. */
struct probe_reading {
    uint32_t ticks[2];
};

struct probe_reading probe_read(void);
struct calibration probe_calibrate(void);

#endif
