/*
 * Runs one instruction in any operating mode, and comes back to long mode with the outcome. This
 * lets one table of cases, written in C, serve for all modes.
 */
#ifndef TESTS_GUESTS_SUPPORT_MODES_H
#define TESTS_GUESTS_SUPPORT_MODES_H

#include "abi/vmm.h"
#include "tests/guests/support/traps.h"

enum paging {
    PAGING_OFF,
    PAGING_32_BIT,
    PAGING_PAE,
    PAGING_4_LEVEL,
};

struct mode {
    const char *name;
    unsigned code_bits; /* 16 is real mode */
    enum paging paging;
    bool large_pages; /* for mode_map */
};

struct trial {
    uint8_t code[LONGEST_INSTRUCTION];
    size_t code_size;
    bool in_ring3;
    bool without_write_protect;
    uint64_t rcx, rdx, rsi, rdi, rflags;
};

struct outcome {
    uint64_t vector; /* or NO_TRAP */
    uint64_t error_code;
    uint64_t cr2;
    uint64_t advance; /* of the instruction pointer */
    uint64_t rcx, rsi, rdi;
};

/* Takes over the GDT, the IDT and the first 384 KiB of RAM, and maps those one to one. */
void mode_select(const struct mode *mode);

/* DS, ES, FS and GS have bases that differ and are not 0, unless the mode ignores them. */
uint64_t mode_segment_base(enum x86_segment_name segment);

uint64_t mode_page_size(void);

/* Maps one page. The result points at the low half of its entry, where the flags are. */
volatile uint32_t *mode_map(uint64_t linear, uint64_t physical, uint64_t flags);

struct outcome mode_run(const struct trial *trial);

#endif
