/* Describes UEFI's screen, so that the hypervisor can go on writing to it. */
#ifndef BOOT_SCREEN_H
#define BOOT_SCREEN_H

#include "abi/boot.h"

/* Leaves `screen` zeroed if there is no frame buffer or no font. */
void screen_describe(struct boot_screen *screen);

#endif
