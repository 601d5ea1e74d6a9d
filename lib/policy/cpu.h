/* The CPUID bits that the policy reads, and the questions that it asks about a CPU. */
#ifndef LIB_POLICY_CPU_H
#define LIB_POLICY_CPU_H

#include "lib/policy/policy.h"

#define VENDOR_LENGTH 12
#define VENDOR_INTEL  "GenuineIntel"
#define VENDOR_AMD    "AuthenticAMD"
#define VENDOR_HYGON  "HygonGenuine"

#define AMD_FAMILY_ZEN_5 0x1a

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

#define LEAF80000021_EAX_AUTO_IBRS BIT(8)
#define LEAF80000021_EAX_SBPB      BIT(27)
#define LEAF80000021_EAX_SRSO_NO   BIT(29)

/* cpu.c: what the CPU says about itself. */
bool cpu_vendor_is(const struct cpu_facts *facts, const char *vendor);
uint32_t cpu_family(const struct cpu_facts *facts);
uint32_t cpu_model(const struct cpu_facts *facts);
bool cpu_is_virtual(const struct cpu_facts *facts);
bool cpu_has_bhi_ctrl(const struct cpu_facts *facts);
bool cpu_prefers_stibp_on(const struct cpu_facts *facts);
bool cpu_ibpb_keeps_returns(const struct cpu_facts *facts);

/* Whether that write to PRED_CMD raises no #GP. The CPU is taken to have the MSR. */
bool cpu_accepts_pred_cmd(const struct cpu_facts *facts, uint64_t value);

/* affected.c: what Linux's tables say about it. */
bool cpu_listed_for_vmscape(const struct cpu_facts *facts);
bool cpu_is_ice_lake_class(const struct cpu_facts *facts);
bool cpu_affected_by_retbleed(const struct cpu_facts *facts);
bool cpu_affected_by_srso(const struct cpu_facts *facts);
bool cpu_affected_by_pbrsb(const struct cpu_facts *facts);

#endif
