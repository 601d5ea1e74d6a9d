/* The script that gives gdb its symbols, and connects it. */
#ifndef LAB_DEBUG_SCRIPT_H
#define LAB_DEBUG_SCRIPT_H

#include "lab/engine/platform.h"

#define SCRIPT_SOCKET_NAME "socket"

/*
 * Writes it into `folder`, where the socket is. `vmm` is NULL for Airlock's own. Returns the shell
 * command that starts gdb on the script.
 */
char *script_write(const char *folder, enum architecture architecture, const char *guest,
                   const char *vmm);

#endif
