#include "lab/bench/arm64.h"

#include "lab/bench/bench.h"
#include "lab/engine/platform.h"
#include "lab/engine/session.h"
#include "lab/report/json.h"
#include "lab/report/matrix_shape.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

#define PROFILE   "cortex-a72-r0"
#define BENCH_MIB 2

/* Cited: UnixBench on EC2's A1 instances, which have this core, in a reply to the BSE series. */
#define CITED_OVERALL_PERCENT 28
#define CITED_CALLS_PERCENT   56

static const struct workload {
    const char *name;
    size_t lap;
} workloads[] = {
    {"call-heavy", LAB_LAP_WORDS},
    {"copy-heavy", LAB_LAP_RING},
    {"compute-only", LAB_LAP_COMPUTE},
};

/* The demo's columns are compared. The first is no defence. */
static const struct matrix_shape *const shape = &matrix_shapes[ARCHITECTURE_ARM64];
static struct lap laps[MATRIX_MAX_COLUMNS][LAB_LAP_COUNT];

static void keep_laps(void *context, size_t scenario, const struct laps *counted)
{
    (void)context;
    memcpy(laps[scenario], counted->laps, sizeof(laps[scenario]));
}

static void run(const struct arguments *arguments)
{
    static struct job job = {.traced = true};
    static struct session session = {.job = &job};

    session.engine = engine_choose(arguments->engine, true);
    struct path guest = platform_file(ARCHITECTURE_ARM64, "guests/bench.elf");
    for (size_t i = 0; i < shape->defence_count; i++) {
        char *options = must_format("%s profile=" PROFILE " flush=%s", arguments->options,
                                    defence_names[shape->defences[i]]);
        job_add(&job,
                &(struct request){.guest = guest.text, .options = options, .ram_mib = BENCH_MIB});
        free(options);
    }
    session.trace = scratch_file();
    sessions_run(&session, 1, arguments->timeout);
    session_require_success(&session);
    for (size_t i = 0; i < shape->defence_count; i++) {
        if (session.defences[i] != shape->defences[i])
            fail(STATUS_CHECK_FAILED, "this machine's firmware has no workaround call to compare");
    }
    laps_of_trace(session.trace, keep_laps, NULL);
}

/* Throughput against no defence, in per cent, if every instruction took the same time. */
static double change(size_t column, size_t lap)
{
    return 100.0 * ((double)laps[0][lap].instructions / (double)laps[column][lap].instructions - 1);
}

/* How often a workload pays: whatever one defence costs, the loss grows with this. */
static double exits_per_thousand(size_t lap)
{
    return 1000.0 * (double)laps[0][lap].exits / (double)laps[0][lap].instructions;
}

static void print_text(void)
{
    puts("The same 512 words: sent to the VMM one by one, copied into a ring, or only\n"
         "added up (observed instructions, qemu-arm as " PROFILE "):\n");
    printf("%-13s %-9s %6s %9s %8s %13s %11s\n", "workload", "defence", "exits", "defences",
           "toggles", "instructions", "throughput");
    for (const struct workload *work = workloads; work < workloads + COUNT_OF(workloads); work++) {
        for (size_t i = 0; i < shape->defence_count; i++) {
            const struct lap *lap = &laps[i][work->lap];
            uint64_t toggles = lap->operations[OPERATION_MMU_OFF];
            printf("%-13s %-9s %6lu %9lu %8lu %13lu", i == 0 ? work->name : "",
                   defence_names[shape->defences[i]], lap->exits, lap->flushes, toggles,
                   lap->instructions);
            if (i > 0)
                printf(" %+10.1f%%%s", change(i, work->lap), toggles > 0 ? " !" : "");
            putchar('\n');
        }
    }

    puts("\nThe defence runs once an exit, so its cost follows the rate of exits:");
    for (const struct workload *work = workloads; work < workloads + COUNT_OF(workloads); work++)
        printf("%-13s %5.2f exits in 1000 instructions\n", work->name,
               exits_per_thousand(work->lap));

    char *warning = must_format(
        "! NOT its cost. An emulator charges a few instructions for the trip to EL3 and the MMU "
        "toggle, and nothing for the mispredictions after it. Cited, for Linux making that call on "
        "every entry: UnixBench lost %u%% overall, and %u%% on system calls.",
        CITED_OVERALL_PERCENT, CITED_CALLS_PERCENT);
    putchar('\n');
    print_wrapped(0, warning);
    free(warning);
}

static json_t *row_json(const struct workload *work, size_t column)
{
    const struct lap *lap = &laps[column][work->lap];

    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:f, s:f}", "workload", work->name,
                     "defence", defence_names[shape->defences[column]], "evidence", "observed",
                     "exits", json_count(lap->exits), "flushes", json_count(lap->flushes),
                     "mmu_toggles", json_count(lap->operations[OPERATION_MMU_OFF]), "instructions",
                     json_count(lap->instructions), "change_percent", change(column, work->lap),
                     "exits_per_1000_instructions", exits_per_thousand(work->lap));
}

static void print_json(void)
{
    json_t *root = json_report();
    json_t *rows = json_array();

    for (const struct workload *work = workloads; work < workloads + COUNT_OF(workloads); work++) {
        for (size_t i = 0; i < shape->defence_count; i++)
            json_array_append_new(rows, row_json(work, i));
    }
    json_put(root, "engine", json_string(qemu_arm_engine.name));
    json_put(root, "profile", json_string(PROFILE));
    json_put(root, "workloads", rows);
    json_put(root, "firmware",
             json_pack("{s:s, s:s, s:i, s:i}", "note",
                       "An emulator's instruction count is not the cost of the firmware call.",
                       "evidence", "cited", "unixbench_loss_percent", CITED_OVERALL_PERCENT,
                       "system_call_loss_percent", CITED_CALLS_PERCENT));
    json_print(root);
}

int bench_arm64(const struct arguments *arguments)
{
    if (arguments->given[FLAG_PEER] != NULL || arguments->operand != NULL)
        fail(STATUS_BAD_CALL, "Linux is benchmarked on x86 only, as the guest or with --peer");
    run(arguments);
    if (arguments->given[FLAG_JSON] != NULL)
        print_json();
    else
        print_text();
    return STATUS_OK;
}
