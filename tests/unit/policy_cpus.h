/* Made-up CPUs for the policy's tests. Bits are given by number, to check the policy's names. */
#ifndef TESTS_UNIT_POLICY_CPUS_H
#define TESTS_UNIT_POLICY_CPUS_H

#include "lib/policy/profiles.h"
#include "tests/unit/unit.h"

#define NOT_AFFECTED "Not affected"
#define VULNERABLE   "Vulnerable"
#define BY_IBPB      "Mitigation: IBPB before exit to userspace"
#define BY_BHB_CLEAR "Mitigation: Clear BHB before exit to userspace"
#define ON_VM_EXIT   "Mitigation: IBPB on VMEXIT"

#define LONGEST_REASON 150

static inline struct cpu_facts make_cpu(const char *vendor, uint32_t family, uint32_t model)
{
    uint32_t base_family = MIN(family, 0xfU);
    struct cpu_facts cpu = {
        .leaf1_eax = (family - base_family) << 20 | (model >> 4) << 16 | base_family << 8 |
                     (model & 0xf) << 4,
    };
    memcpy(cpu.vendor, vendor, sizeof cpu.vendor);
    return cpu;
}

/* Both have IBPB. */
static inline struct cpu_facts intel(uint32_t model)
{
    struct cpu_facts cpu = make_cpu("GenuineIntel", 6, model);
    cpu.leaf7_edx = BIT(26);
    return cpu;
}

static inline struct cpu_facts amd(uint32_t family)
{
    struct cpu_facts cpu = make_cpu("AuthenticAMD", family, 1);
    cpu.leaf80000008_ebx = BIT(12);
    return cpu;
}

static inline bool uses_eibrs(struct decision decision)
{
    return (decision.defences.spec_ctrl & BIT(0)) && !decision.defences.legacy_ibrs;
}

static inline bool uses_stibp(struct decision decision)
{
    return decision.defences.spec_ctrl & BIT(1);
}

static inline bool uses_sbpb(struct decision decision)
{
    return decision.defences.ibpb_command == BIT(7);
}

/* Also checks what must hold for every decision. */
static inline struct decision decide(struct cpu_facts cpu, const char *options)
{
    struct decision decision;
    memset(&decision, 0xff, sizeof decision);
    assert_true(policy_decide(&decision, &cpu, options));
    assert_string_equal(decision.error, "");
    size_t length = strlen(decision.reason);
    assert_in_range(length, 1, LONGEST_REASON);
    assert_int_equal(decision.reason[length - 1], '.');
    return decision;
}

#endif
