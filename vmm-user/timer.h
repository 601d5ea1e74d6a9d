/* Any number of deadlines, on the one timer that the hypervisor gives the guest's thread. */
#ifndef VMM_USER_TIMER_H
#define VMM_USER_TIMER_H

#include "lib/base.h"

#define TIMER_HIGHEST_RATE 20000 /* of a periodic timer, in Hz */

/* The first two are the owner's to set. `expired` may set this timer again, or any other. */
struct timer {
    void (*expired)(void);
    uint32_t irqs; /* a bit for each interrupt line that it may raise */
    uint64_t deadline;
    struct timer *next;
};

/* Forgets every timer. */
void timers_init(uint64_t ticks_per_second);

/* `deadline` is a value of vmm_ticks(), and replaces the timer's last one. */
void timer_set(struct timer *timer, uint64_t deadline);
void timer_cancel(struct timer *timer);
bool timer_is_set(const struct timer *timer);

/*
 * For a counter of `hertz` that started at the tick `start`: sets the timer to the next multiple of
 * `period`. Multiples that would leave the guest no time to run are passed over.
 */
void timer_set_periodic(struct timer *timer, uint64_t start, uint64_t period, uint32_t hertz);

/* While they are held, no timer goes off. Those that have fallen due do so afterwards. */
void timers_hold(bool hold);

/* The interrupt lines of all the timers that are set. */
uint32_t timers_irqs(void);

/* Runs the timers that are due, once the hypervisor has reported its own. */
void timers_expire(void);

/* Between ticks and the periods of a clock of at most 1 GHz. A deadline is never early. */
uint64_t ticks_to_periods(uint64_t ticks, uint32_t hertz);
uint64_t periods_to_ticks(uint64_t periods, uint32_t hertz);

#endif
