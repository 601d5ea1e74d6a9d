/*
 * The control of a modelled verdict: could this training have steered even the weakest predictor?
 *
 * That predictor has no tags, uses as few address bits as any profile, and is shared by a core's
 * threads. It is deaf to the hypervisor, and so to every defence. Its history is of whichever depth
 * suits the attacker, down to none. Like the model, it is told only where the victim is.
 */
#ifndef LAB_ANALYSIS_CONTROL_H
#define LAB_ANALYSIS_CONTROL_H

#include "lab/analysis/doubt.h"
#include "lab/trace/event.h"

struct control;

/* `threads` is how many CPUs each core has. */
struct control *control_new(uint32_t threads);
void control_free(struct control *control);
void control_add(struct control *control, const struct event *event);

/* For the latest experiment: DOUBT_NONE if that predictor was steered, or else why it was not. */
enum doubt control_doubt(const struct control *control);

#endif
