/* The CPUID bits that the policy reads, and the questions that it asks about a CPU. */
#ifndef LIB_POLICY_CPU_H
#define LIB_POLICY_CPU_H

#include "lib/policy/policy.h"
#include "lib/speculation.h"

#define VENDOR_LENGTH  12
#define VENDOR_INTEL   "GenuineIntel"
#define VENDOR_AMD     "AuthenticAMD"
#define VENDOR_HYGON   "HygonGenuine"
#define VENDOR_ZHAOXIN "  Shanghai  "

#define INTEL_FAMILY         0x06
#define AMD_FAMILY_BULLDOZER 0x15
#define AMD_FAMILY_JAGUAR    0x16
#define AMD_FAMILY_ZEN_1_2   0x17
#define HYGON_FAMILY_DHYANA  0x18
#define AMD_FAMILY_ZEN_3_4   0x19
#define AMD_FAMILY_ZEN_5     0x1a

#define LEAF1_ECX_MWAIT      BIT(3)
#define LEAF1_ECX_HYPERVISOR BIT(31)

#define LEAF5_ECX_WAKES_WHILE_MASKED (BIT(0) | BIT(1)) /* MWAIT has extensions, and this one */
#define LEAF6_EAX_TIMER_ALWAYS_RUNS  BIT(2)

#define LEAF7_EDX_SERIALIZE         BIT(14)
#define LEAF7_EDX_IBRS_IBPB         BIT(26)
#define LEAF7_EDX_STIBP             BIT(27)
#define LEAF7_EDX_ARCH_CAPABILITIES BIT(29)
#define LEAF7_EDX_SSBD              BIT(31)

#define LEAF7_2_EDX_BHI_CTRL BIT(4)

#define LEAF80000008_EBX_IBPB            BIT(12)
#define LEAF80000008_EBX_IBRS            BIT(14)
#define LEAF80000008_EBX_STIBP           BIT(15)
#define LEAF80000008_EBX_STIBP_ALWAYS_ON BIT(17) /* the CPU prefers STIBP to be left set */
#define LEAF80000008_EBX_SSBD            BIT(24)
#define LEAF80000008_EBX_BTC_NO          BIT(29) /* not affected by Retbleed */
#define LEAF80000008_EBX_IBPB_RET        BIT(30) /* IBPB also drops return predictions */

#define LEAF80000021_EAX_AUTO_IBRS           BIT(8)
#define LEAF80000021_EAX_SBPB                BIT(27)
#define LEAF80000021_EAX_IBPB_BRTYPE         BIT(28) /* IBPB forgets which instructions are branches */
#define LEAF80000021_EAX_SRSO_NO             BIT(29)
#define LEAF80000021_EAX_SRSO_USER_KERNEL_NO BIT(30) /* only a guest can use SRSO on ring 0 */
#define LEAF80000021_EAX_BP_SPEC_REDUCE      BIT(31) /* and a bit in an MSR stops that */

#define LEAF80000021_ECX_CONTEXTS_ISOLATED BIT(8) /* Zen 6: nor can a guest */

/* The controls of a CPU with current microcode: any Intel core, and Zen 4 on. */
#define INTEL_CONTROLS                                                                             \
    (LEAF7_EDX_IBRS_IBPB | LEAF7_EDX_STIBP | LEAF7_EDX_ARCH_CAPABILITIES | LEAF7_EDX_SSBD)
#define ZEN_CONTROLS                                                                               \
    (LEAF80000008_EBX_IBPB | LEAF80000008_EBX_IBRS | LEAF80000008_EBX_STIBP |                      \
     LEAF80000008_EBX_STIBP_ALWAYS_ON | LEAF80000008_EBX_SSBD | LEAF80000008_EBX_BTC_NO |          \
     LEAF80000008_EBX_IBPB_RET)

/* ARCH_CAPABILITIES from Cascade Lake on, and from Tiger Lake on. */
#define CASCADE_LAKE_CAPABILITIES (ARCH_CAP_IBRS_ALL | ARCH_CAP_RDCL_NO | ARCH_CAP_MDS_NO)
#define TIGER_LAKE_CAPABILITIES   (CASCADE_LAKE_CAPABILITIES | ARCH_CAP_MMIO_NO)

/* EAX of leaf 0x80000021. SRSO's microcode brings the first two bits. */
#define SRSO_BARRIERS        (LEAF80000021_EAX_SBPB | LEAF80000021_EAX_IBPB_BRTYPE)
#define ZEN4_FEATURES        (SRSO_BARRIERS | LEAF80000021_EAX_AUTO_IBRS)
#define ZEN5_CLIENT_FEATURES (ZEN4_FEATURES | LEAF80000021_EAX_SRSO_USER_KERNEL_NO)
#define ZEN5_SERVER_FEATURES (ZEN5_CLIENT_FEATURES | LEAF80000021_EAX_BP_SPEC_REDUCE)

/* Flaws by which a thread reads its sibling's data, and for which Linux can turn SMT off. */
enum sibling_leak {
    LEAK_L1TF = 1 << 0,
    LEAK_MDS = 1 << 1,
    LEAK_MMIO = 1 << 2,
    LEAK_RETBLEED = 1 << 3,
};

/* cpu.c: what the CPU says about itself. */
bool cpu_vendor_is(const struct cpu_facts *facts, const char *vendor);
bool cpu_is_amd_or_hygon(const struct cpu_facts *facts);
uint32_t cpu_family(const struct cpu_facts *facts);
uint32_t cpu_model(const struct cpu_facts *facts);
uint32_t cpu_stepping(const struct cpu_facts *facts);
bool cpu_is_virtual(const struct cpu_facts *facts);
bool cpu_has_bhi_ctrl(const struct cpu_facts *facts);
bool cpu_prefers_stibp_on(const struct cpu_facts *facts);
bool cpu_ibpb_keeps_returns(const struct cpu_facts *facts);
bool cpu_ibpb_forgets_branch_types(const struct cpu_facts *facts);

/* The revision in a value of MSR_MICROCODE. */
uint32_t cpu_microcode_in(const struct cpu_facts *facts, uint64_t msr);

/*
 * Microcode can add SRSO_BARRIERS to Zen 3 and 4 without listing them. On such a CPU Linux tries an
 * SBPB, and takes both bits to be set if that does not fault.
 */
bool cpu_may_hide_sbpb(const struct cpu_facts *facts);

/* The microcode is one of early 2018 whose speculation controls made machines crash. */
bool cpu_microcode_is_barred(const struct cpu_facts *facts);

/* Whether that write to PRED_CMD raises no #GP. The CPU is taken to have the MSR. */
bool cpu_accepts_pred_cmd(const struct cpu_facts *facts, uint64_t value);

/* affected.c: what Linux's tables say about it. */
bool cpu_listed_for_vmscape(const struct cpu_facts *facts);
bool cpu_is_ice_lake_class(const struct cpu_facts *facts);
bool cpu_is_zen_1_or_2(const struct cpu_facts *facts);
bool cpu_affected_by_spectre_v2(const struct cpu_facts *facts);
bool cpu_affected_by_retbleed(const struct cpu_facts *facts);
bool cpu_affected_by_srso(const struct cpu_facts *facts);
bool cpu_affected_by_pbrsb(const struct cpu_facts *facts);
uint32_t cpu_sibling_leaks(const struct cpu_facts *facts); /* all but LEAK_RETBLEED */

#endif
