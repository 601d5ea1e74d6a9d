/* Each CPU runs its own threads in turn, and sleeps when none of them can run. */
#ifndef HV_SCHEDULER_H
#define HV_SCHEDULER_H

struct cpu;

/* Returns when every guest of the scenario has stopped. */
void scheduler_run(struct cpu *cpu);

/* From a thread, after anything that may change what should run. It may come straight back. */
void scheduler_yield(void);

#endif
