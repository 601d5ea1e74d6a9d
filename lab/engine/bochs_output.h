/* Reads what Bochs prints: its trace, its register dumps and the hypervisor's log, mixed. */
#ifndef LAB_ENGINE_BOCHS_OUTPUT_H
#define LAB_ENGINE_BOCHS_OUTPUT_H

#include "lab/engine/hv_log.h"

struct bochs_output {
    bool has_registers; /* a dump has come since the last traced instruction */
    uint64_t rax, rcx, rdx;
    struct log_bytes log;
};

void bochs_output_line(struct session *session, struct bochs_output *output, const char *line);

#endif
