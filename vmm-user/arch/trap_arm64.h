/* How an arm64 program calls the hypervisor, and reads the clock that its timer runs on. */
#ifndef VMM_USER_ARCH_TRAP_ARM64_H
#define VMM_USER_ARCH_TRAP_ARM64_H

#include "abi/vmm.h"
#include "lib/arm64.h"

static inline int64_t vmm_call(enum vmm_call call, uint64_t first, uint64_t second, uint64_t third)
{
    register uint64_t x0 __asm__("x0") = first;
    register uint64_t x1 __asm__("x1") = second;
    register uint64_t x2 __asm__("x2") = third;
    register uint64_t x8 __asm__("x8") = call;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
    return (int64_t)x0;
}

static inline int64_t vmm_call_without_arguments(enum vmm_call call)
{
    register int64_t x0 __asm__("x0");
    register uint64_t x8 __asm__("x8") = call;
    __asm__ volatile("svc #0" : "=r"(x0) : "r"(x8) : "memory");
    return x0;
}

static inline uint64_t vmm_ticks(void)
{
    return READ_SYSTEM(cntvct_el0);
}

#endif
