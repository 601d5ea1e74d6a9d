#include "lib/measure/runs.h"

#include "abi/lab.h"
#include "lib/string.h"

/* So that no sum or product of a few numbers can overflow. */
#define MAX_DIGITS 15

struct span {
    const char *start, *end;
};

/* Consumes `prefix`, if the span starts with it. */
static bool take(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);

    if ((size_t)(span->end - span->start) < length || memcmp(span->start, prefix, length) != 0)
        return false;
    span->start += length;
    return true;
}

/* Empty if the line has no word that starts with `key`. */
static struct span value_of(struct span line, const char *key)
{
    while (line.start < line.end) {
        struct span word = {line.start, line.start};

        while (word.end < line.end && *word.end != ' ' && *word.end != '\r')
            word.end++;
        if (take(&word, key))
            return word;
        line.start = word.end + 1;
    }
    return (struct span){line.end, line.end};
}

static bool value_is(struct span line, const char *key, const char *name)
{
    struct span value = value_of(line, key);
    return take(&value, name) && value.start == value.end;
}

/* The index of the key's value among `names`, or `count`. */
static size_t value_among(struct span line, const char *key, const char *const *names, size_t count)
{
    size_t index = 0;

    while (index < count && !value_is(line, key, names[index]))
        index++;
    return index;
}

static bool read_number(struct span line, const char *key, uint64_t *number)
{
    struct span value = value_of(line, key);

    if (value.start == value.end || value.end - value.start > MAX_DIGITS)
        return false;
    *number = 0;
    for (const char *digit = value.start; digit < value.end; digit++) {
        if (*digit < '0' || *digit > '9')
            return false;
        *number = *number * 10 + (uint64_t)(*digit - '0');
    }
    return true;
}

static bool read_run(struct span line, struct run *run)
{
    const struct {
        const char *key;
        uint64_t *number;
    } fields[] = {
        {"hit=", &run->hit},
        {"miss=", &run->miss},
        {"threshold=", &run->threshold},
        {"rounds0=", &run->rounds[0]},
        {"rounds1=", &run->rounds[1]},
        {"t0_bit0=", &run->reached[0][0]},
        {"t0_bit1=", &run->reached[0][1]},
        {"t1_bit0=", &run->reached[1][0]},
        {"t1_bit1=", &run->reached[1][1]},
        {"round_trip=", &run->round_trip},
    };

    *run = (struct run){.present = true, .calibrated = value_is(line, "calibrated=", "1")};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!read_number(line, fields[i].key, fields[i].number))
            return false;
    }
    for (size_t bit = 0; bit < COUNT_OF(run->rounds); bit++) {
        if (MAX(run->reached[0][bit], run->reached[1][bit]) > run->rounds[bit])
            return false;
    }
    return true;
}

/* A control under a flush would prove less, so only an undefended one counts. */
static void file_run(struct runs *runs, struct span line, size_t defence)
{
    size_t training = value_among(line, "training=", training_names, X86_TRAINING_COUNT);
    struct run *place = NULL;
    struct run run;

    if (training < X86_TRAINING_COUNT && defence < X86_DEFENCE_COUNT)
        place = &runs->trained[training][defence];
    else if (value_is(line, "training=", "none") && defence == DEFENCE_NONE)
        place = &runs->control;
    if (place != NULL && !place->present && read_run(line, &run))
        *place = run;
}

/* Only a line with its newline is read: the last number of any other may be cut short. */
void runs_parse(struct runs *runs, const char *log, size_t size)
{
    size_t defence = X86_DEFENCE_COUNT;
    const char *start = log;

    memset(runs, 0, sizeof(*runs));
    for (const char *end = log; end < log + size; end++) {
        if (*end != '\n')
            continue;
        struct span line = {start, end};

        start = end + 1;
        if (take(&line, LAB_LOG_SCENARIO))
            defence = value_among(line, "defence=", defence_names, X86_DEFENCE_COUNT);
        else if (take(&line, LAB_LOG_STOP))
            defence = X86_DEFENCE_COUNT;
        else if (take(&line, LAB_LOG_TEXT LAB_LOG_VMM LAB_LOG_MEASURED))
            file_run(runs, line, defence);
    }
}
