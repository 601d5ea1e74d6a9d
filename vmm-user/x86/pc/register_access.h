/* Emulates an instruction that reads or writes an MSR or a control register. */
#ifndef VMM_USER_X86_PC_REGISTER_ACCESS_H
#define VMM_USER_X86_PC_REGISTER_ACCESS_H

void register_access_emulate(void);

#endif
