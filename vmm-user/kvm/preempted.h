/* Another process, which follows guest code by an interrupt's return and not by a system call's. */
#ifndef VMM_USER_KVM_PREEMPTED_H
#define VMM_USER_KVM_PREEMPTED_H

#include "lib/base.h"

/* The guest must keep setting the flag. */
void preempted_start(volatile uint8_t *flag);

/* Call it just before the guest runs. Once that process has followed the guest, it sends SIGALRM.
 */
void preempted_take_turn(void);

#endif
