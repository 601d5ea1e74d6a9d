/* The port by which a guest marks the part of its run that is worth a trace. */
#ifndef VMM_USER_X86_PC_WINDOW_H
#define VMM_USER_X86_PC_WINDOW_H

void window_attach(void);

/* Serves a halt. An open window holds the timers, but not while the guest sleeps. */
void window_halt(void);

#endif
