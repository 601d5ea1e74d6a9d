/* `run --gdb`: stops the machine at the hypervisor's first instruction, and lets gdb in. */
#ifndef LAB_DEBUG_DEBUGGER_H
#define LAB_DEBUG_DEBUGGER_H

#include "lab/arguments/arguments.h"
#include "lab/engine/session.h"

/* Checks the other flags, chooses the engine, and opens a socket that only this user can reach. */
void debugger_open(struct session *session, const struct arguments *arguments);

/* Tells gdb, if it is there, that the run has ended. */
void debugger_close(int status);

#endif
