#include "lab/analysis/nest.h"

/* Linux's sequence has five at most. Ordinary recursion does some work. */
#define MAX_INSTRUCTIONS_PER_BRANCH 8

void clear_count(struct clear_run *run, enum branch_kind kind)
{
    run->branches++;
    run->flat = kind == BRANCH_JUMP || kind == BRANCH_CONDITIONAL ? run->flat + 1 : 0;
    run->flattest = MAX(run->flattest, run->flat);
    if (kind == BRANCH_CALL || kind == BRANCH_INDIRECT_CALL) {
        run->calls++;
        run->depth++;
        run->deepest = MAX(run->deepest, run->depth);
    } else if (kind == BRANCH_RETURN) {
        run->returns++;
        run->depth -= run->depth > 0;
    }
}

static bool could_belong(const struct event *event)
{
    return !branch_is_indirect(&event->branch) &&
           event->instructions <= MAX_INSTRUCTIONS_PER_BRANCH;
}

/* The branch after the last return counts too: it is the jump over the nest's own blocks. */
static enum nest_step go_on(struct nest *nest, struct clear_run *run, const struct event *event)
{
    const struct branch *branch = &event->branch;
    bool is_call = branch->kind == BRANCH_CALL;

    if (run->depth == 0) {
        run->branches += could_belong(event);
        run->progress = CLEAR_FINISHED;
        *nest = (struct nest){.site = 0};
        return NEST_LEFT;
    }
    if (!could_belong(event) || run->flattest > FLAT_LOOP_BRANCHES ||
        (is_call && (branch->from != nest->site || run->returns > 0))) {
        *run = (struct clear_run){.progress = CLEAR_NOT_ENTERED};
        *nest = (struct nest){.site = 0};
        return NEST_OUTSIDE;
    }
    clear_count(run, branch->kind);
    return NEST_INSIDE;
}

enum nest_step nest_follow(struct nest *nest, struct clear_run *run, const struct event *event)
{
    const struct branch *branch = &event->branch;

    if (run->progress == CLEAR_RUNNING)
        return go_on(nest, run, event);
    if (!could_belong(event) || branch->kind == BRANCH_RETURN)
        *nest = (struct nest){.site = 0};

    bool again = branch->kind == BRANCH_CALL && branch->from == nest->site;
    if (branch->kind == BRANCH_CALL && !again)
        *nest = (struct nest){.site = branch->from, .outer = nest->inner};
    if (nest->site == 0)
        return NEST_OUTSIDE;
    clear_count(&nest->inner, branch->kind);
    clear_count(&nest->outer, branch->kind);
    if (!again)
        return NEST_OUTSIDE;
    *run = nest->outer;
    run->progress = CLEAR_RUNNING;
    return NEST_INSIDE;
}
