/*
 * A guest's MSR write may end up in the real register, or in state that the CPU checks at the next
 * entry. So a bad one must be a #GP for the guest, never a fault for the host. That includes the
 * two MSRs that control speculation.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/traps.h"
#include "tests/guests/support/uart.h"

#define MSR_NOWHERE       0x12345
#define MSR_MACHINE_CHECK 0xc0002001 /* AMD's, and just beyond the range of the MSR bitmaps */
#define APIC_X2APIC       BIT(10)
#define MSR_AMD_COUNTERS  0xc0010000
#define MSR_HWCR          0xc0010015
#define MSR_NB_CFG        0xc001001f
#define MSR_MISC_ENABLE   0x1a0
#define MSR_VMX_BASIC     0x480
#define MSR_VM_HSAVE_PA   0xc0010117
#define NOT_CANONICAL     UINT64_C(0x0100000000000000)
#define PAT_AT_RESET      UINT64_C(0x0007040600070406)
#define SPEC_CTRL_IBRS    BIT(0)
#define SPEC_CTRL_STIBP   BIT(1)
#define SPEC_CTRL_SSBD    BIT(2)
#define PRED_CMD_IBPB     BIT(0)
#define PRED_CMD_SBPB     BIT(7)

const char guest_name[] = "cpu-msrs";

static uint64_t try_read(uint32_t msr)
{
    return TRY("rdmsr", 0, msr, 0);
}

static uint64_t try_write(uint32_t msr, uint64_t value)
{
    return TRY("wrmsr", value, msr, value >> 32);
}

static void check_absent(uint32_t msr)
{
    check_group("MSR 0x%x", msr);
    check("read", try_read(msr), VECTOR_GP);
    check("write", try_write(msr, 0), VECTOR_GP);
}

static void check_refused(const char *name, uint32_t msr, uint64_t value)
{
    uint64_t before = rdmsr(msr);

    check_group("%s, 0x%lx", name, value);
    check("write", try_write(msr, value), VECTOR_GP);
    check("value afterwards", rdmsr(msr), before);
}

static void absent_msrs(void)
{
    check_absent(MSR_NOWHERE);
    check_absent(MSR_MACHINE_CHECK);
    check_absent(MSR_VMX_BASIC);
    check_absent(MSR_VM_HSAVE_PA);

    check_group("FEATURE_CONTROL");
    check("write", try_write(MSR_FEATURE_CONTROL, 0), VECTOR_GP);
}

static void vmm_msrs(void)
{
    const uint64_t base = rdmsr(MSR_APIC_BASE);

    check_refused("APIC_BASE with x2APIC mode", MSR_APIC_BASE, base | APIC_X2APIC);
    check_refused("APIC_BASE with a reserved bit", MSR_APIC_BASE, base | BIT(0));
    check_refused("APIC_BASE beyond memory", MSR_APIC_BASE, base | BIT(60));
    check_group("MISC_ENABLE");
    check("read", try_read(MSR_MISC_ENABLE), NO_TRAP);

    uint64_t on_amd =
        memcmp(&(uint32_t){cpuid(0, 0).ebx}, "Auth", sizeof(uint32_t)) == 0 ? NO_TRAP : VECTOR_GP;
    check_group("AMD's");
    check("the last counter", try_write(MSR_AMD_COUNTERS + 7, 0), on_amd);
    check("HWCR", try_read(MSR_HWCR), on_amd);
    check("NB_CFG", try_write(MSR_NB_CFG, BIT(46)), on_amd);
}

