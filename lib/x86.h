/* x86 register bits, and instructions that C cannot express, for every part that needs them. */
#ifndef LIB_X86_H
#define LIB_X86_H

#include "lib/base.h"

#define CR0_PE BIT(0)
#define CR0_MP BIT(1)
#define CR0_EM BIT(2)
#define CR0_TS BIT(3)
#define CR0_ET BIT(4)
#define CR0_NE BIT(5)
#define CR0_WP BIT(16)
#define CR0_AM BIT(18)
#define CR0_NW BIT(29)
#define CR0_CD BIT(30)
#define CR0_PG BIT(31)

#define CR0_DEFINED                                                                                \
    (CR0_PE | CR0_MP | CR0_EM | CR0_TS | CR0_ET | CR0_NE | CR0_WP | CR0_AM | CR0_NW | CR0_CD |     \
     CR0_PG)

#define CR4_VME        BIT(0)
#define CR4_PVI        BIT(1)
#define CR4_TSD        BIT(2)
#define CR4_DE         BIT(3)
#define CR4_PSE        BIT(4)
#define CR4_PAE        BIT(5)
#define CR4_MCE        BIT(6)
#define CR4_PGE        BIT(7)
#define CR4_PCE        BIT(8)
#define CR4_OSFXSR     BIT(9)
#define CR4_OSXMMEXCPT BIT(10)
#define CR4_UMIP       BIT(11)
#define CR4_LA57       BIT(12)
#define CR4_VMXE       BIT(13)
#define CR4_FSGSBASE   BIT(16)
#define CR4_PCIDE      BIT(17)
#define CR4_OSXSAVE    BIT(18)
#define CR4_SMEP       BIT(20)
#define CR4_SMAP       BIT(21)
#define CR4_PKE        BIT(22)
#define CR4_CET        BIT(23)

#define MSR_APIC_BASE 0x1b

#define MSR_FEATURE_CONTROL    0x3a
#define FEATURE_CONTROL_LOCKED BIT(0)
#define FEATURE_CONTROL_VMX    BIT(2)

/* CPUID bits that code tests, named by leaf and register. X1 is leaf 0x80000001. */
#define CPUID_EXTENDED            0x80000000U
#define CPUID_1_EBX_APIC_ID_SHIFT 24
#define CPUID_1_ECX_VMX           (1U << 5)
#define CPUID_1_ECX_PCID          (1U << 17)
#define CPUID_1_ECX_XSAVE         (1U << 26)
#define CPUID_1_ECX_OSXSAVE       (1U << 27)
#define CPUID_1_ECX_HYPERVISOR    (1U << 31)
#define CPUID_7_EBX_FSGSBASE      (1U << 0)
#define CPUID_7_EBX_SMEP          (1U << 7)
#define CPUID_7_EBX_INVPCID       (1U << 10)
#define CPUID_7_EBX_SMAP          (1U << 20)
#define CPUID_7_ECX_UMIP          (1U << 2)
#define CPUID_7_ECX_PKU           (1U << 3)
#define CPUID_X1_ECX_SVM          (1U << 2)
#define CPUID_X1_EDX_NX           (1U << 20)
#define CPUID_X1_EDX_RDTSCP       (1U << 27)

#define MSR_EFER      0xc0000080
#define EFER_SCE      BIT(0)
#define EFER_LME      BIT(8)
#define EFER_LMA      BIT(10)
#define EFER_NXE      BIT(11)
#define EFER_SVME     BIT(12)
#define EFER_AUTOIBRS BIT(21)

#define RFLAGS_CF     BIT(0)
#define RFLAGS_ALWAYS BIT(1)
#define RFLAGS_ZF     BIT(6)
#define RFLAGS_TF     BIT(8)
#define RFLAGS_IF     BIT(9)
#define RFLAGS_DF     BIT(10)
#define RFLAGS_NT     BIT(14)
#define RFLAGS_RF     BIT(16)
#define RFLAGS_VM     BIT(17)
#define RFLAGS_AC     BIT(18)

#define DR6_BREAKPOINTS    UINT64_C(0xf)
#define DR6_GENERAL_DETECT BIT(13)
#define DR6_SINGLE_STEP    BIT(14)
#define DR6_TASK_SWITCH    BIT(15)
#define DR7_ENABLES        UINT64_C(0xff)

