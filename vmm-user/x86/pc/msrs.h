/* The guest's MSRs that have no bearing on the real processor. */
#ifndef VMM_USER_X86_PC_MSRS_H
#define VMM_USER_X86_PC_MSRS_H

#include "lib/base.h"

void msrs_reset(void);

/* Both return false if the guest is owed a #GP. */
bool msr_read(uint32_t msr, uint64_t *value);
bool msr_write(uint32_t msr, uint64_t value);

#endif
