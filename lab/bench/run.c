/* Boots the benchmark guest under each defence, and gathers its counts or its times. */
#include "lab/bench/bench.h"
#include "lab/engine/session.h"
#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

#define BENCH_MIB 4
#define LINE_SIZE 128

/* Counts are exact, so a trace needs little work. Times need a lot, and a median. */
#define TRACED_WORDS 512
#define TIMED_WORDS  4096
#define TIMED_TRIPS  1001
#define TIMED_SENDS  11

/* For each defence in turn: the round trips, the throughput, and that with a polling CPU. */
#define SCENARIOS_PER_DEFENCE 3
#define BENCH_CPUS            2

/* Round trips compare with KVM, all mitigations off; throughput with the series, vmscape=off. */
static void add_scenarios(struct job *job, size_t defence, const char *options, unsigned words)
{
    struct path guest = built_file("guests/bench.elf");
    const char *flush = defence_names[defence];
    char *texts[SCENARIOS_PER_DEFENCE][2] = {
        {must_format("work=trips repeat=%u", job->traced ? 1 : TIMED_TRIPS),
         must_format("%s mitigations=off flush=%s", options, flush)},
        {must_format("work=throughput words=%u repeat=%u", words, job->traced ? 1 : TIMED_SENDS),
         must_format("%s vmscape=off flush=%s", options, flush)},
        {must_format("work=polled words=%u repeat=%u", words, job->traced ? 1 : TIMED_SENDS),
         must_format("%s vmscape=off flush=%s", options, flush)},
    };

    for (size_t i = 0; i < SCENARIOS_PER_DEFENCE; i++) {
        job_add(job, &(struct request){.guest = guest.text,
                                       .cmdline = texts[i][0],
                                       .options = texts[i][1],
                                       .ram_mib = BENCH_MIB,
                                       .control = true});
        free(texts[i][0]);
        free(texts[i][1]);
    }
}

static void keep_laps(void *context, size_t scenario, const struct laps *laps)
{
    struct bench *bench = context;

    for (size_t lap = 0; lap < LAB_LAP_COUNT; lap++) {
        if (laps->laps[lap].seen)
            bench->laps[scenario / SCENARIOS_PER_DEFENCE][lap] = laps->laps[lap];
    }
}

/* The guest prints "lap N ticks T", for every lap in turn under each defence. */
static void read_times(struct bench *bench, FILE *console)
{
    char line[LINE_SIZE];

    rewind(console);
    for (size_t defence = 0; defence < X86_DEFENCE_COUNT; defence++) {
        for (size_t lap = LAB_LAP_PORT; lap <= LAST_PATH; lap++) {
            char head[LINE_SIZE];
            size_t length = (size_t)snprintf(head, sizeof(head), "lap %zu ticks ", lap);
            if (fgets(line, sizeof(line), console) == NULL || strncmp(line, head, length) != 0)
                fail(STATUS_CHECK_FAILED, "the benchmark guest gave no time for %s",
                     lap_names[lap]);
            bench->ticks[defence][lap] = strtoull(line + length, NULL, 10);
        }
    }
}

void bench_run(struct bench *bench, const char *options, unsigned timeout)
{
    static struct job job;
    static struct session session = {.job = &job};
    unsigned words = bench->engine->traces ? TRACED_WORDS : TIMED_WORDS;

    job.traced = bench->engine->traces;
    for (size_t defence = 0; defence < X86_DEFENCE_COUNT; defence++)
        add_scenarios(&job, defence, options, words);
    job.cpu_count = BENCH_CPUS;
    session.engine = bench->engine;
    session.bochs_cpu = bench->has_peer ? PEER_BOCHS_CPU : NULL;
    session.trace = job.traced ? scratch_file() : NULL;
    session.console_copy = scratch_file();
    sessions_run(&session, 1, timeout);
    session_require_success(&session);

    bench->bytes = words * sizeof(uint32_t);
    for (size_t defence = 0; defence < X86_DEFENCE_COUNT; defence++)
        bench->ran[defence] = session.defences[defence * SCENARIOS_PER_DEFENCE] == defence;
    if (job.traced)
        laps_of_trace(session.trace, keep_laps, bench);
    else
        read_times(bench, session.console_copy);
}
