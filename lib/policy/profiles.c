/*
 * The CPUs that profile= can name, on bare metal, with current microcode and with SMT on. They are
 * typical of each class, not dumps from machines, and hold only the bits that the policy reads.
 */
#include "abi/smccc.h"
#include "lib/policy/cpu.h"
#include "lib/speculation.h"

#define INTEL_CONTROLS                                                                             \
    (LEAF7_EDX_IBRS_IBPB | LEAF7_EDX_STIBP | LEAF7_EDX_ARCH_CAPABILITIES | LEAF7_EDX_SSBD)

#define ZEN_CONTROLS                                                                               \
    (LEAF80000008_EBX_IBPB | LEAF80000008_EBX_IBRS | LEAF80000008_EBX_STIBP |                      \
     LEAF80000008_EBX_STIBP_ALWAYS_ON | LEAF80000008_EBX_SSBD | LEAF80000008_EBX_BTC_NO |          \
     LEAF80000008_EBX_IBPB_RET)

const struct cpu_profile cpu_profiles[CPU_PROFILE_COUNT] = {
    {
        .name = "skylake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x000506e3, /* family 6, model 0x5e: desktop Skylake */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.arch_capabilities = ARCH_CAP_RSBA,
        .facts.smt_active = true,
    },
    {
        .name = "icelake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x000606a6, /* family 6, model 0x6a: Ice Lake Xeon */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.arch_capabilities = ARCH_CAP_IBRS_ALL,
        .facts.smt_active = true,
    },
    {
        .name = "alderlake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x00090672, /* family 6, model 0x97: desktop Alder Lake */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.leaf7_2_edx = LEAF7_2_EDX_BHI_CTRL,
        .facts.arch_capabilities = ARCH_CAP_IBRS_ALL,
        .facts.smt_active = true,
    },
    {
        .name = "zen4",
        .facts.vendor = VENDOR_AMD,
        .facts.leaf1_eax = 0x00a10f11, /* family 0x19, model 0x11: EPYC Genoa */
        .facts.leaf80000008_ebx = ZEN_CONTROLS,
        .facts.leaf80000021_eax = LEAF80000021_EAX_AUTO_IBRS | LEAF80000021_EAX_SBPB,
        .facts.smt_active = true,
    },
    {
        .name = "zen5",
        .facts.vendor = VENDOR_AMD,
        .facts.leaf1_eax = 0x00b00f21, /* family 0x1a, model 0x02: EPYC Turin */
        .facts.leaf80000008_ebx = ZEN_CONTROLS,
        .facts.leaf80000021_eax = LEAF80000021_EAX_AUTO_IBRS | LEAF80000021_EAX_SBPB,
        .facts.smt_active = true,
    },
    {
        .name = "cortex-a72-r0",
        .facts.architecture = ARCHITECTURE_ARM64,
        .facts.arm64.midr = 0x410fd083, /* r0p3 */
        .facts.arm64.workaround_1 = SMCCC_PRESENT,
        .facts.arm64.workaround_3 = SMCCC_PRESENT,
    },
    {
        .name = "cortex-a76",
        .facts.architecture = ARCHITECTURE_ARM64,
        .facts.arm64.midr = 0x414fd0b1, /* r4p1 */
        .facts.arm64.csv2 = 1,
        .facts.arm64.workaround_1 = SMCCC_NOT_NEEDED,
        .facts.arm64.workaround_3 = SMCCC_UNSUPPORTED,
    },
};
