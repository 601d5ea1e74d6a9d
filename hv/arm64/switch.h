/* Between the assembly and the C. */
#ifndef HV_ARM64_SWITCH_H
#define HV_ARM64_SWITCH_H

#include "hv/arch.h"

/* guest_vectors.S: one table for each defence, and what two of them read. */
extern const uint8_t vectors_none[], vectors_loop[], vectors_firmware[], vectors_clrbhb[];
extern uint32_t defence_loops, defence_call;
extern const uint8_t *guest_vectors; /* the table in force */

/* Runs the guest with these registers, stores them back, and returns a CAUSE_. */
uint64_t guest_enter(uint64_t *gpr);

/* vmm_vectors.S. */
extern const uint8_t vmm_vectors[], to_vmm[];

/* The assembly calls these. */
noreturn void start_cpu(const struct boot_record *boot);
void handle_vmm_entry(struct frame *frame, uint64_t cause);
noreturn void handle_own_fault(void);

/* Gives EL0 to the VMM of the address space that paging_switch chose. */
void world_use_vmm(void);

/* Runs the guest up to its next exception, and returns a CAUSE_. */
uint64_t world_run_guest(struct vcpu *vcpu);

/* Leaves nothing of the guest before in the processor. */
void world_reset_guest(struct vcpu *vcpu);
void float_registers_clear(void);

/* Serves an HVC or SMC of the guest. */
void serve_guest_call(uint64_t *gpr);

#endif
