#include "vmm-user/x86/pc/msrs.h"

#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/pc/lapic.h"

/* Kernels use these without asking CPUID first. A bit that is not `kept` ignores writes. */
static const struct range {
    uint32_t first, count;
    bool amd_only;
    uint64_t initial, kept;
} ranges[] = {
    {0x08b, 1, false, 0, 0},                    /* the microcode's version */
    {0x0fe, 1, false, 0, 0},                    /* MTRRCAP: no ranges */
    {0x179, 1, false, 0, 0},                    /* MCG_CAP: no machine-check banks */
    {0x1a0, 1, false, 1, 0x400c50009},          /* MISC_ENABLE: fast strings */
    {0x2ff, 1, false, 0x806, 0},                /* MTRR_DEF_TYPE: all memory is write-back */
    {0xc0010000, 8, true, 0, 0},                /* performance counters, which never count */
    {0xc0010010, 1, true, 0, 0},                /* SYSCFG: no memory encryption */
    {0xc0010015, 1, true, BIT(24), UINT32_MAX}, /* HWCR: the TSC has a fixed rate */
    {0xc001001f, 1, true, 0, UINT64_MAX},       /* NB_CFG */
    {0xc0010055, 1, false, 0, 0},               /* INT_PENDING: the CPU never enters C1E */
    {0xc0011029, 1, true, BIT(1), 0},           /* DE_CFG: LFENCE serialises, as ring 0 has it */
};

static uint64_t values[COUNT_OF(ranges)];
static bool is_amd;

void msrs_reset(void)
{
    is_amd = !cpu_is_intel();
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        values[i] = ranges[i].initial;
}

static const struct range *find(uint32_t msr)
{
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (msr - ranges[i].first < ranges[i].count && (is_amd || !ranges[i].amd_only))
            return &ranges[i];
    }
    return NULL;
}

bool msr_read(uint32_t msr, uint64_t *value)
{
    const struct range *range = find(msr);

    *value = range != NULL ? values[range - ranges] : lapic_base();
    return range != NULL || msr == MSR_APIC_BASE;
}

bool msr_write(uint32_t msr, uint64_t value)
{
    const struct range *range = find(msr);

    if (range == NULL)
        return msr == MSR_APIC_BASE && lapic_set_base(value);
    values[range - ranges] = (range->initial & ~range->kept) | (value & range->kept);
    return true;
}
