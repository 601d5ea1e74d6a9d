/* The low 1, 2, 4 or 8 bytes of a register, as x86 instructions read and write them. */
#ifndef VMM_USER_REGISTERS_H
#define VMM_USER_REGISTERS_H

#include "lib/base.h"

static inline uint64_t low_bytes(uint64_t value, uint8_t size)
{
    static const uint64_t masks[] = {
        [1] = UINT8_MAX, [2] = UINT16_MAX, [4] = UINT32_MAX, [8] = UINT64_MAX};
    return value & masks[size];
}

/* Writing AL or AX keeps the rest of RAX, but writing EAX clears it. */
static inline void set_register(uint64_t *reg, uint8_t size, uint64_t value)
{
    uint64_t kept = size < sizeof(uint32_t) ? *reg - low_bytes(*reg, size) : 0;
    *reg = kept | low_bytes(value, size);
}

#endif
