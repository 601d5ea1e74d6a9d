/* What every machine under Bochs has in common. */
#ifndef LAB_ENGINE_BOCHS_COMMAND_H
#define LAB_ENGINE_BOCHS_COMMAND_H

#include "lab/engine/session.h"

struct bochs_machine {
    uint64_t memory_mib;
    const char *rom; /* in the session's folder, as is DISK_NAME */
    uint64_t rom_size;
    uint64_t disk_cylinders;
    const char *more; /* further lines of the configuration, with the one for the CPU */
};

/* NULL, or what is missing and how to get it. */
const char *bochs_missing(void);

bool bochs_is_version_3(void);

/* Ends the program if Bochs cannot give a machine that much. */
void bochs_check_memory(uint64_t memory_mib);

/* Starts Bochs with the console on its first UART. Its debugger reads the pipe `commands`. */
void bochs_launch(struct session *session, const struct bochs_machine *machine, int commands,
                  void (*on_line)(struct session *session, const char *line));

#endif
