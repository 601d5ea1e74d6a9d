/* Decodes an x86 CPU's identity and features. */
#include "lib/policy/cpu.h"

#include "lib/string.h"

/* For each Intel model and stepping, the last revision that Linux bars. */
static const struct {
    uint8_t model, stepping;
    uint32_t revision;
} barred_microcode[] = {
    {0x2d, 6, 0x61b},     {0x2d, 7, 0x712},                           /* Sandy Bridge */
    {0x3e, 4, 0x42a},                                                 /* Ivy Bridge */
    {0x3c, 3, 0x23},      {0x45, 1, 0x21},      {0x46, 1, 0x18},      /* Haswell */
    {0x3f, 2, 0x3b},      {0x3f, 4, 0x10},                            /* and its Xeons */
    {0x3d, 4, 0x28},      {0x47, 1, 0x1b},                            /* Broadwell */
    {0x4f, 1, 0xb000025}, {0x56, 2, 0x14},      {0x56, 3, 0x7000011}, /* and its Xeons */
    {0x55, 3, 0x100013e}, {0x55, 4, 0x200003c},                       /* Skylake's Xeons */
    {0x8e, 9, 0x80},      {0x8e, 10, 0x80},                           /* Kaby Lake-U */
    {0x9e, 9, 0x80},      {0x9e, 10, 0x80},     {0x9e, 11, 0x80},     /* Kaby, Coffee Lake */
};

bool cpu_vendor_is(const struct cpu_facts *facts, const char *vendor)
{
    return memcmp(facts->vendor, vendor, VENDOR_LENGTH) == 0;
}

bool cpu_is_amd_or_hygon(const struct cpu_facts *facts)
{
    return cpu_vendor_is(facts, VENDOR_AMD) || cpu_vendor_is(facts, VENDOR_HYGON);
}

/* Leaf 1's EAX: extended family 27:20, extended model 19:16, family 11:8, model 7:4, stepping. */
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

uint32_t cpu_stepping(const struct cpu_facts *facts)
{
    return facts->leaf1_eax & 0xf;
}

bool cpu_is_virtual(const struct cpu_facts *facts)
{
    return facts->leaf1_ecx & LEAF1_ECX_HYPERVISOR;
}

uint32_t cpu_microcode_in(const struct cpu_facts *facts, uint64_t msr)
{
    return (uint32_t)(cpu_is_amd_or_hygon(facts) ? msr : msr >> 32);
}

/* A hypervisor may make the revision up. */
bool cpu_microcode_is_barred(const struct cpu_facts *facts)
{
    if (!cpu_vendor_is(facts, VENDOR_INTEL) || cpu_family(facts) != INTEL_FAMILY ||
        !(facts->leaf7_edx & LEAF7_EDX_IBRS_IBPB) || cpu_is_virtual(facts) || facts->microcode == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(barred_microcode); i++) {
        if (barred_microcode[i].model == cpu_model(facts) &&
            barred_microcode[i].stepping == cpu_stepping(facts))
            return facts->microcode <= barred_microcode[i].revision;
    }
    return false;
}

static uint32_t usable_leaf7_edx(const struct cpu_facts *facts)
{
    return cpu_microcode_is_barred(facts) ? 0 : facts->leaf7_edx;
}

/* Either vendor's bit counts on any CPU, because hypervisors show AMD's bits on Intel too. */
bool cpu_has_ibpb(const struct cpu_facts *facts)
{
    return (usable_leaf7_edx(facts) & LEAF7_EDX_IBRS_IBPB) ||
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

/* That of Zen 1 and 2 always did, before there was a bit for it. */
bool cpu_ibpb_forgets_branch_types(const struct cpu_facts *facts)
{
    return (facts->leaf80000021_eax & LEAF80000021_EAX_IBPB_BRTYPE) ||
           (cpu_vendor_is(facts, VENDOR_AMD) && cpu_family(facts) == AMD_FAMILY_ZEN_1_2 &&
            cpu_has_ibpb(facts) && !cpu_is_virtual(facts));
}

bool cpu_may_hide_sbpb(const struct cpu_facts *facts)
{
    return cpu_vendor_is(facts, VENDOR_AMD) && cpu_family(facts) >= AMD_FAMILY_ZEN_3_4 &&
           cpu_has_ibpb(facts) && !cpu_is_virtual(facts) && !cpu_ibpb_forgets_branch_types(facts);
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
    uint32_t intel = usable_leaf7_edx(facts);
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
