/* The ways from a guest to user space that the attacker does not take. */
#ifndef VMM_USER_KVM_WAYS_H
#define VMM_USER_KVM_WAYS_H

/* Takes that way several times under the trace. The process ends if KVM goes another. */
void way_take(const char *name);

#endif
