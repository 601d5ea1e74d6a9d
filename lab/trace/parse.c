#include "lab/trace/parse.h"

#include "lib/x86.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_QUOTE 40

static size_t length_of(struct text text)
{
    return (size_t)(text.end - text.start);
}

static bool is(struct text word, const char *name)
{
    for (; word.start < word.end; word.start++, name++) {
        if (*name == '\0' || *name != *word.start)
            return false;
    }
    return *name == '\0';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Empty at the end of the line. */
static inline struct text next_word(struct text *rest)
{
    struct text word = {rest->start, NULL};
    while (word.start < rest->end && is_blank(*word.start))
        word.start++;
    word.end = word.start;
    while (word.end < rest->end && !is_blank(*word.end))
        word.end++;
    rest->start = word.end;
    return word;
}

/* Returns what precedes the first separator, and leaves what follows it in `rest`. */
static struct text split(struct text *rest, char separator)
{
    const char *found = memchr(rest->start, separator, length_of(*rest));
    struct text head = {rest->start, found != NULL ? found : rest->end};
    rest->start = found != NULL ? found + 1 : rest->end;
    return head;
}

/* The file may hold anything, so only printable characters reach the terminal. */
static bool refuse(struct parser *parser, const char *problem, const char *what, struct text word)
{
    char quote[LONGEST_QUOTE + 1] = "";
    for (size_t i = 0; i < MIN(length_of(word), LONGEST_QUOTE); i++)
        quote[i] = isprint((unsigned char)word.start[i]) ? word.start[i] : '?';

    if (length_of(word) == 0)
        snprintf(parser->error, sizeof parser->error, "missing %s", what);
    else
        snprintf(parser->error, sizeof parser->error, "%s %s \"%s\"", problem, what, quote);
    return false;
}

/* Most of a trace is hex digits, so a table decodes them. It holds 0 for what is no digit. */
static const uint8_t digit_plus_one[UINT8_MAX + 1] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

/* strtoull would take a sign, and needs a NUL after the word. */
static inline bool to_number(struct parser *parser, struct text word, const char *what,
                             unsigned base, uint64_t max, uint64_t *result)
{
    uint64_t value = 0;
    const char *p = word.start;
    for (; p < word.end; p++) {
        unsigned digit = digit_plus_one[(uint8_t)*p] - 1U;
        if (digit >= base || value > UINT64_MAX / base ||
            __builtin_add_overflow(value * base, digit, &value))
            break;
    }
    *result = value;
    bool good = p == word.end && length_of(word) > 0 && value <= max;
    return good || refuse(parser, "bad", what, word);
}

static bool to_address(struct parser *parser, struct text word, const char *what, uint64_t *value)
{
    return to_number(parser, word, what, 16, UINT64_MAX, value);
}

static bool to_index(struct parser *parser, struct text word, const char *what,
                     const char *const *names, size_t count, size_t *index)
{
    for (*index = 0; *index < count; ++*index) {
        if (is(word, names[*index]))
            return true;
    }
    return refuse(parser, "unknown", what, word);
}

bool parse_keyword(struct parser *parser, const char *keyword)
{
    struct text rest = parser->rest;
    if (!is(next_word(&rest), keyword))
        return false;
    parser->rest = rest;
    return true;
}

bool parse_decimal(struct parser *parser, const char *what, uint64_t *value)
{
    return to_number(parser, next_word(&parser->rest), what, 10, UINT64_MAX, value);
}

bool parse_name(struct parser *parser, const char *what, char *name, size_t size)
{
    struct text word = next_word(&parser->rest);
    size_t length = length_of(word);
    bool good = length > 0 && length < size;
    for (size_t i = 0; i < length; i++)
        good = good && isgraph((unsigned char)word.start[i]);
    if (!good)
        return refuse(parser, "bad", what, word);
    memcpy(name, word.start, length);
    name[length] = '\0';
    return true;
}

bool parse_end_of_line(struct parser *parser)
{
    struct text word = next_word(&parser->rest);
    return length_of(word) == 0 || refuse(parser, "unexpected", "word", word);
}

/* The value of the line's last KEY=VALUE word with this key. Without one, it is empty. */
static struct text value_of(const struct parser *parser, const char *key)
{
    struct text rest = parser->rest;
    struct text value = {rest.end, rest.end};
    while (rest.start < rest.end) {
        struct text word = next_word(&rest);
        if (is(split(&word, '='), key))
            value = word;
    }
    return value;
}

/* Takes the rest of the line, which must be KEY=VALUE words. */
static bool parse_pairs(struct parser *parser)
{
    for (;;) {
        struct text word = next_word(&parser->rest);
        if (length_of(word) == 0)
            return true;
        struct text value = word;
        if (length_of(split(&value, '=')) == 0 || length_of(value) == 0)
            return refuse(parser, "bad", "key=value pair", word);
    }
}

/* Comes after the defence and the profile, which must belong to it. */
static bool parse_architecture(struct parser *parser, struct scenario *scenario)
{
    struct text word = value_of(parser, "architecture");
    size_t index = ARCHITECTURE_X86;
    if (length_of(word) != 0 &&
        !to_index(parser, word, "architecture", architecture_names, ARCHITECTURE_COUNT, &index))
        return false;
    scenario->architecture = (enum architecture)index;
    if (!defence_exists_on(scenario->defence, scenario->architecture))
        return refuse(parser, "another architecture's", "defence", value_of(parser, "defence"));
    if (scenario->profile != NULL && scenario->profile->facts.architecture != index)
        return refuse(parser, "another architecture's", "profile", value_of(parser, "profile"));
    return true;
}

static bool parse_flag(struct parser *parser, const char *key, bool *flag)
{
    struct text word = value_of(parser, key);
    uint64_t value = 0;
    bool good = length_of(word) == 0 || to_number(parser, word, key, 10, 1, &value);

    *flag = value == 1;
    return good;
}

static bool parse_counts(struct parser *parser, struct scenario *scenario)
{
    struct text rest = value_of(parser, "counts");
    uint64_t outer = 0;
    uint64_t inner = 0;
    bool good = length_of(rest) == 0 ||
                (to_number(parser, split(&rest, ','), "outer count", 10, UINT8_MAX, &outer) &&
                 to_number(parser, rest, "inner count", 10, UINT8_MAX, &inner));

    scenario->bhb_outer = (uint8_t)outer;
    scenario->bhb_inner = (uint8_t)inner;
    return good;
}

static bool parse_code(struct parser *parser, struct scenario *scenario)
{
    struct text ids = value_of(parser, "code");
    for (size_t i = 0; i < PROGRAM_COUNT && length_of(ids) != 0; i++) {
        if (!to_address(parser, split(&ids, ','), "id in code=", &scenario->code[i]))
            return false;
    }
    return true;
}

static bool parse_scenario(struct parser *parser, struct scenario *scenario)
{
    *scenario = (struct scenario){0};
    size_t defence;
    if (!to_index(parser, value_of(parser, "defence"), "defence", defence_names, DEFENCE_COUNT,
                  &defence))
        return false;
    scenario->defence = (enum defence)defence;

    struct text profile = value_of(parser, "profile");
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (is(profile, cpu_profiles[i].name))
            scenario->profile = &cpu_profiles[i];
    }
    if (length_of(profile) != 0 && scenario->profile == NULL)
        return refuse(parser, "unknown", "profile", profile);

    struct parser engine = {.rest = value_of(parser, "engine")};
    if (length_of(engine.rest) != 0 &&
        !parse_name(&engine, "engine", scenario->engine, sizeof(scenario->engine)))
        return refuse(parser, "bad", "engine", value_of(parser, "engine"));

    struct text clear = value_of(parser, "clear");
    if (length_of(clear) != 0) {
        struct text end = clear;
        struct text start = split(&end, '-');
        if (!to_address(parser, start, "start of clear=", &scenario->clear_start) ||
            !to_address(parser, end, "end of clear=", &scenario->clear_end))
            return false;
        if (scenario->clear_end < scenario->clear_start)
            return refuse(parser, "backward", "range", clear);
    }
    return parse_architecture(parser, scenario) && parse_counts(parser, scenario) &&
           parse_code(parser, scenario) &&
           parse_flag(parser, "legacy-ibrs", &scenario->legacy_ibrs) &&
           parse_flag(parser, "guest-barrier", &scenario->guest_barrier) && parse_pairs(parser);
}

