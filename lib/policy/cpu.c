/* Decodes an x86 CPU's identity and features. */
#include "lib/policy/cpu.h"

#include "lib/speculation.h"
#include "lib/string.h"

bool cpu_vendor_is(const struct cpu_facts *facts, const char *vendor)
{
    return memcmp(facts->vendor, vendor, VENDOR_LENGTH) == 0;
}

/* Leaf 1's EAX: extended family 27:20, extended model 19:16, family 11:8, model 7:4. */
uint32_t cpu_family(const struct cpu_facts *facts)
{
    uint32_t family = facts->leaf1_eax >> 8 & 0xf;
    return family == 0xf ? family + (facts->leaf1_eax >> 20 & 0xff) : family;
}

uint32_t cpu_model(const struct cpu_facts *facts)
{
    uint32_t model = facts->leaf1_eax >> 4 & 0xf;
    return cpu_family(facts) >= 6 ? (facts->leaf1_eax >> 16 & 0xf) << 4 | model : model;
}

bool cpu_is_virtual(const struct cpu_facts *facts)
{
    return facts->leaf1_ecx & LEAF1_ECX_HYPERVISOR;
}

/* Either vendor's bit counts on any CPU, because hypervisors show AMD's bits on Intel too. */
bool cpu_has_ibpb(const struct cpu_facts *facts)
{
    return (facts->leaf7_edx & LEAF7_EDX_IBRS_IBPB) ||
           (facts->leaf80000008_ebx & LEAF80000008_EBX_IBPB);
}

bool cpu_has_sbpb(const struct cpu_facts *facts)
{
    return facts->leaf80000021_eax & LEAF80000021_EAX_SBPB;
}

bool cpu_ibpb_keeps_returns(const struct cpu_facts *facts)
{
    return (facts->leaf80000008_ebx & LEAF80000008_EBX_IBPB) &&
           !(facts->leaf80000008_ebx & LEAF80000008_EBX_IBPB_RET);
}

bool cpu_has_arch_capabilities(const struct cpu_facts *facts)
{
    return facts->leaf7_edx & LEAF7_EDX_ARCH_CAPABILITIES;
}

/* eIBRS is turned on through SPEC_CTRL, which an outer hypervisor may withhold. */
bool cpu_has_eibrs(const struct cpu_facts *facts)
{
    return (facts->arch_capabilities & ARCH_CAP_IBRS_ALL) &&
           (cpu_spec_ctrl_bits(facts) & SPEC_CTRL_IBRS);
}

bool cpu_has_auto_ibrs(const struct cpu_facts *facts)
{
    return facts->leaf80000021_eax & LEAF80000021_EAX_AUTO_IBRS;
}

bool cpu_has_bhi_ctrl(const struct cpu_facts *facts)
{
    return facts->leaf7_2_edx & LEAF7_2_EDX_BHI_CTRL;
}

bool cpu_prefers_stibp_on(const struct cpu_facts *facts)
{
    return (facts->leaf80000008_ebx & LEAF80000008_EBX_STIBP_ALWAYS_ON) &&
           (cpu_spec_ctrl_bits(facts) & SPEC_CTRL_STIBP);
}

uint64_t cpu_spec_ctrl_bits(const struct cpu_facts *facts)
{
    uint32_t intel = facts->leaf7_edx;
    uint32_t amd = facts->leaf80000008_ebx;
    bool ibrs = (intel & LEAF7_EDX_IBRS_IBPB) || (amd & LEAF80000008_EBX_IBRS);
    bool stibp = (intel & LEAF7_EDX_STIBP) || (amd & LEAF80000008_EBX_STIBP);
    bool ssbd = (intel & LEAF7_EDX_SSBD) || (amd & LEAF80000008_EBX_SSBD);

    /* Like Linux, do not take Intel's STIBP or SSBD bit alone as proof that the MSR exists. */
    if (!ibrs && !(amd & (LEAF80000008_EBX_STIBP | LEAF80000008_EBX_SSBD)))
        return 0;
    return (ibrs ? SPEC_CTRL_IBRS : 0) | (stibp ? SPEC_CTRL_STIBP : 0) |
           (ssbd ? SPEC_CTRL_SSBD : 0);
}

bool cpu_accepts_pred_cmd(const struct cpu_facts *facts, uint64_t value)
{
    return !(value & ~(PRED_CMD_IBPB | (cpu_has_sbpb(facts) ? PRED_CMD_SBPB : 0)));
}
