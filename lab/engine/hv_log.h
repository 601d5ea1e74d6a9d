/* Follows the hypervisor's log; abi/lab.h gives its lines. */
#ifndef LAB_ENGINE_HV_LOG_H
#define LAB_ENGINE_HV_LOG_H

#include "lab/engine/session.h"

/* Whether the hypervisor or the loader wrote this line, and not the emulator. */
bool hv_log_owns(const char *line);

void hv_log_line(struct session *session, const char *line);

#endif
