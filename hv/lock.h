/* A spin lock. Its holder is never interrupted, as the hypervisor runs with interrupts off. */
#ifndef HV_LOCK_H
#define HV_LOCK_H

#include "lib/base.h"

#include <stdatomic.h>

static inline void lock(atomic_flag *held)
{
    while (atomic_flag_test_and_set(held))
        spin_pause();
}

static inline void unlock(atomic_flag *held)
{
    atomic_flag_clear(held);
}

#endif
