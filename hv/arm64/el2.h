/* What this folder's files, in assembly and in C, offer each other. */
#ifndef HV_ARM64_EL2_H
#define HV_ARM64_EL2_H

#include "hv/arm64/layout.h"
#include "hv/guest.h"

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

void float_registers_clear(void);

/* Serves an HVC or SMC of the guest. */
void serve_guest_call(uint64_t *gpr);

/* Takes the devices at the addresses where they are mapped. */
void board_init(uint64_t gic, uint64_t uart_at, uint64_t lab_at);

/* ESR_EL2 says why an exception was taken. */
enum exception_class {
    CLASS_UNDEFINED = 0x00,
    CLASS_WAIT = 0x01,
    CLASS_FLOAT = 0x07,
    CLASS_SVC = 0x15,
    CLASS_HVC = 0x16,
    CLASS_SMC = 0x17,
    CLASS_SYSTEM_REGISTER = 0x18,
    CLASS_FETCH_ABORT = 0x20,
    CLASS_DATA_ABORT = 0x24,
    CLASS_BREAKPOINT = 0x3c,
};

#define CLASS_OF(syndrome) ((syndrome) >> 26 & 0x3f)

/* Of an abort. A translation fault at any level means that the address is unmapped. */
#define ABORT_IS_UNMAPPED(syndrome) (((syndrome)&0x3c) == 0x04)
#define ABORT_WRITE                 BIT(6)
#define ABORT_IN_TABLE_WALK         BIT(7)
#define ABORT_VALID                 BIT(24) /* the four below describe the instruction */
#define ABORT_64_BIT                BIT(15)
#define ABORT_SIGN_EXTENDS          BIT(21)
#define ABORT_REGISTER(syndrome)    ((syndrome) >> 16 & 0x1f)
#define ABORT_SIZE(syndrome)        (1 << ((syndrome) >> 22 & 3))

/* The latest exception in words, to follow "took". */
void describe_exception(char *text, size_t size, uint64_t cause);

#endif
