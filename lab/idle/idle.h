/* `airlock demo idle`: how long an idle thread holds IBRS, under each setting. */
#ifndef LAB_IDLE_IDLE_H
#define LAB_IDLE_IDLE_H

#include "lab/arguments/arguments.h"
#include "lab/idle/sibling.h"

#define IDLE_SETTING_COUNT 8

struct idle_setting {
    const char *options;
    const char *sibling; /* what it does, in words */
    unsigned nap_us;     /* 0 if it goes offline */
};

extern const struct idle_setting idle_settings[IDLE_SETTING_COUNT];

/* The setting that keeps legacy IBRS through a sleep. Wake-ups are compared with its own. */
#define IDLE_BASELINE 1

struct idle_row {
    uint64_t busy, held;
    struct range wake_ups;
    bool legacy_ibrs;
};

int idle_demo(const struct arguments *arguments);

void idle_print_text(const struct idle_row rows[IDLE_SETTING_COUNT]);
void idle_print_json(const struct idle_row rows[IDLE_SETTING_COUNT]);

#endif
