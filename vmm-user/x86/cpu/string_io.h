/* INS and OUTS, which move data between a port and the guest's memory. */
#ifndef VMM_USER_X86_CPU_STRING_IO_H
#define VMM_USER_X86_CPU_STRING_IO_H

#include "abi/vmm.h"

/* Elements moved for one exit. A longer REP then runs again, as it would after an interrupt. */
#define STRING_IO_BATCH 4096

void string_io_emulate(const struct vmm_exit *exit);

#endif
