/* The port by which a guest marks the part of its run that is worth a trace. */
#ifndef VMM_USER_X86_PC_WINDOW_H
#define VMM_USER_X86_PC_WINDOW_H

#include "lib/base.h"

void window_attach(void);
bool window_is_open(void);

#endif
