#include "boot/arch.h"

#include "abi/lab.h"
#include "boot/x86/msr.h"
#include "lib/policy/cpu.h"
#include "lib/policy/errata.h"
#include "lib/x86.h"

#define LEAF_XSAVE         0xd
#define MSR_VM_CR          0xc0010114
#define VM_CR_SVM_DISABLED BIT(4)

const enum elf_machine arch_elf_machine = ELF_MACHINE_X86_64;

static const char *vmx_problem(void)
{
    uint64_t control = rdmsr(MSR_FEATURE_CONTROL);
    if ((control & FEATURE_CONTROL_LOCKED) && !(control & FEATURE_CONTROL_VMX))
        return "virtualization is locked off: enable Intel VT-x in the firmware settings";
    return NULL;
}

static const char *svm_problem(void)
{
    if (rdmsr(MSR_VM_CR) & VM_CR_SVM_DISABLED)
        return "virtualization is locked off: enable SVM (AMD-V) in the firmware settings";
    return NULL;
}

const char *arch_problem(void)
{
    bool has_vmx = cpuid(1, 0).ecx & CPUID_1_ECX_VMX;

    if (!has_vmx && !(cpuid(CPUID_EXTENDED + 1, 0).ecx & CPUID_X1_ECX_SVM))
        return "this CPU offers neither Intel VT-x nor AMD-V (in a VM, turn on nested "
               "virtualization)";
    if (!(cpuid(1, 0).ecx & CPUID_1_ECX_XSAVE))
        return "this CPU is too old: it has no XSAVE";
    if (cpuid(0, 0).eax < LEAF_XSAVE)
        return "CPUID's higher leaves are hidden: turn off \"Limit CPUID Maxval\" in the firmware "
               "settings";
    if (!(cpuid(CPUID_EXTENDED + 1, 0).edx & CPUID_X1_EDX_NX))
        return "the no-execute bit is off: enable it (XD or NX) in the firmware settings";
    if (READ_REGISTER(cr4) & CR4_LA57)
        return "the firmware uses 5-level paging, which Airlock does not: turn it off";
    return has_vmx ? vmx_problem() : svm_problem();
}

/* Intel's MSR shows the revision only once it has been cleared, and CPUID has run. */
static uint32_t read_microcode(const struct cpu_facts *facts)
{
    uint64_t value = 0;

    if (cpu_vendor_is(facts, VENDOR_INTEL) && msr_try_write(MSR_MICROCODE, 0))
        (void)cpuid(1, 0);
    return msr_try_read(MSR_MICROCODE, &value) ? cpu_microcode_in(facts, value) : 0;
}

struct cpu_facts arch_cpu_facts(void)
{
    struct cpu_facts facts = {.architecture = ARCHITECTURE_X86};

    cpu_facts_read(&facts);
    facts.microcode = read_microcode(&facts);
    if (cpu_has_arch_capabilities(&facts))
        facts.arch_capabilities = rdmsr(MSR_ARCH_CAPABILITIES);
    if (cpu_may_hide_sbpb(&facts) && msr_try_write(MSR_PRED_CMD, PRED_CMD_SBPB))
        facts.leaf80000021_eax |= SRSO_BARRIERS;
    return facts;
}

/* A hypervisor that hides itself may lack the MSRs, and ring 0 cannot survive a refused read. */
void arch_find_errata(struct boot_cpu *described, const struct cpu_facts *facts)
{
    uint64_t value = 0;

    described->erratum_count = errata_list(described->errata, facts);
    for (uint32_t i = 0; i < described->erratum_count; i++)
        described->errata[i].readable = msr_try_read(described->errata[i].msr, &value);
}

void arch_tell_lab(const char *text)
{
    for (; *text != '\0' && inb(LAB_PORT_LOG) == LAB_PORT_LOG; text++)
        outb(LAB_PORT_LOG, (uint8_t)*text);
}
