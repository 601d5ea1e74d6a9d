#include "lib/formats/config.h"

#include "lib/format.h"
#include "lib/formats/text.h"
#include "lib/formats/words.h"

struct parser {
    struct config *config;
    bool in_file; /* or else in the load options */
    struct words words;
    unsigned open_key_line; /* of the word before, if that was a KEY= with no value; or 0 */
};

static bool takes_any_text(struct text key)
{
    static const char *const keys[] = {"cmdline", "disk", "guest", "initrd", "vmm"};
    return text_find(key, NAMES(keys, COUNT_OF(keys)), text_is_any_case) < COUNT_OF(keys);
}

static void open_text(struct parser *parser, struct config_source text, bool in_file)
{
    *parser = (struct parser){.config = parser->config, .in_file = in_file};
    words_open(&parser->words, text);
    parser->words.takes_any_text = takes_any_text;
}

static bool next_word(struct parser *parser)
{
    parser->open_key_line = parser->words.ends_in_sign ? parser->words.line : 0;
    return words_next(&parser->words);
}

static bool has_sign(const char *word)
{
    struct text rest = text_of(word);

    text_split(&rest, '=');
    return rest.start != NULL;
}

static PRINTF_LIKE(2) bool fail(struct parser *parser, const char *pattern, ...)
{
    char *error = parser->config->error;
    size_t length = format(error, CONFIG_ERROR_SIZE,
                           "%s, line %u: ", parser->in_file ? "airlock.cfg" : "load options",
                           parser->words.line);
    va_list arguments;
    va_start(arguments, pattern);
    vformat(error + length, CONFIG_ERROR_SIZE - length, pattern, arguments);
    va_end(arguments);
    return false;
}

/* The value, if the word is KEY=VALUE with this key in any letter case, or else NULL. */
static const char *value_for(const char *word, const char *key)
{
    struct text value = text_of(word);
    return text_is_any_case(text_split(&value, '='), key) ? value.start : NULL;
}

static bool is(const char *word, const char *expected)
{
    return text_is_any_case(text_of(word), expected);
}

static bool set_text(struct parser *parser, char *to, size_t size, const char *value)
{
    const char *word = parser->words.word;
    if (strlen(value) >= size)
        return fail(parser, "%.*s takes at most %lu bytes", (int)(value - word), word, size - 1);
    memcpy(to, value, strlen(value) + 1);
    return true;
}

struct number {
    const char *key;
    const char *meaning;
    uint64_t *value;
    uint64_t least, most;
};

static bool set_number(struct parser *parser, const struct number *number, const char *text)
{
    uint64_t value = 0;

    if (!text_number(text_of(text), 10, number->most, &value) || value < number->least)
        return fail(parser, "%s=%s is not %s from %lu to %lu", number->key, text, number->meaning,
                    number->least, number->most);
    *number->value = value;
    return true;
}

static bool pass_to_policy(struct parser *parser, struct config_scenario *scenario)
{
    const char *word = parser->words.word;
    size_t used = strlen(scenario->options);
    if (used + 1 + strlen(word) >= CONFIG_OPTIONS_SIZE)
        return fail(parser, "the boot options take more than %u bytes", CONFIG_OPTIONS_SIZE - 1);
    format(scenario->options + used, CONFIG_OPTIONS_SIZE - used, "%s%s", used > 0 ? " " : "", word);
    for (; parser->in_file && scenario->options[used] != '\0'; used++)
        scenario->option_lines[used] = parser->words.line;
    return true;
}

static bool apply_word(struct parser *parser, struct config_scenario *scenario)
{
    const char *word = parser->words.word;
    const struct {
        const char *key;
        char *text;
        size_t size;
    } texts[] = {
        {"vmm", scenario->vmm, sizeof(scenario->vmm)},
        {"guest", scenario->guest, sizeof(scenario->guest)},
        {"initrd", scenario->initrd, sizeof(scenario->initrd)},
        {"disk", scenario->disk, sizeof(scenario->disk)},
        {"cmdline", scenario->cmdline, sizeof(scenario->cmdline)},
    };
    const struct number numbers[] = {
        {"mem", "a number of MiB", &scenario->ram_mib, CONFIG_MIN_MIB, CONFIG_MAX_MIB},
        {"cpu", "a CPU's number", &scenario->cpu, 0, VMM_MAX_CPUS - 1},
        {"cpus", "a number of CPUs", &scenario->cpus, 1, VMM_MAX_CPUS},
        {"limit_ms", "a number of milliseconds", &scenario->limit_ms, 0, CONFIG_MAX_LIMIT_MS},
        {"maxcpus", "a number of CPUs", &parser->config->max_cpus, 1, VMM_MAX_CPUS},
    };

    if (is(word, "initrd=" CONFIG_LOG_FILE))
        word = "initrd=" CONFIG_LOG_FILE; /* it is no file's name, so its case does not count */
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (value_for(word, texts[i].key) != NULL)
            return set_text(parser, texts[i].text, texts[i].size, value_for(word, texts[i].key));
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (value_for(word, numbers[i].key) != NULL)
            return set_number(parser, &numbers[i], value_for(word, numbers[i].key));
    }
    if (value_for(word, "format") != NULL)
        return is(word, "format=1") ||
               fail(parser, "%s is unknown: this Airlock reads format %u", word, CONFIG_FORMAT);
    if (is(word, "control") || is(word, "control=off")) {
        scenario->control = is(word, "control");
        return true;
    }
    /* Taken as unknown words, "flush = ibpb" or "vmscape= ibpb" would boot with another defence. */
    if (word[0] == '=' ||
        (parser->open_key_line == parser->words.line && !has_sign(word) && !is(word, "trace")))
        return fail(parser, "write key=value with no space around the =");
    if (word[0] == '[')
        return fail(parser,
                    "%s does not belong here: a file's sections start with [scenario] or [guest]",
                    word);
    if (scenario->joins && parser->in_file)
        return fail(parser, "%s is for the whole scenario: put it before [guest]", word);
    if (is(word, "trace") || is(word, "trace=window")) {
        scenario->trace = is(word, "trace") ? BOOT_TRACE_ALL : BOOT_TRACE_WINDOW;
        return true;
    }
    return pass_to_policy(parser, scenario);
}

