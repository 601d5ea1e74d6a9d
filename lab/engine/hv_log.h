/* Follows the hypervisor's log; abi/lab.h gives its lines. */
#ifndef LAB_ENGINE_HV_LOG_H
#define LAB_ENGINE_HV_LOG_H

#include "lab/engine/session.h"

/* Whether the hypervisor or the loader wrote this line, and not the emulator. */
bool hv_log_owns(const char *line);

void hv_log_line(struct session *session, const char *line);

/* Under a trace, the log arrives a byte at a time, each in front of one of the emulator's lines. */
struct log_bytes {
    size_t size;
    char text[SESSION_TEXT_SIZE];
};

/* A NUL ends the line, which is then returned. Otherwise returns NULL. */
const char *log_bytes_add(struct log_bytes *log, char byte);

#endif
