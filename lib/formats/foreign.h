/* Files that people try as an x86 guest, and that Airlock cannot boot. */
#ifndef LIB_FORMATS_FOREIGN_H
#define LIB_FORMATS_FOREIGN_H

#include "lib/base.h"

/* Why it cannot boot, if it is meant for a BIOS or UEFI to start. Else NULL. */
const char *firmware_problem(const uint8_t *file, uint64_t size);

/* For a file in none of Airlock's formats: what it seems to be, and so why it cannot boot. */
const char *foreign_format_problem(const uint8_t *file, uint64_t size);

#endif
