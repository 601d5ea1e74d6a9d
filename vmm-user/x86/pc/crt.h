/* The registers of a text screen's controller. Nothing is shown, but kernels keep the cursor there.
 */
#ifndef VMM_USER_X86_PC_CRT_H
#define VMM_USER_X86_PC_CRT_H

void crt_attach(void);

#endif