static bool parse_experiment(struct parser *parser, struct experiment *experiment)
{
    size_t training;
    if (!to_index(parser, value_of(parser, "training"), "training", training_names, TRAINING_COUNT,
                  &training))
        return false;
    experiment->training = (enum training)training;
    return to_address(parser, value_of(parser, "branch"), "branch address", &experiment->branch) &&
           to_address(parser, value_of(parser, "t0"), "t0 address", &experiment->t0) &&
           to_address(parser, value_of(parser, "t1"), "t1 address", &experiment->t1) &&
           parse_pairs(parser);
}

static bool parse_mode(struct parser *parser, enum mode *mode)
{
    size_t index;
    if (!to_index(parser, next_word(&parser->rest), "mode", mode_names, MODE_COUNT, &index))
        return false;
    *mode = (enum mode)index;
    return true;
}

static bool parse_msr_write(struct parser *parser, struct msr_write *write)
{
    uint64_t index;
    if (!to_number(parser, next_word(&parser->rest), "MSR number", 16, UINT32_MAX, &index))
        return false;
    write->index = (uint32_t)index;
    return to_number(parser, next_word(&parser->rest), "MSR value", 16, UINT64_MAX, &write->value);
}

static bool parse_round(struct parser *parser, bool *bit)
{
    uint64_t value;
    if (!to_number(parser, next_word(&parser->rest), "bit", 10, 1, &value))
        return false;
    *bit = value == 1;
    return true;
}

