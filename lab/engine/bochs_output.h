/* Reads what Bochs prints: its trace, its register dumps and the hypervisor's log, mixed. */
#ifndef LAB_ENGINE_BOCHS_OUTPUT_H
#define LAB_ENGINE_BOCHS_OUTPUT_H

#include "lab/engine/hv_log.h"

struct bochs_output {
    bool wanted; /* between LAB_LOG_TRACE_ON and LAB_LOG_TRACE_OFF */
    uint32_t dumped_cpu;
    struct bochs_registers {
        bool valid; /* dumped since that CPU's last instruction */
        uint64_t rax, rcx, rdx;
    } registers[TRACE_MAX_CPUS];
    bool under_linux;
    bool in_guest; /* there: the kernel's last instruction was a VM entry */
    bool is_cut;   /* the next line is the rest of the one in `log` */
    struct log_bytes log;
};

void bochs_output_line(struct session *session, struct bochs_output *output, const char *line);

/* The same for a machine that runs Linux, with one CPU. */
void bochs_linux_line(struct session *session, struct bochs_output *output, const char *line);

#endif
