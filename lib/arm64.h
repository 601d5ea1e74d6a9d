/*
 * System registers and page-table formats, from the Arm Architecture Reference Manual for
 * A-profile. Assembly includes this too, and sees only the constants.
 */
#ifndef LIB_ARM64_H
#define LIB_ARM64_H

#ifdef __ASSEMBLER__
#define BIT(n) (1 << (n))
#else
#include "lib/base.h"
#endif

#define INSTRUCTION_SIZE 4

/* SPSR: where ERET goes. The h forms use their own level's stack pointer. */
#define PSTATE_EL0    0x0
#define PSTATE_EL1T   0x4
#define PSTATE_EL1H   0x5
#define PSTATE_EL2H   0x9
#define PSTATE_MODE   0x1f
#define PSTATE_32_BIT BIT(4)
#define PSTATE_MASKED 0x3c0 /* D, A, I and F */

#define CURRENT_EL2 8 /* as CurrentEL reads */

#define SCTLR_EL1_RESET  0x30d00800 /* the reserved ones, and all else off */
#define SCTLR_EL2_RESET  0x30c50830 /* the same, and for EL3 too */
#define SCTLR_MMU        BIT(0)
#define SCTLR_CACHES     (BIT(2) | BIT(12))
#define SCTLR_EL0_CLEANS BIT(26) /* EL0 may clean the cache */
#define SCTLR_WXN        BIT(19) /* what is writable is not executable */

#define HCR_STAGE_2       BIT(0)
#define HCR_KEEP_DIRTY    BIT(1) /* invalidating a cache by set and way also cleans it */
#define HCR_INTERRUPTS    (BIT(3) | BIT(4) | BIT(5)) /* FIQ, IRQ and SError go to EL2 */
#define HCR_CACHEABLE     BIT(12) /* with stage 1 off, memory is normal and not a device */
#define HCR_TRAP_WFI      BIT(13)
#define HCR_TRAP_SMC      BIT(19)
#define HCR_TRAP_PRIVATE  (BIT(20) | BIT(21)) /* the implementation's own registers, and ACTLR */
#define HCR_NO_EL1        BIT(27)             /* TGE: EL0 runs without stage 1, and traps to EL2 */
#define HCR_EL1_IS_64_BIT BIT(31)

#define CPTR_EL2_RESET  0x33ff /* the reserved ones, which on later cores trap SVE and SME */
#define CPTR_TRAP_FLOAT BIT(10)
#define CNTHCTL_COUNTER BIT(0) /* EL1 and EL0 may read the physical counter */
#define CNTHCTL_TIMER   BIT(1)

/* Tables have 4 KiB pages, and are walked as cacheable and inner shareable memory. */
#define TCR_WALK          0x3500
#define TCR_INPUT(bits)   (64 - (bits))
#define TCR_OUTPUT(code)  ((code) << 16) /* as ID_AA64MMFR0_EL1.PARange; not in TCR_EL1 */
#define OUTPUT_40_BITS    2
#define OUTPUT_48_BITS    5
#define TCR_EL2_RESERVED  (BIT(23) | BIT(31)) /* and for EL3 too */
#define VTCR_FROM_LEVEL_1 (BIT(6) | BIT(31))

#define MAIR_NORMAL_DEVICE 0x04ff /* attribute 0 is write-back memory, and 1 is Device-nGnRE */

#define ENTRIES_PER_TABLE 512
#define ENTRY_BLOCK       1
#define ENTRY_TABLE       3     /* at the last level, a page */
#define ENTRY_IN_USE      0x700 /* accessed, and inner shareable */
#define ENTRY_NO_EXECUTE  BIT(54)
#define ENTRY_ADDRESS     0x0000fffffffff000

/* Stage 1. */
#define ENTRY_DEVICE    BIT(2)
#define ENTRY_NO_EL0    BIT(6) /* reserved as 1 in the tables of EL2 and EL3 */
#define ENTRY_READ_ONLY BIT(7)

/* Stage 2. */
#define STAGE_2_NORMAL 0x3c
#define STAGE_2_READ   BIT(6)
#define STAGE_2_WRITE  BIT(7)

/* A vector table has four groups of four entries: synchronous, IRQ, FIQ and SError. */
#define VECTOR_TABLE_SIZE 0x800
#define VECTOR_SIZE       0x80
#define VECTOR_FROM_BELOW 0x400

#ifndef __ASSEMBLER__

/* The ID registers are made of 4-bit fields. */
static inline uint8_t id_field(uint64_t value, unsigned lowest_bit)
{
    return value >> lowest_bit & 0xf;
}

#define PFR0_EL2     8
#define PFR0_EL3     12
#define PFR0_CSV2    56
#define MMFR0_OUTPUT 0
#define MMFR1_ECBHB  60
#define ISAR2_CLRBHB 28

#endif

#if defined(__aarch64__) && !defined(__ASSEMBLER__)

#define READ_SYSTEM(name)                                                                          \
    __extension__({                                                                                \
        uint64_t value_;                                                                           \
        __asm__ volatile("mrs %0, " #name : "=r"(value_));                                         \
        value_;                                                                                    \
    })
#define WRITE_SYSTEM(name, value)                                                                  \
    __asm__ volatile("msr " #name ", %x0" : : "rZ"((uint64_t)(value)) : "memory")

/* An SMCCC call through `conduit`, which is smc or hvc. It gives the answer. */
#define CALL_SERVICE(conduit, function, argument)                                                  \
    __extension__({                                                                                \
        uint32_t function_ = (function), argument_ = (argument);                                   \
        register uint64_t x0_ __asm__("x0") = function_;                                           \
        register uint64_t x1_ __asm__("x1") = argument_;                                           \
        __asm__ volatile(#conduit " #0" : "+r"(x0_), "+r"(x1_) : : "x2", "x3", "memory");          \
        (int32_t) x0_;                                                                             \
    })

/* In assembly, since a compiler may pick a form with write-back, which no hypervisor can serve. */
static inline uint32_t device_read(uint64_t address)
{
    uint32_t value;
    __asm__ volatile("ldr %w0, [%1]" : "=r"(value) : "r"(address));
    return value;
}

static inline void device_write(uint64_t address, uint32_t value)
{
    __asm__ volatile("str %w0, [%1]" : : "rZ"(value), "r"(address));
}

/* Of EL2's own tables and of stage 2: three levels, which span 512 GiB. */
static inline uint64_t el2_table_control(void)
{
    uint64_t output = MIN(id_field(READ_SYSTEM(id_aa64mmfr0_el1), MMFR0_OUTPUT), OUTPUT_48_BITS);
    return TCR_WALK | TCR_INPUT(39) | TCR_OUTPUT(output);
}

/* For whoever next reads this memory with caches off, or runs it. */
static inline void cache_clean(uint64_t start, uint64_t size)
{
    uint64_t line = sizeof(uint32_t) << id_field(READ_SYSTEM(ctr_el0), 16);

    for (uint64_t at = round_down(start, line); at < start + size; at += line)
        __asm__ volatile("dc civac, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb sy; ic iallu; dsb sy; isb" : : : "memory");
}

#endif

#endif
