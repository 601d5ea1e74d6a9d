/* Boot options, checked as the loader will check them. A bad one ends the program. */
#ifndef LAB_ENGINE_BOOT_OPTIONS_H
#define LAB_ENGINE_BOOT_OPTIONS_H

#include "lib/policy/policy.h"

/* Returns the words of --append as the policy will get them. */
char *boot_options_check(const char *append);

/* For a command that picks the defences itself. It also reports the options that are unknown. */
void boot_options_leave_choice(const char *options, enum architecture architecture,
                               const char *command);

/* If they begin with a file's options, `lines` are that file's option_lines. Else both are NULL. */
struct decision boot_options_decide(const char *options, enum architecture architecture,
                                    const char *file, const uint32_t *lines);

#endif
