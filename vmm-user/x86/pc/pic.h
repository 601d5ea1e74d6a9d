/* The two 8259A interrupt controllers of a PC, with its edge/level control registers. */
#ifndef VMM_USER_X86_PC_PIC_H
#define VMM_USER_X86_PC_PIC_H

#include "lib/base.h"

void pic_attach(void);
void pic_set_line(uint8_t irq, bool level);

bool pic_pending(uint8_t *vector);

/* The processor has taken the interrupt that was pending. */
void pic_acknowledge(void);

#endif