static bool finish(struct parser *parser)
{
    return parser->words.error == NULL || fail(parser, "%s", parser->words.error);
}

static bool parse_file(struct parser *parser, struct config_source file)
{
    struct config *config = parser->config;
    struct config_scenario common = {
        .vmm = CONFIG_DEFAULT_VMM, .ram_mib = CONFIG_DEFAULT_MIB, .cpus = 1};
    struct config_scenario *current = &common;
    const struct config_scenario *scenario = NULL;

    open_text(parser, file, true);
    while (next_word(parser)) {
        bool joins = is(parser->words.word, "[guest]");

        if (!joins && !is(parser->words.word, "[scenario]")) {
            if (!apply_word(parser, current))
                return false;
            continue;
        }
        if (joins && scenario == NULL)
            return fail(parser, "[guest] adds a guest to a [scenario], and must come after one");
        if (config->count == BOOT_MAX_SCENARIOS)
            return fail(parser, "there are more than %u scenarios and [guest] sections",
                        BOOT_MAX_SCENARIOS);
        current = &config->scenarios[config->count++];
        *current = joins ? *scenario : common;
        current->joins = joins;
        scenario = joins ? scenario : current;
    }
    if (config->count == 0)
        config->scenarios[config->count++] = common;
    return finish(parser);
}

/* The UEFI shell passes the program's own name as the first word; a boot entry does not. */
static bool is_program_name(const char *word)
{
    size_t length = strlen(word);
    return !has_sign(word) && length >= strlen(".efi") &&
           is(word + length - strlen(".efi"), ".efi");
}

static bool parse_load_options(struct parser *parser, struct config_source options)
{
    open_text(parser, options, false);
    while (next_word(parser)) {
        if (is_program_name(parser->words.word))
            continue;
        for (size_t i = 0; i < parser->config->count; i++) {
            if (!apply_word(parser, &parser->config->scenarios[i]))
                return false;
        }
    }
    return finish(parser);
}

static bool check_guests(struct config *config)
{
    uint32_t guests_on[VMM_MAX_CPUS] = {0};
    size_t number = 0;
    uint64_t disks = 0;

    for (size_t i = 0; i < config->count; i++) {
        const struct config_scenario *section = &config->scenarios[i];
        const char *problem = NULL;

        if (!section->joins) {
            number++;
            memset(guests_on, 0, sizeof(guests_on));
        }
        if (section->guest[0] == '\0')
            problem = "has no guest: put guest=FILE in airlock.cfg or the load options";
        if (section->cpu + section->cpus > config->max_cpus)
            problem = "needs more CPUs than maxcpus= allows (at most 64)";
        disks += section->disk[0] != '\0' ? section->cpus : 0;
        if (disks > CONFIG_MAX_DISKS)
            problem = "brings the guests with a disk to more than 256";
        for (uint64_t copy = 0; problem == NULL && copy < section->cpus; copy++) {
            if (++guests_on[section->cpu + copy] > VMM_MAX_THREADS)
                problem = "has more than 8 guests on one CPU";
        }
        if (problem != NULL) {
            format(config->error, CONFIG_ERROR_SIZE, "scenario %lu %s", number, problem);
            return false;
        }
    }
    return true;
}

bool config_parse(struct config *config, struct config_source file,
                  struct config_source load_options)
{
    struct parser parser = {.config = config};

    config->count = 0;
    config->max_cpus = VMM_MAX_CPUS;
    return parse_file(&parser, file) && parse_load_options(&parser, load_options) &&
           check_guests(config);
}
