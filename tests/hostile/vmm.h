/* A VMM that runs generated guests, or misbehaves itself. Its option do= says how. */
#ifndef TESTS_HOSTILE_VMM_H
#define TESTS_HOSTILE_VMM_H

#include "tests/hostile/campaign.h"
#include "vmm-user/calls.h"

extern const struct vmm_start *start;

/* Ends with status 1 unless it holds. */
void require(bool holds, const char *what);
noreturn void pass(void);

/* Sets the timer. */
void wake_after(uint64_t milliseconds);

/* The rest is each architecture's own. */

/* Writes a new program into the guest's RAM, and its state into the record. */
void generate_guest(void);
void randomise_registers(void);
extern const uint64_t guest_ram_start;
extern const size_t guest_state_size;
bool may_damage(size_t offset); /* the word there in the state */

/* Cases that only this architecture has. Returns if do= names none. */
void run_own_case(void);

/* Functions that should each get the VMM stopped, FORBIDDEN_SIZE bytes apart. */
#define FORBIDDEN_SIZE 32
extern const uint8_t forbidden[], forbidden_end[];

#endif
