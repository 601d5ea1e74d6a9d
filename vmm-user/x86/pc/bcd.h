/* Numbers of up to four digits, as the timer and the clock can be told to hold them. */
#ifndef VMM_USER_X86_PC_BCD_H
#define VMM_USER_X86_PC_BCD_H

#include "lib/base.h"

static inline uint32_t from_bcd(uint32_t bcd)
{
    return (bcd >> 12 & 15) * 1000 + (bcd >> 8 & 15) * 100 + (bcd >> 4 & 15) * 10 + (bcd & 15);
}

static inline uint32_t to_bcd(uint32_t n)
{
    return n / 1000 % 10 << 12 | n / 100 % 10 << 8 | n / 10 % 10 << 4 | n % 10;
}

#endif
