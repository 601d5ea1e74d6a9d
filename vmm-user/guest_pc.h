/* Where the guest is, for messages. Each architecture defines these. */
#ifndef VMM_USER_GUEST_PC_H
#define VMM_USER_GUEST_PC_H

#include "lib/base.h"

extern const char guest_pc_name[];
uint64_t guest_pc(void);

#endif
