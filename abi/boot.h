/*
 * What the loader hands to the hypervisor. Both are always built into one EFI file, so this
 * record may change freely.
 *
 * All the hypervisor's memory is one physically contiguous arena, mapped at BOOT_ARENA:
 *
 *   | hv.elf | boot record | the VMMs' segments | pool of free pages |
 *
 * The loader calls hv.elf's entry point with the record in RDI and interrupts off.
 */
#ifndef ABI_BOOT_H
#define ABI_BOOT_H

#include "abi/defence.h"
#include "abi/vmm.h"

#include <stdbool.h>

#define BOOT_ARENA UINT64_C(0xffffffff80000000)

#define BOOT_MAX_SCENARIOS    64
#define BOOT_MAX_VMM_SEGMENTS 16

/* Outside the arena, on whole pages whose tail is zero. */
struct boot_file {
    uint64_t physical;
    uint64_t size;
    char name[VMM_NAME_SIZE];
    bool is_log; /* no file: it stands for the hypervisor's log so far */
};

/* The loader has checked it against the rules in abi/vmm.h, and that it shares no page. */
struct boot_segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t data; /* in the arena */
    uint64_t data_size;
    bool writable;
    bool executable;
};

/* What this CPU really offers, whatever profile= says. */
struct boot_cpu {
    char name[48];
    bool lists_ibpb;
    uint64_t spec_ctrl_bits; /* 0 if there is no such MSR */
};

struct boot_decision {
    enum defence defence;
    enum rsb_step rsb_step;
    uint64_t spec_ctrl; /* the host's value */
    bool auto_ibrs;
    uint32_t ibpb_command;
    bool ibpb_fill;

    /* For the log. The last two are whole lines. */
    char defence_name[16], profile_name[16];
    char notes[384];   /* on the options */
    char verdict[256]; /* Linux's status string, and the reason */
};

struct boot_scenario {
    struct boot_decision decision;
    char cmdline[VMM_CMDLINE_SIZE];
    bool trace;
    uint64_t ram_size;
    struct boot_file image;
    struct boot_file initrd;
    uint64_t vmm_entry;
    uint64_t vmm_segment_count;
    struct boot_segment vmm_segments[BOOT_MAX_VMM_SEGMENTS];
};

#define BOOT_FIRST_GLYPH  ' '
#define BOOT_GLYPH_COUNT  95
#define BOOT_GLYPH_WIDTH  8
#define BOOT_GLYPH_HEIGHT 19

/* A frame buffer of 32-bit pixels, and a font with the leftmost pixel in bit 0. */
struct boot_screen {
    uint64_t physical;
    uint32_t width, height, stride; /* in pixels; 0 if there is no screen */
    uint8_t glyphs[BOOT_GLYPH_COUNT][BOOT_GLYPH_HEIGHT];
};

struct boot_record {
    struct boot_cpu cpu;
    struct boot_screen screen;
    uint64_t arena_physical;
    uint64_t pool_start;   /* the pool runs from here ... */
    uint64_t pool_end;     /* ... to the end of the arena */
    uint64_t ram_physical; /* guest RAM, 2 MiB aligned and large enough for every scenario */
    uint64_t scenario_count;
    struct boot_scenario scenarios[];
};

#endif
