/* What a guest's registers mean, for both ring 0 and the VMM. Intel SDM, volumes 2B and 3. */
#ifndef LIB_X86_STATE_H
#define LIB_X86_STATE_H

#include "abi/vmm.h"
#include "lib/x86.h"

static inline bool in_64_bit_mode(const struct x86_state *state)
{
    return (state->efer & EFER_LMA) && (state->segment[X86_CS].attributes & SEGMENT_LONG);
}

static inline unsigned privilege_level(const struct x86_state *state)
{
    return state->segment[X86_SS].attributes >> SEGMENT_DPL_SHIFT & 3;
}

/* "MOV - Move to/from Control Registers". PAE's top entries, which lie in memory, are left out. */
static inline bool cr0_may_be(const struct x86_state *state, uint64_t value)
{
    if (value > UINT32_MAX || (value & (CR0_PG | CR0_PE)) == CR0_PG ||
        (value & (CR0_NW | CR0_CD)) == CR0_NW)
        return false;
    if (!(value & CR0_PG))
        return !in_64_bit_mode(state) && !(state->cr4 & CR4_PCIDE);
    if ((state->efer & (EFER_LME | EFER_LMA)) != EFER_LME)
        return true;
    return (state->cr4 & CR4_PAE) && !(state->segment[X86_CS].attributes & SEGMENT_LONG) &&
           (state->segment[X86_TR].attributes & SEGMENT_TYPE_TSS) == SEGMENT_TYPE_TSS;
}

/* The same, and it does not know which features the guest has. */
static inline bool cr4_may_be(const struct x86_state *state, uint64_t value)
{
    bool starts_pcid = value & ~state->cr4 & CR4_PCIDE;

    if (!(state->efer & EFER_LMA))
        return !starts_pcid;
    return (value & CR4_PAE) && !(starts_pcid && state->cr3 % PAGE_SIZE != 0);
}

/* What a breakpoint watches for, as DR7 numbers it. */
enum watch {
    WATCH_WRITES = 1,
    WATCH_PORTS = 2, /* only with CR4.DE */
    WATCH_DATA = 3,
};

#define DR7_SHAPES_SHIFT 16 /* then four bits for each: what it watches, and how many bytes */

/* "Debug Control Register". The result has DR6's bits for the enabled ones that an access hits. */
static inline uint64_t breakpoints_hit(const struct x86_breakpoints *breakpoints, enum watch watch,
                                       uint64_t address, uint64_t size)
{
    static const uint8_t lengths[] = {1, 2, 8, 4};
    uint64_t hit = 0;

    for (size_t i = 0; i < COUNT_OF(breakpoints->address); i++) {
        uint64_t shape = breakpoints->control >> (DR7_SHAPES_SHIFT + 4 * i);
        uint64_t length = lengths[shape >> 2 & 3];
        uint64_t first = round_down(breakpoints->address[i], length);

        if ((breakpoints->control >> (2 * i) & 3) && (shape & 3) == watch &&
            (first - address < size || address - first < length))
            hit |= BIT(i);
    }
    return hit;
}

#endif
