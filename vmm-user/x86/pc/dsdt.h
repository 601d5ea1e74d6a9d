/* The one table that is a program: it names the state "off", and describes the PCI bus. */
#ifndef VMM_USER_X86_PC_DSDT_H
#define VMM_USER_X86_PC_DSDT_H

#include "lib/base.h"

#define DSDT_CAPACITY 256

/* Writes what follows the table's header, and returns its size. */
size_t dsdt_write(uint8_t aml[DSDT_CAPACITY]);

#endif
