/*
 * The control of a modelled verdict: could this training have steered even the weakest predictor?
 *
 * That predictor has no tags, uses as few address bits as any profile, and is shared by a core's
 * threads. Its history is deaf to the hypervisor and the victim, and so to every defence. That
 * history has whichever depth suits the attacker, from none to that of the deepest profile. Like
 * the model, it is told only where the victim is.
 */
#ifndef LAB_ANALYSIS_CONTROL_H
#define LAB_ANALYSIS_CONTROL_H

#include "lab/analysis/doubt.h"
#include "lab/trace/event.h"

struct control;

/* It goes by the architecture and the topology. A profile from a file may add a greater `depth`. */
struct control *control_new(const struct scenario *scenario, uint32_t depth);
void control_free(struct control *control);
void control_add(struct control *control, const struct event *event);

/* For the latest experiment, with a history that holds so many of the attacker's branches. */
bool control_steers_at(const struct control *control, uint32_t depth);

/* For the latest experiment: DOUBT_NONE if that predictor was steered, or else why it was not. */
enum doubt control_doubt(const struct control *control);

#endif
