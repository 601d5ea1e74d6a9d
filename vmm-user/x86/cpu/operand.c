/* The segment checks follow the Intel SDM, volume 3A, "Limit Checking" and "Type Checking". */
#include "vmm-user/x86/cpu/operand.h"

#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/paging.h"
#include "vmm-user/x86/cpu/state.h"

#define LOWER_HALF_END BIT(47)

static bool is_canonical(uint64_t linear)
{
    return linear < LOWER_HALF_END || linear >= -LOWER_HALF_END;
}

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

bool operand_locate(struct operand *operand, const struct x86_state *state,
                    enum x86_segment_name segment, uint64_t offset, uint8_t size,
                    enum vmm_access access)
{
    if (!segment_allows(state, segment, offset, size, access)) {
        vmm_raise(segment == X86_SS ? VECTOR_SS : VECTOR_GP, 0, 0);
        return false;
    }
    if (checks_alignment(state) && linear_address(state, segment, offset) % size != 0) {
        vmm_raise(VECTOR_AC, 0, 0);
        return false;
    }

    struct translation page = {0};
    for (uint8_t i = 0; i < size; i++) {
        uint64_t linear = linear_address(state, segment, offset + i);
        if (i == 0 || linear % PAGE_SIZE == 0)
            page = paging_translate(state, linear, access);
        if (page.faulted) {
            vmm_raise(VECTOR_PF, page.error_code, linear);
            return false;
        }
        operand->bytes[i] = guest_memory_at(page.physical++, 1, access);
    }
    operand->size = size;
    return true;
}

uint32_t operand_read(const struct operand *operand)
{
    uint32_t value = 0;
    for (uint8_t i = 0; i < operand->size; i++)
        value |= (uint32_t)*operand->bytes[i] << (8 * i);
    return value;
}

void operand_write(const struct operand *operand, uint32_t value)
{
    for (uint8_t i = 0; i < operand->size; i++)
        *operand->bytes[i] = (uint8_t)(value >> (8 * i));
}
