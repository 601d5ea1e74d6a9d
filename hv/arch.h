/*
 * What an architecture supplies to the files in this folder, besides its part of memory.h. Its
 * header in arch/ has:
 *
 *   struct vcpu       the guest's processor; it has a member `record`
 *   struct frame      the VMM's registers, as an entry to the hypervisor saves them
 *   struct arch_cpu   whatever else it keeps for each CPU
 *   GUEST_RAM_AT      the guest-physical address of RAM
 */
#ifndef HV_ARCH_H
#define HV_ARCH_H

#include "abi/boot.h"

#ifdef __aarch64__
#include "hv/arch/arm64.h"
#else
#include "hv/arch/x86.h"
#endif

struct cpu;
struct thread;

struct cpu *this_cpu(void);
noreturn void cpu_halt(void);

#define CONSOLE_EMPTY (-1)

/* The serial line, and the log: on the lab's debug port if there is one, else on that line. */
void console_put(uint8_t byte);
int console_get(void);
void console_drain(void);
void log_put(uint8_t byte);

/* Before and after a line of the log that asks something of the lab. False if there is no lab. */
bool lab_expect_answer(void);
void lab_await_answer(void);

/* The clock is the same on every CPU. The timer interrupts this CPU once, perhaps early. */
uint64_t clock_now(void);
void timer_set(uint64_t deadline);
void cpu_interrupt(const struct cpu *cpu);
void cpu_raise_nmi(const struct cpu *cpu);

/* Raises an NMI on every other CPU that is up. It does nothing on one that is not up itself. */
void cpus_alarm_others(void);

/* The hypervisor runs with interrupts off. Both of these take the ones that are pending. */
void interrupts_take(void);
void cpu_sleep(enum idle_depth depth, bool sibling_online);

/* Sets the stack up so that the first switch to it enters the VMM as entry(argument). */
void thread_prepare(struct thread *thread, uint64_t entry, uint64_t stack, uint64_t argument);

/* Leaves the running stack's pointer in `from`, and goes on where `to` was left. */
void stack_switch(uint64_t *from, uint64_t to);

/* All on the thread's own CPU, and in its address space. Creating it also loads it. */
void thread_create_state(struct thread *thread);
void thread_save_state(struct thread *thread);
void thread_load_state(struct thread *thread);
void thread_destroy_state(struct thread *thread);

enum exit_outcome {
    OUTCOME_SERVED,      /* the guest can go on */
    OUTCOME_FOR_VMM,     /* record->exit says what happened */
    OUTCOME_INTERRUPTED, /* one of the host's interrupts is pending */
};

/* Runs the guest up to its next exit. One that nothing can serve stops the guest. */
enum exit_outcome vcpu_run(struct vcpu *vcpu);

/* Serves the VMM's calls that concern the guest's processor. */
int64_t vcpu_call(struct vcpu *vcpu, uint64_t call, uint64_t first, uint64_t second,
                  uint64_t third);

/* On the first CPU, while the others wait. It logs what is in force, and LAB_LOG_SCENARIO. */
void defence_choose(const struct boot_scenario *scenario, uint64_t ram);

bool flush_is_selected(void);

/* On each CPU, around a scenario. The second also pays a flush that is still owed. */
void defence_begin(void);
void defence_end(struct cpu *cpu);

/* So that one guest cannot steer the next on this CPU, or its VMM. */
void defence_change_guest(void);

/* For VMM_CALL_SPEC_CTRL. */
int64_t defence_read_spec_ctrl(const struct cpu *cpu);

#endif
