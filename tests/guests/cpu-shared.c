/*
 * Guests that share a CPU each fill the registers that no exit saves, and must keep their own.
 * Beside hostile guests this is the canary: it sleeps through turns= turns of at least sleep_us=.
 */
#include "abi/lab.h"
#include "abi/vmm.h"
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/traps.h"

#define TURNS    4
#define SLEEP_US 20000

#define MXCSR_AT_RESET       0x1f80
#define MXCSR_ROUNDING_SHIFT 13

const char guest_name[] = "cpu-shared";

static const uint32_t msrs[] = {MSR_STAR, MSR_LSTAR, MSR_KERNEL_GS_BASE, MSR_SYSENTER_EIP,
                                MSR_FS_BASE};

/* Every guest has it at the same address, so a stale TLB entry would show another's. */
static volatile uint64_t in_memory[256][PAGE_SIZE / sizeof(uint64_t)]
    __attribute__((aligned(PAGE_SIZE)));

static uint64_t changed_pages(uint64_t value)
{
    uint64_t count = 0;

    for (size_t page = 0; page < COUNT_OF(in_memory); page++)
        count += in_memory[page][0] != value;
    return count;
}

static void fill(uint64_t value, uint32_t mxcsr, uint64_t xcr0)
{
    for (size_t page = 0; page < COUNT_OF(in_memory); page++)
        in_memory[page][0] = value;
    WRITE_REGISTER(cr2, value);
    WRITE_REGISTER(dr0, value);
    WRITE_REGISTER(dr3, value);
    __asm__ volatile("movq %0, %%xmm15; ldmxcsr %1" : : "r"(value), "m"(mxcsr));
    write_xcr0(xcr0);
    for (size_t i = 0; i < COUNT_OF(msrs); i++)
        write_msr(msrs[i], value);
}

static void verify(uint64_t value, uint32_t mxcsr, uint64_t xcr0)
{
    uint64_t xmm15 = 0;
    uint32_t found_mxcsr = 0;

    __asm__ volatile("movq %%xmm15, %0; stmxcsr %1" : "=r"(xmm15), "=m"(found_mxcsr));
    check("pages that changed", changed_pages(value), 0);
    check("CR2", READ_REGISTER(cr2), value);
    check("DR0", READ_REGISTER(dr0), value);
    check("DR3", READ_REGISTER(dr3), value);
    check("XMM15", xmm15, value);
    check("MXCSR", found_mxcsr, mxcsr);
    check("XCR0", read_xcr0(), xcr0);
    for (size_t i = 0; i < COUNT_OF(msrs); i++)
        check("an MSR", rdmsr(msrs[i]), value);
}

int guest_main(const char *cmdline)
{
    uint32_t me = inl(LAB_PORT_CPUS + CPUS_GUEST);
    uint32_t mxcsr = MXCSR_AT_RESET | me % 4 << MXCSR_ROUNDING_SHIFT;
    uint64_t xcr0 = me % 2 == 0 ? XCR0_X87 : XCR0_X87 | XCR0_SSE;
    uint64_t turns = option_number(cmdline, "turns", TURNS);
    uint32_t sleep_us = (uint32_t)option_number(cmdline, "sleep_us", SLEEP_US);

    traps_init();
    check_running_on_airlock();
    SET_BITS(cr4, CR4_OSFXSR | CR4_OSXSAVE);
    for (uint64_t turn = 1; turn <= turns; turn++) {
        uint64_t value = turn * MIB + me * PAGE_SIZE;

        fill(value, mxcsr, xcr0);
        outl(LAB_PORT_CPUS + CPUS_ALARM, sleep_us);
        __asm__ volatile("hlt");
        check("what woke it", inl(LAB_PORT_CPUS + CPUS_RESULT), VMM_WAKE_TIMER);
        verify(value, mxcsr, xcr0);
    }
    return check_report();
}
