/* The 8254 interval timer, and the port at 0x61 that gates and shows its third counter. */
#ifndef VMM_USER_X86_PC_PIT_H
#define VMM_USER_X86_PC_PIT_H

void pit_attach(void);

#endif
