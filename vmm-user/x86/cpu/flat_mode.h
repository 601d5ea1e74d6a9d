/* The state in which both boot protocols start a guest: 32 bits, flat segments, no paging. */
#ifndef VMM_USER_X86_CPU_FLAT_MODE_H
#define VMM_USER_X86_CPU_FLAT_MODE_H

#include "lib/base.h"

/* Writes the code descriptor, and after it the data one, into the GDT at that guest address. */
void flat_mode_enter(uint64_t entry, uint64_t stack, uint64_t gdt, uint16_t code_selector);

#endif