#define PTE_PRESENT     BIT(0)
#define PTE_WRITABLE    BIT(1)
#define PTE_USER        BIT(2)
#define PTE_PAT_ENTRY_1 BIT(3)
#define PTE_PAT_ENTRY_3 (BIT(3) | BIT(4))
#define PTE_ACCESSED    BIT(5)
#define PTE_DIRTY       BIT(6)
#define PTE_LARGE       BIT(7)
#define PTE_NO_EXECUTE  BIT(63)
#define PTE_ADDRESS     UINT64_C(0x000ffffffffff000)
#define PTES_PER_TABLE  512
#define PAE_TOP_ENTRIES 4

/* Segment attributes: bits 55:40 of a descriptor. */
#define SEGMENT_ACCESSED    BIT(0)
#define SEGMENT_READ_WRITE  BIT(1) /* code is readable, data is writable */
#define SEGMENT_EXPAND_DOWN BIT(2)
#define SEGMENT_CODE        BIT(3)
#define SEGMENT_NOT_SYSTEM  BIT(4)
#define SEGMENT_DPL_SHIFT   5
#define SEGMENT_PRESENT     BIT(7)
#define SEGMENT_LONG        BIT(13)
#define SEGMENT_BIG         BIT(14)
#define SEGMENT_GRANULAR    BIT(15)
#define SEGMENT_TYPE_TSS    0x9
#define SEGMENT_TSS_BUSY    BIT(1)

enum x86_vector {
    VECTOR_DE = 0,
    VECTOR_DB = 1,
    VECTOR_NMI = 2,
    VECTOR_BP = 3,
    VECTOR_OF = 4,
    VECTOR_UD = 6,
    VECTOR_NM = 7,
    VECTOR_DF = 8,
    VECTOR_TS = 10,
    VECTOR_NP = 11,
    VECTOR_SS = 12,
    VECTOR_GP = 13,
    VECTOR_PF = 14,
    VECTOR_AC = 17,
    VECTOR_MC = 18,
    VECTOR_EXCEPTION_COUNT = 32,
};

#define VECTORS_WITH_ERROR_CODE                                                                    \
    (BIT(VECTOR_DF) | BIT(VECTOR_TS) | BIT(VECTOR_NP) | BIT(VECTOR_SS) | BIT(VECTOR_GP) |          \
     BIT(VECTOR_PF) | BIT(VECTOR_AC))

/* Both vendors describe an event for a guest in the same 32 bits. The lowest 8 are its vector. */
#define EVENT_TYPE           (7U << 8)
#define EVENT_INTERRUPT      (0U << 8)
#define EVENT_NMI            (2U << 8)
#define EVENT_EXCEPTION      (3U << 8) /* the higher types come from INT and its like */
#define EVENT_HAS_ERROR_CODE (1U << 11)
#define EVENT_VALID          (1U << 31)

#define LONGEST_INSTRUCTION 15

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

static inline struct cpuid cpuid(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid r;
    __asm__ volatile("cpuid"
                     : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx)
                     : "a"(leaf), "c"(subleaf));
    return r;
}

static inline uint64_t rdtsc(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t rdmsr(uint32_t msr)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
    return (uint64_t)high << 32 | low;
}

static inline uint8_t inb(uint16_t port)
{
    uint8_t value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline uint16_t inw(uint16_t port)
{
    uint16_t value;
    __asm__ volatile("inw %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline uint32_t inl(uint16_t port)
{
    uint32_t value;
    __asm__ volatile("inl %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void outb(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline void outw(uint16_t port, uint16_t value)
{
    __asm__ volatile("outw %0, %1" : : "a"(value), "Nd"(port));
}

static inline void outl(uint16_t port, uint32_t value)
{
    __asm__ volatile("outl %0, %1" : : "a"(value), "Nd"(port));
}

/* For control and debug registers, whose name is part of the instruction: READ_REGISTER(cr0). */
#define READ_REGISTER(name)                                                                        \
    __extension__({                                                                                \
        uint64_t value_;                                                                           \
        __asm__ volatile("mov %%" #name ", %0" : "=r"(value_));                                    \
        value_;                                                                                    \
    })
#define WRITE_REGISTER(name, value)                                                                \
    __asm__ volatile("mov %0, %%" #name : : "r"((uint64_t)(value)) : "memory")

#endif
