/* A guest's tables and state, in each mode. Every exception ends at a HLT in ring 0. */
#ifndef TESTS_HOSTILE_X86_MACHINE_H
#define TESTS_HOSTILE_X86_MACHINE_H

#include "tests/guests/support/cpu.h"
#include "tests/hostile/vmm.h"

/* Guest-physical. The small tables are off the pages' first bytes, which odd_value() favours. */
enum {
    GDT_AT = 0x1100,
    TSS_32_AT = 0x1200,
    TSS_64_AT = 0x1300,
    IDT_16_AT = 0x1400,
    IDT_32_AT = 0x1500,
    IDT_64_AT = 0x1600,
    HANDLERS_AT = 0x2100, /* one byte for each vector */
    CODE_AT = 0x3100,
    STACK_AT = 0x4800,
    FAULT_STACK_AT = 0x5800,
    TABLES_32_AT = 0x6000,
    TABLES_64_AT = 0x8000,
};

enum selector {
    CODE_32 = 0x08,
    DATA = 0x10,
    CODE_64 = 0x18,
    USER_CODE_32 = 0x23,
    USER_DATA = 0x2b,
    USER_CODE_64 = 0x33,
};

enum mode {
    MODE_REAL,
    MODE_32,
    MODE_32_USER,
    MODE_64,
    MODE_64_USER,
    MODE_COUNT,
};

#define HLT "\xf4"

static inline void *in_guest(uint64_t address)
{
    return (void *)(start->ram + address);
}

bool is_qemu(void);
void build_tables(void);

/* Fills the record's state, for code at CODE_AT. */
void build_state(enum mode mode);

#endif
