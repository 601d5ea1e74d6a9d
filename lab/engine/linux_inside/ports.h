/*
 * The emulator's UART and debug port, driven from user space. Linux's own driver would empty the
 * UART however slowly the guest reads, and drop what overflows. Here a byte is taken only when
 * there is room for it, and until then the emulator holds the rest back.
 */
#ifndef LAB_ENGINE_LINUX_INSIDE_PORTS_H
#define LAB_ENGINE_LINUX_INSIDE_PORTS_H

#include "lib/base.h"

/* False, with errno set, if the kernel refuses access. */
bool ports_open(void);

void log_write(const char *text, size_t size);

/* Returns when the last byte has left the UART. */
void serial_write(const uint8_t *bytes, size_t size);

/* False if no byte waits. */
bool serial_read(uint8_t *byte);

#endif
