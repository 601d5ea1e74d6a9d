/*
 * The probe's three instructions on arm64. The lab only models this architecture: its generic
 * counter usually ticks too slowly to tell a cache hit from a miss.
 */
#ifndef VMM_USER_ARM64_PROBE_STEPS_H
#define VMM_USER_ARM64_PROBE_STEPS_H

#include "vmm-user/arm64/trap.h"

static inline void probe_fence(void)
{
    __asm__ volatile("dsb sy; isb" : : : "memory");
}

static inline void probe_evict_line(const void *line)
{
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
}

static inline uint64_t probe_ticks(void)
{
    return vmm_ticks();
}

#endif
