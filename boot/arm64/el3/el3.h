/*
 * A small EL3 firmware for QEMU's machine "virt" with secure=on. It runs from the secure flash,
 * starts the UEFI image that follows it there, and then only answers calls.
 */
#ifndef BOOT_ARM64_EL3_EL3_H
#define BOOT_ARM64_EL3_EL3_H

#include "abi/lab.h"
#include "lib/base.h"

#define VIRT_SECURE_GPIO 0x090b0000
#define VIRT_SECURE_RAM  0x0e000000
#define VIRT_DEVICE_TREE 0x40000000 /* at the start of RAM */

/* entry.S returns from the first into UEFI, and calls the second for all but the workarounds. */
void firmware_start(void);
int64_t firmware_serve(uint32_t function, uint32_t argument);

/* Sets up EL2 and EL1 so that UEFI can start at address 0. */
void uefi_prepare(void);

#endif
