#include "lab/audit/trips.h"

static void pass_site(struct trips *trips, enum flush flush, uint64_t caller)
{
    struct open_flush *open = &trips->trip.open[flush];
    size_t i = 0;

    if (open->site.address == 0)
        return;
    open->site.caller = caller;
    while (i < trips->site_count &&
           (trips->sites[i].address != open->site.address || trips->sites[i].caller != caller ||
            trips->sites[i].clear.branches != open->site.clear.branches))
        i++;
    if (i == trips->site_count && i < TRIPS_MAX_SITES)
        trips->sites[trips->site_count++] = open->site;
    trips->trip.sites |= 1U << i;
    open->site.address = 0;
}

static void open_site(struct trips *trips, struct flush_site site)
{
    pass_site(trips, site.flush, 0);
    trips->trip.open[site.flush] = (struct open_flush){site, trips->trip.call_count};
}

/* A path that is too long keeps its start and its end. */
static void add_to_path(struct trip_path *path, uint64_t address)
{
    path->length = MIN(path->length + 1, TRIPS_MAX_PATH);
    path->addresses[path->length - 1] = address;
}

/*
 * Return thunks and RSB fills make calls that never return, so a return is matched by its address.
 * One that matches none has left a function that was running at the exit, or is a retpoline's.
 */
static void follow_calls(struct trips *trips, const struct branch *branch)
{
    struct trip *trip = &trips->trip;

    if (trip->branches++ == 0)
        add_to_path(&trip->path, branch->from);
    if ((branch->kind == BRANCH_CALL || branch->kind == BRANCH_INDIRECT_CALL) &&
        trip->call_count < TRIPS_MAX_CALLS)
        trip->calls[trip->call_count++] = branch->from + branch->length;
    if (branch->kind != BRANCH_RETURN)
        return;

    size_t count = trip->call_count;
    while (count > 0 && trip->calls[count - 1] != branch->to)
        count--;
    for (enum flush flush = 0; flush < FLUSH_COUNT; flush++) {
        if (count <= trip->open[flush].call_count)
            pass_site(trips, flush, branch->to);
    }
    if (count > 0)
        trip->call_count = count - 1;
    else
        add_to_path(&trip->path, branch->to);
}

static void follow_trip(struct trips *trips, const struct event *event, uint32_t signals)
{
    struct trip *trip = &trips->trip;

    trip->instructions += event->instructions;
    if (signals & SIGNAL_BARRIER)
        trip->with[FLUSH_IBPB] = trip->ibpb_waits = true;
    if (event->kind != EVENT_BRANCH)
        return;
    if (trip->ibpb_waits)
        open_site(trips, (struct flush_site){.flush = FLUSH_IBPB, .address = event->branch.from});
    trip->ibpb_waits = false;
    if (signals & SIGNAL_CLEAR_ENDED) {
        trip->with[FLUSH_CLEAR] = true;
        open_site(trips, (struct flush_site){.flush = FLUSH_CLEAR,
                                             .address = event->branch.from,
                                             .clear = trips->source.clear});
    }
    follow_calls(trips, &event->branch);
}

static void count_trip(struct trip_counts *counts, const struct trip *trip)
{
    counts->trips++;
    counts->missed += trip->missed;
    for (size_t flush = 0; flush < FLUSH_COUNT; flush++)
        counts->with[flush] += trip->with[flush];
    range_add(&counts->instructions, trip->instructions);
    range_add(&counts->branches, trip->branches);
}

static void end_trip(struct trips *trips)
{
    count_trip(&trips->runs[trips->run_count - 1], &trips->trip);
    count_trip(&trips->total, &trips->trip);
    for (enum flush flush = 0; flush < FLUSH_COUNT; flush++)
        pass_site(trips, flush, 0);
    for (size_t i = 0; i < trips->site_count; i++)
        trips->sites[i].trips += (trips->trip.sites & BIT(i)) != 0;
    trips->trip.under_way = false;
}

void trips_add(struct trips *trips, const struct event *event)
{
    const struct check *check = &trips->checker.check;

    if (event->kind == EVENT_SCENARIO) {
        trips->run_count = MIN(trips->run_count + 1, TRIPS_MAX_RUNS);
        checker_start(&trips->checker, &event->scenario);
        trips->source = (struct signal_source){.mode = MODE_HOST_KERNEL};
        trips->trip.under_way = false;
        return;
    }
    bool was_in_guest = mode_is_guest(trips->source.mode);
    uint64_t broken_before = check->violations + check->other_violations;
    uint32_t signals = signals_of(&trips->source, &trips->checker.scenario, event);

    checker_add(&trips->checker, event);
    if (was_in_guest || mode_is_guest(trips->source.mode))
        trips->trip = (struct trip){.under_way = !mode_is_guest(trips->source.mode)};
    else if (trips->trip.under_way)
        follow_trip(trips, event, signals);

    bool breaks = check->violations + check->other_violations > broken_before;
    trips->trip.missed |= breaks;
    if (breaks && !trips->has_bad_trip) {
        trips->has_bad_trip = true;
        trips->bad_run = trips->run_count - 1;
        trips->bad_number = trips->runs[trips->bad_run].trips + 1;
        trips->bad_path = trips->trip.path;
    }
    if (trips->trip.under_way && (signals & SIGNAL_VMM))
        end_trip(trips);
}
