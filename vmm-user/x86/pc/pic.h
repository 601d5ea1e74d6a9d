/* The two 8259A interrupt controllers of a PC, with its edge/level control registers. */
#ifndef VMM_USER_X86_PC_PIC_H
#define VMM_USER_X86_PC_PIC_H

#include "lib/base.h"

/* They start with a BIOS's vectors. Only an empty PCI slot's line is unmasked, for a test to use.
 */
void pic_attach(void);

/* Makes a slot's line level-triggered, and masks it. */
void pic_fill_slot(uint8_t irq);

void pic_set_line(uint8_t irq, bool level);

bool pic_pending(uint8_t *vector);

/* Whether a request on that line would become pending. */
bool pic_would_pass(uint8_t irq);

/* The processor has taken the interrupt that was pending. */
void pic_acknowledge(void);

#endif
