/* The commands of `airlock`, one to a file. */
#ifndef LAB_COMMANDS_COMMANDS_H
#define LAB_COMMANDS_COMMANDS_H

#include "lab/arguments/arguments.h"

extern const struct command demo_command;
extern const struct command run_command;
extern const struct command replay_command;
extern const struct command audit_command;
extern const struct command calibrate_command;
extern const struct command try_command;
extern const struct command policy_command;
extern const struct command bench_command;
extern const struct command doctor_command;

#endif