static bool parse_branch(struct parser *parser, struct text kind_name, struct branch *branch)
{
    size_t kind;
    if (!to_index(parser, kind_name, "event", branch_kind_names, BRANCH_KIND_COUNT, &kind) ||
        !to_address(parser, next_word(&parser->rest), "branch address", &branch->from))
        return false;
    branch->kind = (enum branch_kind)kind;

    struct text word = next_word(&parser->rest);
    uint64_t length;
    if (!to_number(parser, word, "branch length", 10, LONGEST_INSTRUCTION, &length) || length == 0)
        return refuse(parser, "bad", "branch length", word);
    branch->length = (uint8_t)length;
    return to_address(parser, next_word(&parser->rest), "branch target", &branch->to);
}

static bool parse_operation(struct parser *parser, enum operation *operation)
{
    size_t index;
    if (!to_index(parser, next_word(&parser->rest), "operation", operation_names, OPERATION_COUNT,
                  &index))
        return false;
    *operation = (enum operation)index;
    return true;
}

static bool parse_lap(struct parser *parser, uint32_t *lap)
{
    uint64_t number;
    if (!to_number(parser, next_word(&parser->rest), "lap", 10, UINT8_MAX, &number))
        return false;
    *lap = (uint32_t)number;
    return true;
}

static bool parse_function(struct parser *parser, uint32_t *function)
{
    uint64_t number;
    if (!to_number(parser, next_word(&parser->rest), "function", 16, UINT32_MAX, &number))
        return false;
    *function = (uint32_t)number;
    return true;
}

static bool parse_details(struct parser *parser, struct event *event)
{
    struct text kind = next_word(&parser->rest);
    if (is(kind, "scenario")) {
        event->kind = EVENT_SCENARIO;
        return parse_scenario(parser, &event->scenario);
    }
    if (is(kind, "experiment")) {
        event->kind = EVENT_EXPERIMENT;
        return parse_experiment(parser, &event->experiment);
    }
    if (is(kind, "mode")) {
        event->kind = EVENT_MODE;
        return parse_mode(parser, &event->mode);
    }
    if (is(kind, "wrmsr")) {
        event->kind = EVENT_MSR_WRITE;
        return parse_msr_write(parser, &event->msr_write);
    }
    if (is(kind, "round")) {
        event->kind = EVENT_ROUND;
        return parse_round(parser, &event->bit);
    }
    if (is(kind, "op")) {
        event->kind = EVENT_OPERATION;
        return parse_operation(parser, &event->operation);
    }
    if (is(kind, "lap")) {
        event->kind = EVENT_LAP;
        return parse_lap(parser, &event->lap);
    }
    if (is(kind, "smc")) {
        event->kind = EVENT_FIRMWARE_CALL;
        return parse_function(parser, &event->function);
    }
    event->kind = EVENT_BRANCH;
    return parse_branch(parser, kind, &event->branch);
}

bool parse_event(struct parser *parser, struct event *event)
{
    uint64_t cpu;
    if (!to_number(parser, next_word(&parser->rest), "CPU number", 10, TRACE_MAX_CPUS - 1, &cpu))
        return false;
    event->cpu = (uint32_t)cpu;
    return parse_decimal(parser, "instruction count", &event->instructions) &&
           parse_details(parser, event) && parse_end_of_line(parser);
}
