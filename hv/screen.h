/* Scrolling text on the firmware's frame buffer, for machines without a serial port. */
#ifndef HV_SCREEN_H
#define HV_SCREEN_H

#include "abi/boot.h"

void screen_init(const struct boot_screen *description);

/* Does nothing before screen_init, or if there is no screen. */
void screen_put(uint8_t byte);

#endif
