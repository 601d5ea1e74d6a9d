/* Include guest/runtime/lab_io.h, not this. */
#ifndef GUEST_RUNTIME_LAB_IO_ARM64_H
#define GUEST_RUNTIME_LAB_IO_ARM64_H

#include "lib/arm64.h"

#define LAB_MARK(value)                                                                            \
    __asm__ volatile("movz xzr, %0, lsl #48" : : "i"((value)&UINT16_MAX) : "memory")

static inline void outl(uint16_t port, uint32_t value)
{
    device_write(LAB_ARM64_PORTS + port, value);
}

static inline uint32_t inl(uint16_t port)
{
    return device_read(LAB_ARM64_PORTS + port);
}

#endif
