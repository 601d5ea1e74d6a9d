#include "lib/measure/runs.h"

#include "abi/lab.h"
#include "lib/policy/policy.h"

/* So that no sum or product of a few numbers can overflow. */
#define MAX_NUMBER UINT64_C(999999999999999)

bool run_parse(struct run *run, struct text line)
{
    const struct {
        const char *key;
        uint64_t *number;
    } fields[] = {
        {"hit", &run->hit},
        {"miss", &run->miss},
        {"threshold", &run->threshold},
        {"rounds0", &run->rounds[0]},
        {"rounds1", &run->rounds[1]},
        {"t0_bit0", &run->reached[0][0]},
        {"t0_bit1", &run->reached[0][1]},
        {"t1_bit0", &run->reached[1][0]},
        {"t1_bit1", &run->reached[1][1]},
        {"round_trip", &run->round_trip},
    };

    *run =
        (struct run){.present = true, .calibrated = text_is(text_value(line, "calibrated"), "1")};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!text_number(text_value(line, fields[i].key), 10, MAX_NUMBER, fields[i].number))
            return false;
    }
    for (size_t bit = 0; bit < COUNT_OF(run->rounds); bit++) {
        if (MAX(run->reached[0][bit], run->reached[1][bit]) > run->rounds[bit])
            return false;
    }
    return true;
}

/* A control under a flush would prove less, so only an undefended one counts. */
void runs_add(struct runs *runs, size_t training, size_t defence, const struct run *run)
{
    struct run *place = NULL;

    if (is_measured(training, defence))
        place = &runs->trained[training][defence];
    else if (training == LAB_TRAINING_NONE && defence == DEFENCE_NONE)
        place = &runs->control;
    if (place != NULL && !place->present)
        *place = *run;
}

static void file_run(struct runs *runs, struct text line, size_t defence)
{
    size_t training =
        text_find(text_value(line, "training"), NAMES(trainings, LAB_TRAINING_COUNT), text_is);
    struct run run;

    if (run_parse(&run, line))
        runs_add(runs, training, defence, &run);
}

/* Only a line with its newline is read: the last number of any other may be cut short. */
void runs_parse(struct runs *runs, const char *log, size_t size)
{
    size_t defence = DEFENCE_COUNT;
    const char *start = log;

    memset(runs, 0, sizeof(*runs));
    for (const char *end = log; end < log + size; end++) {
        if (*end != '\n')
            continue;
        struct text line = {start, end};

        start = end + 1;
        if (text_take(&line, LAB_LOG_SCENARIO))
            defence = text_find(text_value(line, "defence"), NAMES(defence_kinds, DEFENCE_COUNT),
                                text_is);
        else if (text_is(line, LAB_LOG_TEXT NESTED_ON_INTEL))
            runs->outer_barrier = true;
        else if (text_take(&line, LAB_LOG_STOP))
            defence = DEFENCE_COUNT;
        else if (text_take(&line, LAB_LOG_TEXT LAB_LOG_VMM LAB_LOG_MEASURED))
            file_run(runs, line, defence);
    }
}
