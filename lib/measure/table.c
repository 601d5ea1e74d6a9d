#include "lib/measure/table.h"

#include "lib/format.h"
#include "lib/policy/policy.h"

#define NOTE_INDENT 4
#define FIGURE_SIZE 24
#define THOUSAND    1000U

struct table {
    const struct findings *findings;
    char *text;
    size_t length;
    size_t line_start;
    size_t note_count;
    enum cause notes[CAUSE_COUNT]; /* in order of appearance */
};

struct figure {
    char text[FIGURE_SIZE];
};

/* Capitals, so that the dangerous cells stand out without colour. */
static const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_STEERED] = "STEERED",
    [VERDICT_BLOCKED] = "blocked",
};

static PRINTF_LIKE(2) void put(struct table *table, const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    table->length +=
        vformat(table->text + table->length, TABLE_SIZE - table->length, pattern, arguments);
    va_end(arguments);
}

static void end_line(struct table *table)
{
    put(table, "\n");
    table->line_start = table->length;
}

static void pad_to(struct table *table, size_t column)
{
    for (size_t at = table->length - table->line_start; at < column; at++)
        put(table, " ");
}

static void start_cell(struct table *table, size_t defence)
{
    size_t column = 0;

    for (size_t i = 0; i < defence; i++)
        column += defence_is_compared(i, ARCHITECTURE_X86);
    pad_to(table, TABLE_HEAD_WIDTH + column * TABLE_CELL_WIDTH);
}

/* In thousandths, since lib/format.h has no floating point. */
static struct figure decimal(uint32_t thousandths, bool negative)
{
    struct figure figure;

    format(figure.text, sizeof(figure.text), "%s%u.%u%u%u", negative && thousandths > 0 ? "-" : "",
           thousandths / THOUSAND, thousandths / 100 % 10, thousandths / 10 % 10, thousandths % 10);
    return figure;
}

/* The interval is lopsided. Its longer side is shown, rounded up, so it never looks narrower. */
static void put_advantage(struct table *table, const struct advantage *advantage)
{
    bool negative = advantage->value < 0;
    double size = negative ? -advantage->value : advantage->value;
    double reach = MAX(advantage->high - advantage->value, advantage->value - advantage->low);
    struct figure value = decimal(((uint32_t)(size * 2 * THOUSAND) + 1) / 2, negative);
    struct figure error = decimal((uint32_t)(reach * THOUSAND) + 1, false);

    put(table, "%s +-%s", value.text, error.text);
}

static size_t note_number(struct table *table, enum cause cause)
{
    for (size_t i = 0; i < table->note_count; i++) {
        if (table->notes[i] == cause)
            return i + 1;
    }
    table->notes[table->note_count++] = cause;
    return table->note_count;
}

static void put_heading(struct table *table, const char *how)
{
    const struct findings *findings = table->findings;

    if (findings->measured)
        put(table, "Measured on this CPU (%s); advantage with its %u%% interval:", how,
            ADVANTAGE_CONFIDENCE_PERCENT);
    else if (findings->real_cpu)
        put(table, "No measurement: this CPU (%s) behaves like an emulated one.", how);
    else
        put(table, "No measurement: the measuring code ran on an emulated CPU (%s).", how);
    end_line(table);
    put(table, "training");
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (!defence_is_compared(defence, ARCHITECTURE_X86))
            continue;
        start_cell(table, defence);
        put(table, "%s", defence_kinds[defence].name);
    }
    end_line(table);
}

static void put_training(struct table *table, size_t training)
{
    const struct finding *row = table->findings->cells[training];

    put(table, "%s", trainings[training].name);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct finding *cell = &row[defence];

        if (!is_measured(training, defence))
            continue;
        start_cell(table, defence);
        put(table, "%s", cell->run.present ? verdict_words[cell->verdict] : "not run");
        if (cell->run.present && cell->cause != CAUSE_NONE)
            put(table, " (%lu)", note_number(table, cell->cause));
    }
    end_line(table);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (row[defence].has_advantage) {
            start_cell(table, defence);
            put_advantage(table, &row[defence].advantage);
        }
    }
    if (table->length > table->line_start)
        end_line(table);
}

/* Every run is timed alike, so the first training that has a figure speaks for the defence. */
static const struct finding *timed_cell(const struct findings *findings, size_t defence)
{
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        if (findings->cells[training][defence].has_cost)
            return &findings->cells[training][defence];
    }
    return NULL;
}

static void put_costs(struct table *table)
{
    if (timed_cell(table->findings, DEFENCE_NONE) == NULL)
        return;
    put(table, "TSC ticks");
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct finding *cell = timed_cell(table->findings, defence);

        if (cell == NULL)
            continue;
        start_cell(table, defence);
        if (defence == DEFENCE_NONE)
            put(table, "%lu a trip", cell->run.round_trip);
        else if (cell->cost >= 0)
            put(table, "%lu more", (uint64_t)cell->cost);
        else
            put(table, "%lu fewer", (uint64_t)-cell->cost);
    }
    end_line(table);
}

static void put_control(struct table *table)
{
    const struct finding *control = &table->findings->control;

    if (!control->has_advantage)
        return;
    put(table, "Untrained control: ");
    put_advantage(table, &control->advantage);
    put(table, " in %lu rounds. Hit %lu ticks, miss %lu.", run_rounds(&control->run),
        control->run.hit, control->run.miss);
    end_line(table);
}

/* After its mark, which is on the line already. */
static void put_note(struct table *table, const char *text)
{
    while (*text != '\0') {
        size_t length = 0;

        while (text[length] != '\0' && text[length] != ' ')
            length++;
        if (table->length - table->line_start + 1 + length > TABLE_COLUMNS) {
            end_line(table);
            pad_to(table, NOTE_INDENT - 1);
        }
        put(table, " %.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
    end_line(table);
}

void table_format(char buffer[TABLE_SIZE], const struct findings *findings, const char *how)
{
    struct table table = {.findings = findings, .text = buffer};

    if (findings->run_count == 0) {
        put(&table, "No measurement: the log holds no run of the victim's.\n");
        return;
    }
    put_heading(&table, how);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        if (is_measured(training, DEFENCE_NONE))
            put_training(&table, training);
    }
    put_costs(&table);
    put_control(&table);
    for (size_t i = 0; i < table.note_count; i++) {
        put(&table, "(%lu)", i + 1);
        put_note(&table, cause_texts[table.notes[i]]);
    }
    if (findings->outer_barrier) {
        put(&table, "(!)");
        put_note(&table, NESTED_ON_INTEL);
    }
}
