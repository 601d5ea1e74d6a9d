/* Reads and writes of MSRs that the CPU may refuse. Both return false if it does. */
#ifndef BOOT_X86_MSR_H
#define BOOT_X86_MSR_H

#include "lib/base.h"

bool msr_try_read(uint32_t msr, uint64_t *value);
bool msr_try_write(uint32_t msr, uint64_t value);

#endif
