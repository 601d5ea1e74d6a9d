#include "hv/x86/host.h"

#include "hv/log.h"

/* As at reset, but entry 1 is write-combining, for the screen. */
#define HOST_PAT UINT64_C(0x0007040600070106)

struct boot_cpu host_cpu;

void wrmsr(uint32_t msr, uint64_t value)
{
    if (!wrmsr_checked(msr, value))
        fatal("this CPU refuses the value 0x%lx for MSR 0x%x", value, msr);
}

void host_init(void)
{
    struct cpuid leaf7 = cpuid(7, 0); /* a CPU with XSAVE has every leaf up to 0xd */
    uint64_t cr4 = CR4_PAE | CR4_MCE | CR4_OSFXSR | CR4_OSXSAVE;

    if (leaf7.ebx & CPUID_7_EBX_SMEP)
        cr4 |= CR4_SMEP;
    if (leaf7.ebx & CPUID_7_EBX_SMAP)
        cr4 |= CR4_SMAP;
    /* An outer KVM may only emulate UMIP, and each STR in set_spec_ctrl would then exit to it. */
    if ((leaf7.ecx & CPUID_7_ECX_UMIP) && !(cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR))
        cr4 |= CR4_UMIP;
    WRITE_REGISTER(cr4, cr4);

    /* TS makes floating-point and vector instructions fault: those registers are the guest's. */
    WRITE_REGISTER(cr0, CR0_PE | CR0_MP | CR0_TS | CR0_ET | CR0_NE | CR0_WP | CR0_PG);

    /*
     * SYSCALL stays disabled and SYSENTER has no code segment. So the guest's SYSCALL MSRs can stay
     * loaded, and ring 3 still cannot enter ring 0 at an address that the guest chose.
     */
    wrmsr(MSR_EFER, EFER_LME | EFER_LMA | EFER_NXE);
    wrmsr(MSR_SYSENTER_CS, 0);
    wrmsr(MSR_PAT, HOST_PAT);
}

void host_describe(void)
{
    uint64_t cr4 = READ_REGISTER(cr4);

    log_line("Airlock on %s; W^X%s%s", host_cpu.name, cr4 & CR4_SMEP ? ", SMEP" : "",
             cr4 & CR4_SMAP ? ", SMAP" : "");
}
