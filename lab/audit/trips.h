/*
 * Observed: what lay on each trip from a guest to user space, and where. A trip begins at the last
 * VM exit before user code runs. Whether it kept the rules is the checker's to say.
 */
#ifndef LAB_AUDIT_TRIPS_H
#define LAB_AUDIT_TRIPS_H

#include "lab/analysis/checker.h"

#define TRIPS_MAX_RUNS  16
#define TRIPS_MAX_SITES 12
#define TRIPS_MAX_PATH  128
#define TRIPS_MAX_CALLS 256

enum flush {
    FLUSH_IBPB,
    FLUSH_CLEAR,
    FLUSH_COUNT,
};

struct trip_counts {
    uint64_t trips;
    uint64_t with[FLUSH_COUNT];
    uint64_t missed; /* the flush that the status promises */
    struct range instructions, branches;
};

struct flush_site {
    enum flush flush;
    uint64_t address; /* of the first taken branch after an IBPB, or the last of a clear */
    uint64_t caller;  /* where its function returns to, or 0 if it does not */
    struct clear_run clear;
    uint64_t trips;
};

/* The first branch after the exit, and the target of each return from a call made before that. */
struct trip_path {
    size_t length;
    uint64_t addresses[TRIPS_MAX_PATH];
};

struct trips {
    size_t run_count; /* one for each scenario */
    struct trip_counts runs[TRIPS_MAX_RUNS], total;
    size_t site_count;
    struct flush_site sites[TRIPS_MAX_SITES];

    /* The first trip that broke a rule, up to where it did. */
    bool has_bad_trip;
    size_t bad_run;
    uint64_t bad_number; /* in its run, from 1 */
    struct trip_path bad_path;

    /* The rest is for trips_add. */
    struct checker checker;
    struct signal_source source;
    struct trip {
        bool under_way;
        bool ibpb_waits; /* for the branch that tells where it was */
        bool with[FLUSH_COUNT];
        bool missed;
        struct open_flush {
            struct flush_site site; /* whose function has yet to return; else its address is 0 */
            size_t call_count;      /* at that time */
        } open[FLUSH_COUNT];
        uint32_t sites; /* a BIT() for each that it passed */
        uint64_t instructions, branches;
        struct trip_path path;
        size_t call_count;
        uint64_t calls[TRIPS_MAX_CALLS]; /* their return addresses */
    } trip;
};

/* Start with all zeros. The trace has one CPU, and opens with a scenario. */
void trips_add(struct trips *trips, const struct event *event);

#endif
