/*
 * Many registers stay the guest's while the host runs, so nothing swaps them out. Run twice, this
 * guest shows that the next scenario still finds none of the last one's values.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/traps.h"

#define DIRT           0x5400
#define MXCSR_AT_RESET 0x1f80
#define MXCSR_DIRTY    0x7f80

#define CHECK_AND_DIRTY(name)                                                                      \
    do {                                                                                           \
        check(#name, READ_REGISTER(name), 0);                                                      \
        WRITE_REGISTER(name, DIRT);                                                                \
    } while (0)

const char guest_name[] = "cpu-leftovers";

static void vector_registers(void)
{
    uint64_t xmm15 = 0;
    uint32_t mxcsr = 0;
    const uint32_t dirty_mxcsr = MXCSR_DIRTY;

    SET_BITS(cr4, CR4_OSFXSR | CR4_OSXSAVE);
    __asm__ volatile("movq %%xmm15, %0; stmxcsr %1" : "=r"(xmm15), "=m"(mxcsr));
    check("XMM15", xmm15, 0);
    check("MXCSR", mxcsr, MXCSR_AT_RESET);
    check("XCR0", read_xcr0(), XCR0_X87);
    __asm__ volatile("movq %0, %%xmm15; ldmxcsr %1" : : "r"((uint64_t)DIRT), "m"(dirty_mxcsr));
    write_xcr0(XCR0_X87 | XCR0_SSE);
}

static void model_specific_registers(void)
{
    static const uint32_t msrs[] = {MSR_STAR, MSR_LSTAR, MSR_KERNEL_GS_BASE, MSR_SYSENTER_EIP};

    for (size_t i = 0; i < COUNT_OF(msrs); i++) {
        check_group("MSR 0x%x", msrs[i]);
        check("value", rdmsr(msrs[i]), 0);
        write_msr(msrs[i], DIRT);
    }
}

/* CPUID hides them, but SVM without decode assists lets a guest turn them on. */
static void protection_keys(void)
{
    uint32_t keys = 0;

    check_group("protection keys");
    if (TRY_WRITE_REGISTER(cr4, READ_REGISTER(cr4) | CR4_PKE) != NO_TRAP)
        return;
    __asm__ volatile("rdpkru" : "=a"(keys) : "c"(0) : "rdx");
    check("PKRU", keys, 0);
    __asm__ volatile("wrpkru" : : "a"(DIRT), "c"(0), "d"(0));
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    traps_init();
    check_running_on_airlock();
    CHECK_AND_DIRTY(cr2);
    CHECK_AND_DIRTY(dr0);
    CHECK_AND_DIRTY(dr3);
    vector_registers();
    model_specific_registers();
    protection_keys();
    return check_report();
}
