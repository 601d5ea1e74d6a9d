/* The options that Airlock shares with Linux, read one word at a time. */
#ifndef LIB_POLICY_LINUX_OPTIONS_H
#define LIB_POLICY_LINUX_OPTIONS_H

#include "lib/policy/options.h"

/* What a word is to the policy. */
enum reading {
    NOT_OURS,
    BAD_VALUE,
    UNDERSTOOD,
};

enum reading linux_option_read(struct policy_options *options, struct idle_options *idle,
                               struct text word);

/* Returns the key and leaves the value, which is empty if the word has none. */
struct text option_key(struct text *word);

/* A decimal number. If the value is none, `result` stays as it is. */
bool option_byte(uint8_t *result, struct text value);

#endif
