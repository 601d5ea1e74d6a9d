/* How firmware's tables are sealed. */
#ifndef VMM_USER_X86_PC_CHECKSUM_H
#define VMM_USER_X86_PC_CHECKSUM_H

#include "lib/base.h"

/* The byte that makes them all add up to zero. */
static inline uint8_t checksum(const void *table, size_t size)
{
    uint8_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum -= ((const uint8_t *)table)[i];
    return sum;
}

#endif
