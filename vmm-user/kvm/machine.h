/*
 * One guest with one CPU on Linux KVM. This stands where Airlock's hypervisor does: it also serves
 * those of calls.h that the victim and the loader make. Whatever fails ends the process.
 */
#ifndef VMM_USER_KVM_MACHINE_H
#define VMM_USER_KVM_MACHINE_H

#include "lib/base.h"

#include <linux/kvm.h>

#define MACHINE_RAM_SIZE (8 * MIB) /* it covers this program's own code */

/* `device` is the path of /dev/kvm. A child process shares the guest's RAM. */
void machine_create(const char *device);

/* Runs the guest until it needs user space. After a signal the reason is KVM_EXIT_INTR. */
struct kvm_run *machine_run(void);

/* For a signal handler: if the signal came just before a run, that run ends at once. */
void machine_kick(bool kicked);

/* Returns an eventfd that the kernel signals, with no exit to us, for each write to this port. */
int machine_doorbell(uint16_t port);

/* Asks whoever reads standard output to trace or to stop, and waits for a byte in answer. */
void machine_trace(bool on);

#endif
