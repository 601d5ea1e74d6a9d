#include "lab/measure/calibration.h"

#include "lib/policy/profiles.h"

#include <time.h>

#define MAX_TRIES   6
#define MAX_SECONDS 8

/* A sequence of any length is the short clear with more or fewer outer turns, and some padding. */
#define INNER    5
#define TURN     (2 * (INNER + 1))
#define SHORTEST (TURN + 2)
#define LONGEST  (HISTORY_MAX_DEPTH / 2)

#define MOST_INNER         7  /* in a clear that we name: the most that Intel's own have */
#define MAX_SPREAD_PERCENT 10 /* between the ends of the interval */

#define TOO_SLOW      "The machine is too busy or too noisy: the runs did not settle in time."
#define NEVER_BLOCKED "No clear blocked the training, however long."
#define NO_EDGE                                                                                    \
    "The training does not stop at one length: the machine is too noisy, or its history is not "   \
    "of one depth."

struct search {
    bool real_cpu;
    double deadline;
    const char *last_cause; /* of the latest length that did not settle */
};

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct finding measure_settled(struct stand_in stand_in, bool real_cpu)
{
    struct finding unsettled = {.cause = CAUSE_UNSETTLED};
    bool seen[VERDICT_COUNT] = {false};

    for (unsigned try = 0; try < MAX_TRIES && real_cpu; try++) {
        struct run untrained = native_run(LAB_TRAINING_NONE, NO_STAND_IN);
        struct run undefended = native_run(LAB_TRAINING_HISTORY, NO_STAND_IN);
        struct run run = native_run(LAB_TRAINING_HISTORY, stand_in);
        struct finding finding = judge_run(&run, &undefended, &untrained, real_cpu);

        if (finding.verdict == VERDICT_INCONCLUSIVE)
            unsettled = finding;
        else if (seen[finding.verdict])
            return finding;
        seen[finding.verdict] = true;
    }
    return real_cpu ? unsettled : (struct finding){.cause = CAUSE_EMULATED};
}

static bool is_late(const struct search *search)
{
    return seconds_now() > search->deadline;
}

static struct finding measure(struct search *search, struct stand_in stand_in)
{
    struct finding finding = is_late(search) ? (struct finding){.cause = CAUSE_UNSETTLED}
                                             : measure_settled(stand_in, search->real_cpu);

    if (finding.cause != CAUSE_NONE)
        search->last_cause = is_late(search) ? TOO_SLOW : cause_texts[finding.cause];
    return finding;
}

/* The mix of branches stays the clear's, since a CPU need not record every kind alike. */
static struct finding measure_length(struct search *search, uint32_t length)
{
    return measure(search, (struct stand_in){.bhb_outer = (uint8_t)((length - 2) / TURN),
                                             .bhb_inner = INNER,
                                             .padding = (uint8_t)((length - 2) % TURN)});
}

/* Doubles the length until it blocks, and then halves the gap. Returns 0 if none blocks. */
static uint32_t find_edge(struct search *search)
{
    uint32_t open = SHORTEST - 1;
    uint32_t blocked = SHORTEST;

    while (measure_length(search, blocked).verdict != VERDICT_BLOCKED) {
        if (blocked == LONGEST)
            return 0;
        open = blocked;
        blocked = MIN(2 * blocked, LONGEST);
    }
    while (open + 1 < blocked) {
        uint32_t middle = (open + blocked) / 2;
        *(measure_length(search, middle).verdict == VERDICT_BLOCKED ? &blocked : &open) = middle;
    }
    return blocked;
}

/* Tries every length from a turn below the edge, until a whole turn's worth has blocked. */
static bool scan_edge(struct search *search, struct depth_found *found, uint32_t edge)
{
    uint32_t blocks = 0;

    found->steered_up_to = native_path(NO_STAND_IN);
    found->last_steered = found->undefended;
    for (uint32_t length = MAX(edge, SHORTEST + TURN) - TURN; blocks < TURN; length++) {
        if (length > LONGEST + TURN || is_late(search))
            return false;
        struct finding finding = measure_length(search, length);

        if (finding.verdict == VERDICT_STEERED) {
            found->steered_up_to = length + found->own_branches;
            found->last_steered = finding;
            blocks = 0;
        } else if (finding.verdict == VERDICT_BLOCKED && blocks++ == 0) {
            found->blocked_from = length + found->own_branches;
            found->first_blocked = finding;
        }
    }
    uint32_t spread = found->blocked_from - found->steered_up_to - 1;
    bool too_shallow_to_scan = found->blocked_from == SHORTEST + found->own_branches;

    return (too_shallow_to_scan || spread * 100 <= found->blocked_from * MAX_SPREAD_PERCENT) &&
           measure_length(search, 2 * found->blocked_from).verdict == VERDICT_BLOCKED;
}

/* Of those with this length, the one with the fewest calls. No counts if there is none. */
static struct stand_in clear_of_length(uint32_t length)
{
    for (uint8_t inner = MOST_INNER; inner > 0; inner--) {
        uint32_t outer = (length - 2) / (2 * (inner + 1U));

        if (outer > 0 && outer <= UINT8_MAX && bhb_branches(outer, inner) == length)
            return (struct stand_in){.bhb_outer = (uint8_t)outer, .bhb_inner = inner};
    }
    return NO_STAND_IN;
}

static bool find_shortest_clear(struct search *search, struct depth_found *found)
{
    uint32_t least =
        MAX(found->steered_up_to, found->own_branches + TURN + 2) - found->own_branches - TURN;

    for (uint32_t length = least; length <= 2 * found->blocked_from; length++) {
        found->shortest_clear = clear_of_length(length);
        if (found->shortest_clear.bhb_outer != 0 &&
            measure(search, found->shortest_clear).verdict == VERDICT_BLOCKED)
            return true;
    }
    return false;
}

static const char *search_depth(struct search *search, struct depth_found *found)
{
    found->undefended = measure(search, NO_STAND_IN);
    if (found->undefended.verdict != VERDICT_STEERED)
        return search->last_cause != NULL ? search->last_cause : cause_texts[CAUSE_NOT_STEERED];
    found->own_branches =
        native_path((struct stand_in){.bhb_outer = 1, .bhb_inner = 1}) - bhb_branches(1, 1);

    uint32_t edge = find_edge(search);
    if (edge != 0 && scan_edge(search, found, edge) && find_shortest_clear(search, found))
        return NULL;
    if (is_late(search))
        return TOO_SLOW;
    return search->last_cause != NULL ? search->last_cause : edge == 0 ? NEVER_BLOCKED : NO_EDGE;
}

struct depth_found calibrate(bool real_cpu)
{
    struct search search = {.real_cpu = real_cpu, .deadline = seconds_now() + MAX_SECONDS};
    struct depth_found found = {.cause = NULL};

    found.cause = search_depth(&search, &found);
    return found;
}
