/* Collects what a decoder emits. */
#ifndef TESTS_UNIT_DECODE_EVENTS_H
#define TESTS_UNIT_DECODE_EVENTS_H

#include "lab/trace/decode.h"
#include "tests/unit/unit.h"

static struct event events[16];
static size_t event_count;

static inline void collect(void *context, const struct event *event)
{
    (void)context;
    assert_true(event_count < COUNT_OF(events));
    events[event_count++] = *event;
}

static inline struct decoder collecting_decoder(void)
{
    event_count = 0;
    return (struct decoder){.emit = collect};
}

/* The latest event, which must be number `count` and of this kind. */
static inline const struct event *latest(size_t count, enum event_kind kind)
{
    assert_int_equal(event_count, count);
    assert_int_equal(events[count - 1].kind, kind);
    return &events[count - 1];
}

#endif
