/* The Linux benchmark as a table, and as JSON. */
#include "lab/bench/traffic.h"
#include "lab/report/json.h"
#include "lab/report/text.h"

#include <stdio.h>

struct row {
    uint64_t bytes;
    uint64_t exits, flushes, instructions, host_instructions; /* for each MiB */
    double change; /* in throughput against no defence, in per cent */
};

/* Linux's own count varies from boot to boot by more than a flush adds, so one boot's is used. */
static struct row row_of(const struct traffic *traffic, const struct traffic_run *run,
                         const struct traffic_kind *kind)
{
    const struct lap *lap = &run->laps.laps[kind->lap];
    const struct lap *undefended = &traffic->runs[0].laps.laps[kind->lap];
    uint64_t host = lap->instructions - lap->guest_instructions;
    uint64_t bytes = kind->writes * kind->write_size;

    return (struct row){
        .bytes = bytes,
        .exits = lap->exits * MIB / bytes,
        .flushes = lap->flushes * MIB / bytes,
        .instructions = lap->instructions * MIB / bytes,
        .host_instructions = host * MIB / bytes,
        .change =
            throughput_change(undefended->instructions, undefended->guest_instructions + host),
    };
}

static void print_row(const struct traffic *traffic, const struct traffic_run *run,
                      const struct traffic_kind *kind)
{
    struct row row = row_of(traffic, run, kind);
    bool first = run->defence == DEFENCE_NONE;

    printf("%-7s %-8s", first ? kind->name : "", defence_kinds[run->defence].name);
    if (!run->ran) {
        puts(" this CPU refuses it");
        return;
    }
    printf(" %8lu %8lu %13lu %11lu", row.exits, row.flushes, row.instructions,
           row.host_instructions);
    if (first)
        puts(" vmscape=off");
    else
        printf(" %+10.1f%%%s\n", row.change, run->defence == DEFENCE_IBPB ? " *" : "");
}

void traffic_print_text(const struct traffic *traffic)
{
    const struct traffic_run *end = traffic->runs + TRAFFIC_DEFENCES;

    printf("Linux to VMM, for each MiB (observed under %s, and scaled):\n", traffic->engine->name);
    printf("%-7s %-8s %8s %8s %13s %11s %11s\n", "traffic", "defence", "exits", "flushes",
           "instructions", "in the host", "throughput");
    for (size_t kind = 0; kind < TRAFFIC_KINDS; kind++) {
        for (const struct traffic_run *run = traffic->runs; run < end; run++)
            print_row(traffic, run, &traffic_kinds[kind]);
    }

    fputs("\nWrites in each trace window:", stdout);
    for (size_t kind = 0; kind < TRAFFIC_KINDS; kind++)
        printf(" %s %lu x %lu B%s", traffic_kinds[kind].name, traffic_kinds[kind].writes,
               traffic_kinds[kind].write_size, kind + 1 < TRAFFIC_KINDS ? "," : ".\n");
    for (const struct traffic_run *run = traffic->runs; run < end; run++) {
        const struct check *check = &run->laps.checker.check;
        if (run->ran)
            printf("The checker passes %s: %lu trips from the guest to ring 3, %lu flushes.\n",
                   defence_kinds[run->defence].name, check->ring3_entries_after_guest,
                   check->flushes);
    }
    print_wrapped(0, "Throughput counts the guest's own instructions as in the undefended boot.");
    print_wrapped(0, "* NOT its cost: an emulator charges one instruction for IBPB. "
                     "`airlock bench` cites its cycles on real CPUs.");
}

static json_t *row_json(const struct traffic *traffic, const struct traffic_run *run,
                        const struct traffic_kind *kind)
{
    struct row row = row_of(traffic, run, kind);

    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:f}", "path", kind->name, "defence",
                     defence_kinds[run->defence].name, "evidence", "observed", "bytes",
                     json_count(row.bytes), "exits_per_mib", json_count(row.exits),
                     "flushes_per_mib", json_count(row.flushes), "instructions_per_mib",
                     json_count(row.instructions), "host_instructions_per_mib",
                     json_count(row.host_instructions), "change_percent", row.change);
}

static json_t *check_json(const struct traffic_run *run)
{
    const struct check *check = &run->laps.checker.check;

    return json_pack("{s:s, s:s, s:b, s:s, s:o, s:o, s:o}", "defence",
                     defence_kinds[run->defence].name, "evidence", "observed", "passed",
                     check_objection(check) == NULL, "outcome", check_outcome_name(check),
                     "ring3_entries_after_guest", json_count(check->ring3_entries_after_guest),
                     "flushes", json_count(check->flushes), "violations",
                     json_count(check->violations));
}

void traffic_print_json(const struct traffic *traffic)
{
    json_t *root = json_report();
    json_t *rows = json_array();
    json_t *checks = json_array();

    for (size_t i = 0; i < TRAFFIC_DEFENCES; i++) {
        if (!traffic->runs[i].ran)
            continue;
        for (size_t kind = 0; kind < TRAFFIC_KINDS; kind++)
            json_array_append_new(rows, row_json(traffic, &traffic->runs[i], &traffic_kinds[kind]));
        json_array_append_new(checks, check_json(&traffic->runs[i]));
    }
    json_put(root, "engine", json_string(traffic->engine->name));
    json_put(root, "throughput", rows);
    json_put(root, "checks", checks);
    json_print(root);
}
