/* The probe's three instructions on x86. */
#ifndef VMM_USER_ARCH_PROBE_X86_H
#define VMM_USER_ARCH_PROBE_X86_H

#include "lib/x86.h"

/* Both, because LFENCE alone holds back later instructions on AMD only if an MSR says so. */
static inline void probe_fence(void)
{
    __asm__ volatile("mfence; lfence" : : : "memory");
}

static inline void probe_evict_line(const void *line)
{
    __asm__ volatile("clflush %0" : : "m"(*(const uint8_t *)line) : "memory");
}

static inline uint64_t probe_ticks(void)
{
    return rdtsc();
}

#endif
