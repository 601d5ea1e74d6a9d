/* A hostile guest for Airlock's own VMM and its devices. */
#ifndef TESTS_HOSTILE_GUEST_H
#define TESTS_HOSTILE_GUEST_H

#include "tests/hostile/campaign.h"

/* Each architecture's own. The first calls campaign_start; each of the others exits at least once.
 */
void prepare_guest(const char *cmdline);
void touch_port(uint16_t port, bool writes);
void touch_processor(void);

#endif
