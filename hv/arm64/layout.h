/* Sizes and numbers that the assembly and the C agree on. vcpu.c asserts them. */
#ifndef HV_ARM64_LAYOUT_H
#define HV_ARM64_LAYOUT_H

#define FRAME_X18       144 /* and X30 after it */
#define FRAME_PC        160 /* and PSTATE */
#define FRAME_SP        176
#define FRAME_SIZE      192
#define PARKED_SIZE     96 /* X19 to X30 */
#define BOOT_STACK_SIZE 0x2000

/* The four entries of a group of vectors. */
#define CAUSE_SYNCHRONOUS 0
#define CAUSE_IRQ         1
#define CAUSE_FIQ         2
#define CAUSE_SERROR      3

#endif
