/*
 * What the loader hands to the hypervisor. Both are always built into one EFI file, so this
 * record may change freely.
 *
 * All the hypervisor's memory is one physically contiguous arena, mapped at BOOT_ARENA:
 *
 *   | hv.elf | boot record | the VMMs' segments | pool of free pages |
 *
 * The loader calls hv.elf's entry point with the record in RDI and interrupts off. Each other CPU
 * comes to the same point from the start page, with 0 in RDI. On arm64 the record is in X0.
 */
#ifndef ABI_BOOT_H
#define ABI_BOOT_H

#include "abi/defence.h"
#include "abi/vmm.h"

#include <stdbool.h>

/* The last 2 GiB of the hypervisor's addresses. */
#ifdef __aarch64__
#define BOOT_ARENA UINT64_C(0x7f80000000)
#else
#define BOOT_ARENA UINT64_C(0xffffffff80000000)
#endif

/* x86: the selector of the hypervisor's code, by which the lab sets breakpoints in it. */
#define BOOT_KERNEL_CODE 0x08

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

#define BOOT_MAX_ERRATA 3

/* x86: a bit of an MSR that every CPU sets, to work around a flaw. */
struct boot_erratum {
    char name[16];
    uint32_t msr;
    uint32_t bit;
    bool readable; /* the loader has tried */
};

/* What this CPU really offers, whatever profile= says. */
struct boot_cpu {
    char name[64];
    bool lists_ibpb;
    uint64_t spec_ctrl_bits;            /* 0 if there is no such MSR */
    int32_t workaround_1, workaround_3; /* arm64: what its firmware says of them */
    uint32_t erratum_count;
    struct boot_erratum errata[BOOT_MAX_ERRATA];
};

struct boot_processors {
    uint64_t ticks_per_second;
    uint64_t start_page; /* physical: where the other CPUs begin */
    uint32_t cpu_count;
    struct boot_place {
        uint32_t id;   /* the interrupt controller's name for the CPU; the first is the boot CPU */
        uint32_t core; /* SMT siblings have the same */
    } cpus[VMM_MAX_CPUS];
};

/* What the log says of a decision. Only `names` is not whole lines. */
struct boot_words {
    char notes[512];   /* on the options and the microcode */
    char verdict[768]; /* Linux's status string, the reason, and what protects ring 0 */
    char defence[16];
    char names[64]; /* the further keys of LAB_LOG_SCENARIO that the options settle */
};

/* A guest and its VMM. */
struct boot_guest {
    uint32_t cpu;
    bool control;      /* the VMM may use the calls that reach other CPUs */
    uint32_t limit_ms; /* it is stopped that long after the scenario's start; 0 for never */
    char cmdline[VMM_CMDLINE_SIZE];
    uint64_t ram_offset; /* from boot_record.ram_physical */
    uint64_t ram_size;
    struct boot_file image;
    struct boot_file initrd;
    struct boot_file disk;
    uint64_t vmm_entry;
    uint64_t vmm_segment_count;
    struct boot_segment vmm_segments[BOOT_MAX_VMM_SEGMENTS];
};

enum boot_trace {
    BOOT_TRACE_NONE,
    BOOT_TRACE_ALL,    /* from when every guest is loaded */
    BOOT_TRACE_WINDOW, /* when a VMM asks */
};

/* Guests that run at the same time, under one decision. */
struct boot_scenario {
    struct defences defences;
    struct boot_words words;
    enum boot_trace trace;
    uint64_t ram_size; /* of all its guests */
    uint32_t first_guest, guest_count;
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
    struct boot_processors processors;
    struct boot_screen screen;
    uint64_t arena_physical;
    uint64_t pool_start;   /* the pool runs from here ... */
    uint64_t pool_end;     /* ... to the end of the arena */
    uint64_t ram_physical; /* guest RAM, 2 MiB aligned and large enough for every scenario */
    uint64_t scenario_count;
    struct boot_scenario scenarios[BOOT_MAX_SCENARIOS];
    struct boot_guest guests[];
};

#endif
