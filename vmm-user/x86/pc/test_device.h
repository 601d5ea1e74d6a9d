/* What QEMU calls pc-testdev: ports and memory that only remember, and a hand on each interrupt
 * line. */
#ifndef VMM_USER_X86_PC_TEST_DEVICE_H
#define VMM_USER_X86_PC_TEST_DEVICE_H

void test_device_attach(void);

#endif