static void refused_values(void)
{
    static const uint64_t reserved_memory_types[] = {2, 3, 8, 0x86};
    const uint64_t efer = rdmsr(MSR_EFER);

    check_group("at first");
    check("EFER", efer, EFER_LME | EFER_LMA);
    check("PAT", rdmsr(MSR_PAT), PAT_AT_RESET);

    check_refused("reserved EFER bit", MSR_EFER, efer | BIT(9));
    check_refused("reserved EFER bit", MSR_EFER, efer | BIT(63));
    check_refused("EFER.SVME", MSR_EFER, efer | EFER_SVME);
    check_refused("EFER.LME with paging on", MSR_EFER, efer & ~EFER_LME);
    for (size_t i = 0; i < COUNT_OF(reserved_memory_types); i++) {
        check_refused("first PAT entry", MSR_PAT, reserved_memory_types[i]);
        check_refused("last PAT entry", MSR_PAT, reserved_memory_types[i] << 56);
    }
    if (cpu_is_qemu_tcg()) {
        skip("addresses that are not canonical", "QEMU's emulated CPU does not check them");
        return;
    }
    check_refused("LSTAR", MSR_LSTAR, NOT_CANONICAL);
    check_refused("FS base", MSR_FS_BASE, NOT_CANONICAL);
    check_refused("GS base", MSR_GS_BASE, NOT_CANONICAL);
    check_refused("kernel GS base", MSR_KERNEL_GS_BASE, NOT_CANONICAL);
}

static void check_spec_ctrl_kept(uint64_t value)
{
    check_group("SPEC_CTRL, 0x%lx", value);
    check("write", try_write(MSR_SPEC_CTRL, value), NO_TRAP);
    cpuid(0, 0);
    check("after CPUID", rdmsr(MSR_SPEC_CTRL), value);
    outb(UART_SCRATCH, 0);
    check("after OUT", rdmsr(MSR_SPEC_CTRL), value);
}

static void spec_ctrl(void)
{
    const uint64_t valid =
        (cpu_has(FEATURE_IBRS_IBPB) || cpu_has(FEATURE_AMD_IBRS) ? SPEC_CTRL_IBRS : 0) |
        (cpu_has(FEATURE_STIBP) || cpu_has(FEATURE_AMD_STIBP) ? SPEC_CTRL_STIBP : 0) |
        (cpu_has(FEATURE_SSBD) || cpu_has(FEATURE_AMD_SSBD) ? SPEC_CTRL_SSBD : 0);

    if (valid == 0) {
        skip("SPEC_CTRL values", "not advertised");
        check_absent(MSR_SPEC_CTRL);
        return;
    }

    check_group("SPEC_CTRL");
    check("at first", rdmsr(MSR_SPEC_CTRL), 0);
    for (uint64_t bit = SPEC_CTRL_IBRS; bit <= SPEC_CTRL_SSBD; bit <<= 1) {
        if (valid & bit)
            check_spec_ctrl_kept(bit);
    }
    check_spec_ctrl_kept(valid);
    check_refused("reserved SPEC_CTRL bit", MSR_SPEC_CTRL, BIT(9));
    check_refused("reserved SPEC_CTRL bit", MSR_SPEC_CTRL, BIT(31));
    check_refused("reserved SPEC_CTRL bit", MSR_SPEC_CTRL, BIT(63));
    check_spec_ctrl_kept(0);
}

static void pred_cmd(void)
{
    bool has_ibpb = cpu_has(FEATURE_IBRS_IBPB) || cpu_has(FEATURE_AMD_IBPB);
    uint64_t valid_write = has_ibpb ? NO_TRAP : VECTOR_GP;

    if (!has_ibpb)
        skip("PRED_CMD values", "not advertised");
    check_group("PRED_CMD");
    check("read", try_read(MSR_PRED_CMD), VECTOR_GP);
    check("write of 0", try_write(MSR_PRED_CMD, 0), valid_write);
    check("IBPB", try_write(MSR_PRED_CMD, PRED_CMD_IBPB), valid_write);
    check("SBPB", try_write(MSR_PRED_CMD, PRED_CMD_SBPB),
          cpu_has(FEATURE_SBPB) ? valid_write : VECTOR_GP);
    check("bit 1", try_write(MSR_PRED_CMD, PRED_CMD_IBPB | BIT(1)), VECTOR_GP);
    check("bit 32", try_write(MSR_PRED_CMD, PRED_CMD_IBPB | BIT(32)), VECTOR_GP);
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    traps_init();
    check_running_on_airlock();
    absent_msrs();
    vmm_msrs();
    refused_values();
    spec_ctrl();
    pred_cmd();
    return check_report();
}
