/* The results of a demo or a replay, and the ways to print them. */
#ifndef LAB_REPORT_REPORT_H
#define LAB_REPORT_REPORT_H

#include "lab/analysis/analysis.h"
#include "lab/trace/file.h"
#include "lib/measure/judge.h"

#include <jansson.h>

/* Observed. */
struct report_scenario {
    char engine[TRACE_ENGINE_SIZE];
    struct scenario scenario;
    size_t place; /* in its trace, from 0 */
    uint64_t instructions;
    struct check check;
};

/* Modelled. */
struct report_cell {
    size_t scenario; /* its index in the report */
    const struct cpu_profile *profile;
    uint32_t training;
    enum defence defence;
    bool stibp;   /* was in force */
    bool unusual; /* other counts or an IBPB on every exit changed that defence: no source speaks of
                     it */
    struct cell result;
};

enum basis {
    BASIS_AGREES,     /* a source gives the same verdict */
    BASIS_DISAGREES,  /* a source gives another */
    BASIS_PREDICTION, /* no source: the model's own */
    BASIS_ASSUMPTION, /* the same, and it rests on a history depth that nobody has published */
    BASIS_COUNT,
};

enum basis basis_of(const struct report_cell *cell);

/* Measured, if the findings say so. */
struct report_measured {
    char engine[TRACE_ENGINE_SIZE];
    struct machine machine; /* only if all ran inside one process; else it has no nearest profile */
    struct runs runs;
    struct findings findings;
};

struct report {
    const char *options;            /* under which to ask what Linux would choose */
    const struct cpu_profile *only; /* the one profile that was asked for, or NULL */
    size_t scenario_count;
    struct report_scenario *scenarios;

    /* Those that passed. They are not among `scenarios`, so each of the demo's has its cell. */
    struct {
        uint64_t scenarios, flushes;
    } rare_ways;

    size_t cell_count;
    struct report_cell *cells;
    struct report_measured *measured;     /* or NULL */
    struct report_measured *this_machine; /* the native check at the end of a demo, or NULL */
};

/*
 * A scenario is modelled on the profile that it was recorded for, or on all if it has none. With a
 * `profile`, only its own scenarios give cells; if there are none, all are modelled on it.
 * A trace that is damaged or cut off ends the program.
 */
void report_add_trace(struct report *report, FILE *file, const char *name,
                      const struct cpu_profile *profile);

/*
 * `log_text` is every line of that boot's log, the @ records included. Unless `real_cpu`, the
 * report says that the code ran on an emulated CPU, and calls nothing measured.
 */
void report_add_measured(struct report *report, const char *log_text, const char *engine,
                         bool real_cpu);

/* Adds an event of the native check to `this_machine`. Any other is passed over. */
void report_add_native(struct report *report, const struct event *event);

/*
 * Tells each objection of the checker's, and each attack that failed its control, on standard
 * error. Returns the exit status.
 */
int report_verdict(const struct report *report);

/* The same for each scenario whose attacker did not run the rounds that it was asked for. */
int report_missing_rounds(const struct report *report, uint64_t rounds);

/* The same for each cell that has the opposite of its source's verdict. */
int report_contradictions(const struct report *report);

/* NULL if there is none. STIBP tells cells apart only where the sibling trains. */
const struct report_cell *report_find(const struct report *report,
                                      const struct cpu_profile *profile, size_t training,
                                      size_t defence, bool stibp);

/* What was modelled for that row of cpu_profiles: the row, a profile file based on it, or NULL. */
const struct cpu_profile *report_profile(const struct report *report, size_t row);

/* What Linux would choose on that CPU. False if the report has no cell for it. */
bool report_decision(const struct report *report, size_t row, struct decision *decision);

json_t *report_json(const struct report *report);
json_t *report_cell_json(const struct report *report, const struct report_cell *cell);

/* A cell in a table, with its mark, and what the marks in those tables mean. */
#define CELL_WIDTH 11
void report_print_cell(const struct report_cell *cell);
void report_print_legend(const struct report *report);

void report_print_matrix(const struct report *report);
void report_print_measured(const struct report_measured *measured);
void report_print_scenarios(const struct report *report);
void report_print_rare_ways(const struct report *report);
void report_print_json(const struct report *report);

#endif
