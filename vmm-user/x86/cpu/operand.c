/* The segment checks follow the Intel SDM, volume 3A, "Limit Checking" and "Type Checking". */
#include "vmm-user/x86/cpu/operand.h"

#include "lib/string.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/mmio.h"
#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/paging.h"
#include "vmm-user/x86/cpu/state.h"

static bool type_allows(const struct x86_segment *segment, enum vmm_access access)
{
    bool code = segment->attributes & SEGMENT_CODE;
    bool read_write = segment->attributes & SEGMENT_READ_WRITE;

    if (!(segment->attributes & SEGMENT_PRESENT))
        return false;
    if (access == VMM_ACCESS_WRITE)
        return !code && read_write;
    return access == VMM_ACCESS_FETCH || !code || read_write;
}

static bool limit_allows(const struct x86_segment *segment, uint64_t offset, uint8_t size)
{
    uint64_t last = offset + size - 1;

    if ((segment->attributes & (SEGMENT_CODE | SEGMENT_EXPAND_DOWN)) != SEGMENT_EXPAND_DOWN)
        return last <= segment->limit;
    uint64_t top = segment->attributes & SEGMENT_BIG ? UINT32_MAX : UINT16_MAX;
    return offset > segment->limit && last <= top;
}

static uint64_t linear_address(const struct x86_state *state, enum x86_segment_name name,
                               uint64_t offset)
{
    if (!in_64_bit_mode(state))
        return (uint32_t)(state->segment[name].base + offset);
    return name == X86_FS || name == X86_GS ? state->segment[name].base + offset : offset;
}

static bool segment_allows(const struct x86_state *state, enum x86_segment_name name,
                           uint64_t offset, uint8_t size, enum vmm_access access)
{
    if (in_64_bit_mode(state))
        return is_canonical(linear_address(state, name, offset)) &&
               is_canonical(linear_address(state, name, offset + size - 1));
    if (uses_descriptors(state) && !type_allows(&state->segment[name], access))
        return false;
    return limit_allows(&state->segment[name], offset, size);
}

static bool checks_alignment(const struct x86_state *state)
{
    return in_user_mode(state) && (state->cr0 & CR0_AM) && (state->rflags & RFLAGS_AC);
}

static bool translate(uint64_t *physical, const struct x86_state *state, uint64_t linear,
                      enum vmm_access access)
{
    struct translation page = paging_translate(state, linear, access);

    if (page.faulted)
        vmm_raise(VECTOR_PF, page.error_code, linear);
    *physical = page.physical;
    return !page.faulted;
}

static uint64_t data_breakpoints(uint64_t linear, uint8_t size, enum vmm_access access)
{
    const struct x86_breakpoints *set = &vmm_record->state.breakpoints;

    if (!(set->control & DR7_ENABLES))
        return 0;
    return breakpoints_hit(set, WATCH_DATA, linear, size) |
           (access == VMM_ACCESS_WRITE ? breakpoints_hit(set, WATCH_WRITES, linear, size) : 0);
}

static bool answers(uint64_t address)
{
    return guest_memory_find(address, 1) != NULL || mmio_is_claimed(address);
}

/* An operand counts as answered if either of its parts is. */
static bool locate(struct operand *operand, const struct x86_state *state, uint64_t linear,
                   uint8_t size, enum vmm_access access)
{
    uint8_t first_size = (uint8_t)MIN(size, PAGE_SIZE - linear % PAGE_SIZE);
    uint64_t rest = in_64_bit_mode(state) ? linear + first_size : (uint32_t)(linear + first_size);

    *operand = (struct operand){.size = size,
                                .first_size = first_size,
                                .breakpoints = data_breakpoints(linear, size, access)};
    if (!translate(&operand->first, state, linear, access))
        return false;
    if (first_size < size && !translate(&operand->second, state, rest, access))
        return false;
    if (!answers(operand->first) && !(first_size < size && answers(operand->second)))
        mmio_nothing_answers(operand->first, access);
    return true;
}

bool operand_locate(struct operand *operand, const struct x86_state *state,
                    enum x86_segment_name segment, uint64_t offset, uint8_t size,
                    enum vmm_access access)
{
    uint64_t linear = linear_address(state, segment, offset);

    if (!segment_allows(state, segment, offset, size, access)) {
        vmm_raise(segment == X86_SS ? VECTOR_SS : VECTOR_GP, 0, 0);
        return false;
    }
    if (checks_alignment(state) && linear % size != 0) {
        vmm_raise(VECTOR_AC, 0, 0);
        return false;
    }
    return locate(operand, state, linear, size, access);
}

bool operand_locate_system(struct operand *operand, const struct x86_state *state, uint64_t linear,
                           uint8_t size, enum vmm_access access)
{
    struct x86_state supervisor = *state;

    supervisor.segment[X86_SS].attributes = 0;
    supervisor.rflags &= ~RFLAGS_AC;
    return locate(operand, &supervisor, (uint32_t)linear, size, access);
}

/* Finds the next 1, 2, 4 or 8 bytes of those `size`, within one page. Returns how many. */
static uint8_t next_piece(const struct operand *operand, uint8_t at, uint8_t size,
                          uint64_t *address)
{
    uint8_t piece = sizeof(uint64_t);

    *address = operand->second + at - operand->first_size;
    if (at < operand->first_size) {
        *address = operand->first + at;
        size = (uint8_t)MIN(size, operand->first_size - at);
    }
    while (piece > size)
        piece /= 2;
    return piece;
}

uint64_t operand_read(const struct operand *operand, uint8_t at, uint8_t size)
{
    uint64_t value = 0;
    uint64_t address;

    for (uint8_t done = 0; done < size;) {
        uint8_t piece = next_piece(operand, at + done, size - done, &address);
        const void *ram = guest_memory_find(address, piece);
        uint64_t bytes = UINT64_MAX;

        if (ram != NULL)
            memcpy(&bytes, ram, piece);
        else if (mmio_is_claimed(address))
            bytes = mmio_read(address, piece);
        value |= low_bytes(bytes, piece) << (8 * done);
        done += piece;
    }
    return value;
}

void operand_write(const struct operand *operand, uint8_t at, uint8_t size, uint64_t value)
{
    uint64_t address;

    for (uint8_t done = 0; done < size;) {
        uint8_t piece = next_piece(operand, at + done, size - done, &address);
        void *ram = guest_memory_find(address, piece);
        uint64_t bytes = value >> (8 * done);

        if (ram != NULL)
            memcpy(ram, &bytes, piece);
        else if (mmio_is_claimed(address))
            mmio_write(address, piece, bytes);
        done += piece;
    }
}
