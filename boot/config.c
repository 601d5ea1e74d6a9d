#include "boot/config.h"

#include "boot/words.h"
#include "lib/format.h"
#include "lib/string.h"

struct parser {
    struct config *config;
    const char *source_name;
    struct words words;
};

static PRINTF_LIKE(2) bool fail(struct parser *parser, const char *pattern, ...)
{
    char *error = parser->config->error;
    size_t length =
        format(error, CONFIG_ERROR_SIZE, "%s, line %u: ", parser->source_name, parser->words.line);
    va_list arguments;
    va_start(arguments, pattern);
    vformat(error + length, CONFIG_ERROR_SIZE - length, pattern, arguments);
    va_end(arguments);
    return false;
}

/* What follows `prefix` in `word`, or NULL if it does not start so in any letter case. */
static const char *after(const char *word, const char *prefix)
{
    for (; *prefix != '\0'; word++, prefix++) {
        int lower = *word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word;
        if (lower != *prefix)
            return NULL;
    }
    return word;
}

static bool is(const char *word, const char *expected)
{
    const char *rest = after(word, expected);
    return rest != NULL && *rest == '\0';
}

static bool set_text(struct parser *parser, char *to, size_t size, const char *value)
{
    const char *word = parser->words.word;
    if (strlen(value) >= size)
        return fail(parser, "%.*s takes at most %lu bytes", (int)(value - word), word, size - 1);
    memcpy(to, value, strlen(value) + 1);
    return true;
}

static bool set_ram(struct parser *parser, struct config_scenario *scenario, const char *value)
{
    uint64_t mib = 0;
    const char *p = value;
    for (; *p >= '0' && *p <= '9' && mib <= CONFIG_MAX_MIB; p++)
        mib = mib * 10 + (uint64_t)(*p - '0');
    if (*p != '\0' || mib < CONFIG_MIN_MIB || mib > CONFIG_MAX_MIB)
        return fail(parser, "mem=%s is not a number of MiB from %u to %u", value, CONFIG_MIN_MIB,
                    CONFIG_MAX_MIB);
    scenario->ram_mib = mib;
    return true;
}

static bool pass_to_policy(struct parser *parser, struct config_scenario *scenario)
{
    const char *word = parser->words.word;
    size_t used = strlen(scenario->options);
    if (used + 1 + strlen(word) >= CONFIG_OPTIONS_SIZE)
        return fail(parser, "the boot options take more than %u bytes", CONFIG_OPTIONS_SIZE - 1);
    format(scenario->options + used, CONFIG_OPTIONS_SIZE - used, "%s%s", used > 0 ? " " : "", word);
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
        {"vmm=", scenario->vmm, sizeof(scenario->vmm)},
        {"guest=", scenario->guest, sizeof(scenario->guest)},
        {"initrd=", scenario->initrd, sizeof(scenario->initrd)},
        {"cmdline=", scenario->cmdline, sizeof(scenario->cmdline)},
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (after(word, texts[i].key) != NULL)
            return set_text(parser, texts[i].text, texts[i].size, after(word, texts[i].key));
    }
    if (after(word, "mem=") != NULL)
        return set_ram(parser, scenario, after(word, "mem="));
    if (after(word, "format=") != NULL)
        return is(word, "format=1") ||
               fail(parser, "%s is unknown: this Airlock reads format %u", word, CONFIG_FORMAT);
    if (is(word, "trace")) {
        scenario->trace = true;
        return true;
    }
    /* Taken as three unknown words, "flush = ibpb" would boot undefended. */
    if (word[0] == '=')
        return fail(parser, "write key=value with no space around the =");
    if (word[0] == '[')
        return fail(parser,
                    "%s does not belong here: a file's sections start with [scenario] alone", word);
    return pass_to_policy(parser, scenario);
}

static bool finish(struct parser *parser)
{
    return parser->words.error == NULL || fail(parser, "%s", parser->words.error);
}

static bool parse_file(struct parser *parser, struct config_source file)
{
    struct config *config = parser->config;
    struct config_scenario common = {.vmm = CONFIG_DEFAULT_VMM, .ram_mib = CONFIG_DEFAULT_MIB};
    struct config_scenario *current = &common;

    parser->source_name = "airlock.cfg";
    words_open(&parser->words, file);
    while (words_next(&parser->words)) {
        if (!is(parser->words.word, "[scenario]")) {
            if (!apply_word(parser, current))
                return false;
        } else if (config->count < BOOT_MAX_SCENARIOS) {
            current = &config->scenarios[config->count++];
            *current = common;
        } else {
            return fail(parser, "there are more than %u scenarios", BOOT_MAX_SCENARIOS);
        }
    }
    if (config->count == 0)
        config->scenarios[config->count++] = common;
    return finish(parser);
}

/* The UEFI shell passes the program's own name as the first word; a boot entry does not. */
static bool is_program_name(const char *word)
{
    size_t length = 0;
    for (; word[length] != '\0'; length++) {
        if (word[length] == '=')
            return false;
    }
    return length >= strlen(".efi") && is(word + length - strlen(".efi"), ".efi");
}

static bool parse_load_options(struct parser *parser, struct config_source options)
{
    parser->source_name = "load options";
    words_open(&parser->words, options);
    while (words_next(&parser->words)) {
        if (is_program_name(parser->words.word))
            continue;
        for (size_t i = 0; i < parser->config->count; i++) {
            if (!apply_word(parser, &parser->config->scenarios[i]))
                return false;
        }
    }
    return finish(parser);
}

bool config_parse(struct config *config, struct config_source file,
                  struct config_source load_options)
{
    struct parser parser = {.config = config};

    config->count = 0;
    if (!parse_file(&parser, file) || !parse_load_options(&parser, load_options))
        return false;
    for (size_t i = 0; i < config->count; i++) {
        if (config->scenarios[i].guest[0] == '\0') {
            format(config->error, CONFIG_ERROR_SIZE,
                   "scenario %lu has no guest: put guest=FILE in airlock.cfg or the load options",
                   i + 1);
            return false;
        }
    }
    return true;
}
