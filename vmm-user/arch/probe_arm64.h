/*
 * The probe's three instructions on arm64. The lab only models this architecture: its generic
 * counter usually ticks too slowly to tell a cache hit from a miss.
 */
#ifndef VMM_USER_ARCH_PROBE_ARM64_H
#define VMM_USER_ARCH_PROBE_ARM64_H

#include "vmm-user/arch/trap_arm64.h"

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
