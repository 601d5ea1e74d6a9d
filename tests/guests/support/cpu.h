/* Features, MSRs and descriptors that the test guests need beyond lib/x86.h. */
#ifndef TESTS_GUESTS_SUPPORT_CPU_H
#define TESTS_GUESTS_SUPPORT_CPU_H

#include "lib/x86.h"

#define MSR_SPEC_CTRL      0x48
#define MSR_PRED_CMD       0x49
#define MSR_SYSENTER_CS    0x174
#define MSR_SYSENTER_ESP   0x175
#define MSR_SYSENTER_EIP   0x176
#define MSR_PAT            0x277
#define MSR_STAR           0xc0000081
#define MSR_LSTAR          0xc0000082
#define MSR_CSTAR          0xc0000083
#define MSR_FMASK          0xc0000084
#define MSR_FS_BASE        0xc0000100
#define MSR_GS_BASE        0xc0000101
#define MSR_KERNEL_GS_BASE 0xc0000102
#define MSR_TSC_AUX        0xc0000103

#define XCR0_X87 BIT(0)
#define XCR0_SSE BIT(1)
#define XCR0_AVX BIT(2)

#define DR6_CLEAR 0xffff0ff0

#define PAGE_FAULT_PRESENT BIT(0)
#define PAGE_FAULT_WRITE   BIT(1)
#define PAGE_FAULT_USER    BIT(2)

#define LEAF_XSAVE      0xd
#define LEAF_HYPERVISOR 0x40000000
#define LEAF_EXTENDED   0x80000000

enum cpuid_register {
    EAX,
    EBX,
    ECX,
    EDX,
};

/* Each is the four arguments of cpu_has. */
#define FEATURE_MONITOR    1, 0, ECX, 3
#define FEATURE_VMX        1, 0, ECX, 5
#define FEATURE_PCID       1, 0, ECX, 17
#define FEATURE_X2APIC     1, 0, ECX, 21
#define FEATURE_XSAVE      1, 0, ECX, 26
#define FEATURE_OSXSAVE    1, 0, ECX, 27
#define FEATURE_AVX        1, 0, ECX, 28
#define FEATURE_RDRAND     1, 0, ECX, 30
#define FEATURE_HYPERVISOR 1, 0, ECX, 31
#define FEATURE_APIC       1, 0, EDX, 9
#define FEATURE_FSGSBASE   7, 0, EBX, 0
#define FEATURE_SMEP       7, 0, EBX, 7
#define FEATURE_INVPCID    7, 0, EBX, 10
#define FEATURE_RDSEED     7, 0, EBX, 18
#define FEATURE_SMAP       7, 0, EBX, 20
#define FEATURE_UMIP       7, 0, ECX, 2
#define FEATURE_PKU        7, 0, ECX, 3
#define FEATURE_WAITPKG    7, 0, ECX, 5
#define FEATURE_CET_SS     7, 0, ECX, 7
#define FEATURE_RDPID      7, 0, ECX, 22
#define FEATURE_CET_IBT    7, 0, EDX, 20
#define FEATURE_IBRS_IBPB  7, 0, EDX, 26
#define FEATURE_STIBP      7, 0, EDX, 27
#define FEATURE_SSBD       7, 0, EDX, 31
#define FEATURE_XSAVES     LEAF_XSAVE, 1, EAX, 3
#define FEATURE_SVM        0x80000001, 0, ECX, 2
#define FEATURE_MONITORX   0x80000001, 0, ECX, 29
#define FEATURE_AMD_APIC   0x80000001, 0, EDX, 9
#define FEATURE_NX         0x80000001, 0, EDX, 20
#define FEATURE_GIB_PAGES  0x80000001, 0, EDX, 26
#define FEATURE_RDTSCP     0x80000001, 0, EDX, 27
#define FEATURE_AMD_IBPB   0x80000008, 0, EBX, 12
#define FEATURE_AMD_IBRS   0x80000008, 0, EBX, 14
#define FEATURE_AMD_STIBP  0x80000008, 0, EBX, 15
#define FEATURE_AMD_SSBD   0x80000008, 0, EBX, 24
#define FEATURE_SBPB       0x80000021, 0, EAX, 27

static inline bool cpu_has(uint32_t leaf, uint32_t subleaf, enum cpuid_register name, unsigned bit)
{
    if (leaf > cpuid(leaf & LEAF_EXTENDED, 0).eax)
        return false;

    struct cpuid result = cpuid(leaf, subleaf);
    const uint32_t registers[] = {result.eax, result.ebx, result.ecx, result.edx};
    return registers[name] & BIT(bit);
}

static inline void write_msr(uint32_t msr, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(msr), "a"(value), "d"(value >> 32) : "memory");
}

static inline uint64_t read_xcr0(void)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

static inline void write_xcr0(uint64_t value)
{
    __asm__ volatile("xsetbv" : : "c"(0), "a"(value), "d"(value >> 32));
}

#define SET_BITS(name, bits)   WRITE_REGISTER(name, READ_REGISTER(name) | (bits))
#define CLEAR_BITS(name, bits) WRITE_REGISTER(name, READ_REGISTER(name) & ~(bits))

#define SEGMENT_DATA      (SEGMENT_PRESENT | SEGMENT_NOT_SYSTEM | SEGMENT_READ_WRITE)
#define SEGMENT_TEXT      (SEGMENT_DATA | SEGMENT_CODE)
#define SEGMENT_RING_3    (3 << SEGMENT_DPL_SHIFT)
#define SEGMENT_TYPE_LDT  0x2
#define SEGMENT_LIMIT_MAX 0xfffff
#define GATE_INTERRUPT    (SEGMENT_PRESENT | 0xe)
#define TSS_SIZE          104
#define DESCRIPTOR_SIZE   8

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    uint64_t base;
};

/* In long mode, gates and system segments take a second word, which is 0 below 4 GiB. */
static inline uint64_t segment_descriptor(uint64_t base, uint64_t limit, uint64_t attributes)
{
    return (limit & 0xffff) | (base & 0xffffff) << 16 | attributes << 40 | (limit >> 16) << 48 |
           (base >> 24) << 56;
}

static inline uint64_t gate_descriptor(uint64_t selector, uint64_t offset)
{
    return (offset & 0xffff) | selector << 16 | GATE_INTERRUPT << 40 | (offset >> 16) << 48;
}

#endif
