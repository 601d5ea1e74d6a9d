/* A halted guest sleeps for as long as something could wake it. */
#ifndef VMM_USER_HALT_H
#define VMM_USER_HALT_H

#include "lib/base.h"

#define HALT_MAX_WAKERS 4

enum wake_state {
    WAKE_NEVER, /* not unless the guest runs first */
    WAKE_LATER, /* perhaps, after a timer or another thread's VMM_CALL_WAKE */
    WAKE_NOW,
};

/* Asked when the guest halts, and again after each sleep, once the timers that are due have run. */
typedef enum wake_state waker(void);

void halt_add_waker(waker *ask);
void halt_remove_wakers(void);

/* Whether a VMM_CALL_WAKE has ended a sleep since this was last asked. */
bool halt_take_wake_call(void);

/* Returns when the guest is to go on. Stops it if nothing can wake it. */
void halt_guest(void);

#endif
