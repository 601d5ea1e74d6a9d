/* Reads what Bochs prints: its instruction trace, register dumps and the hypervisor's log, mixed.
 */
#ifndef LAB_ENGINE_BOCHS_OUTPUT_H
#define LAB_ENGINE_BOCHS_OUTPUT_H

#include "lab/engine/session.h"

struct bochs_output {
    bool has_registers; /* a dump has come since the last traced instruction */
    uint64_t rax, rcx, rdx;
    size_t log_size; /* a log line that arrives byte by byte, between trace lines */
    char log[SESSION_TEXT_SIZE];
};

void bochs_output_line(struct session *session, struct bochs_output *output, const char *line);

#endif
