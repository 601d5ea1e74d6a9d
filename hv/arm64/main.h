/* What start-up leaves for the rest of this folder. */
#ifndef HV_ARM64_MAIN_H
#define HV_ARM64_MAIN_H

#include "abi/boot.h"

extern const struct boot_record *boot_record;

#endif
