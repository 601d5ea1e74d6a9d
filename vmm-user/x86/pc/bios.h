/* What a BIOS would leave in the first MiB. The machine has none, and tells a guest that calls it.
 */
#ifndef VMM_USER_X86_PC_BIOS_H
#define VMM_USER_X86_PC_BIOS_H

void bios_attach(void);

#endif
