#include "vmm-user/timer.h"

#include "vmm-user/calls.h"

static uint64_t tick_rate;
static struct timer *queue; /* earliest first */
static uint64_t requested;  /* what the hypervisor's timer is set to */
static bool expiring, held;

void timers_init(uint64_t ticks_per_second)
{
    tick_rate = ticks_per_second;
    queue = NULL;
    requested = VMM_TIMER_NEVER;
    expiring = held = false;
}

static void request_earliest(void)
{
    uint64_t earliest = queue != NULL && !held ? queue->deadline : VMM_TIMER_NEVER;

    if (expiring || earliest == requested)
        return;
    requested = earliest;
    vmm_require(vmm_call(VMM_CALL_TIMER, earliest, 0, 0), "set the timer");
}

/* The link that points to the timer, or the queue's last one. */
static struct timer **link_to(const struct timer *timer)
{
    struct timer **link = &queue;

    while (*link != NULL && *link != timer)
        link = &(*link)->next;
    return link;
}

static void dequeue(const struct timer *timer)
{
    struct timer **link = link_to(timer);

    if (*link != NULL)
        *link = timer->next;
}

void timer_set(struct timer *timer, uint64_t deadline)
{
    struct timer **link = &queue;

    dequeue(timer);
    while (*link != NULL && (*link)->deadline <= deadline)
        link = &(*link)->next;
    timer->deadline = deadline;
    timer->next = *link;
    *link = timer;
    request_earliest();
}

void timer_set_periodic(struct timer *timer, uint64_t start, uint64_t period, uint32_t hertz)
{
    uint64_t passed = ticks_to_periods(vmm_ticks() - start, hertz);

    if (period < hertz / TIMER_HIGHEST_RATE)
        passed += hertz / TIMER_HIGHEST_RATE;
    timer_set(timer, start + periods_to_ticks((passed / period + 1) * period, hertz));
}

void timer_cancel(struct timer *timer)
{
    dequeue(timer);
    request_earliest();
}

bool timer_is_set(const struct timer *timer)
{
    return *link_to(timer) != NULL;
}

void timers_hold(bool hold)
{
    held = hold;
    request_earliest();
}

uint32_t timers_irqs(void)
{
    uint32_t irqs = 0;

    for (const struct timer *timer = queue; timer != NULL; timer = timer->next)
        irqs |= timer->irqs;
    return irqs;
}

/* The clock is read once, so that a timer with a short period cannot keep the guest from running.
 */
void timers_expire(void)
{
    uint64_t now = vmm_ticks();

    requested = VMM_TIMER_NEVER;
    expiring = true;
    while (queue != NULL && queue->deadline <= now) {
        struct timer *timer = queue;
        queue = timer->next;
        timer->expired();
    }
    expiring = false;
    request_earliest();
}

/* Whole seconds are scaled apart from the rest, so that neither product overflows. */
uint64_t ticks_to_periods(uint64_t ticks, uint32_t hertz)
{
    return ticks / tick_rate * hertz + ticks % tick_rate * hertz / tick_rate;
}

uint64_t periods_to_ticks(uint64_t periods, uint32_t hertz)
{
    return periods / hertz * tick_rate + (periods % hertz * tick_rate + hertz - 1) / hertz;
}
