/* Goes through the words of the boot options. It reads Airlock's own, and reports the unknown. */
#include "lib/policy/options.h"

#include "lib/format.h"
#include "lib/policy/linux_options.h"

#define LONGEST_QUOTE 64 /* of the user's text in a message */
#define MORE_IGNORED  "Ignoring more unknown options than fit here.\n"

static bool is(struct text text, const char *name)
{
    return text_is_any_case(text, name);
}

static int quoted_length(struct text text)
{
    return (int)MIN(text_length(text), LONGEST_QUOTE);
}

static bool parse_counts(struct decision *decision, struct text value)
{
    struct text inner = value;
    struct text outer = text_split(&inner, ',');
    struct defences *defences = &decision->defences;

    decision->own_counts = true;
    if (option_byte(&defences->bhb_outer, outer) && option_byte(&defences->bhb_inner, inner) &&
        defences->bhb_outer != 0 && defences->bhb_inner != 0)
        return true;
    format(decision->error, POLICY_MESSAGE_SIZE,
           "bhb_counts=%.*s is not two numbers from 1 to 255, such as 12,7", quoted_length(value),
           value.start);
    return false;
}

/* Finds the value among `names`, or says in `error` what it could have been. */
static bool choose(size_t *index, char *error, const char *key, struct text value,
                   struct names names)
{
    *index = text_find(value, names, is);
    if (*index < names.count)
        return true;
    size_t length = format(error, POLICY_MESSAGE_SIZE, "%s=%.*s is not one of", key,
                           quoted_length(value), value.start);
    for (size_t i = 0; i < names.count; i++)
        length += format(error + length, POLICY_MESSAGE_SIZE - length, "%s %s", i == 0 ? "" : ",",
                         name_at(names, i));
    return false;
}

static bool parse_profile(struct policy_options *options, char *error, struct text value)
{
    size_t index;
    if (!choose(&index, error, "profile", value, PROFILE_NAMES))
        return false;
    options->profile = &cpu_profiles[index];
    options->architecture = options->profile->facts.architecture;
    return true;
}

static bool parse_flush(struct policy_options *options, char *error, struct text value)
{
    size_t index;
    if (!choose(&index, error, "flush", value, NAMES(defence_kinds, DEFENCE_COUNT)))
        return false;
    if (!defence_exists_on((enum defence)index, options->architecture)) {
        format(error, POLICY_MESSAGE_SIZE, "flush=%s does not exist on %s",
               defence_kinds[index].name, architecture_names[options->architecture]);
        return false;
    }
    options->has_flush = true;
    options->flush = (enum defence)index;
    return true;
}

/* Appends a line if that leaves room for MORE_IGNORED, and otherwise ends the list with that. */
static void report_ignored(char *ignored, struct text word, bool key_is_known)
{
    size_t used = strlen(ignored);
    size_t more = strlen(MORE_IGNORED);
    if (used >= more && memcmp(ignored + used - more, MORE_IGNORED, more) == 0)
        return;

    char *end = ignored + used;
    size_t room = POLICY_MESSAGE_SIZE - used;
    size_t length = format(
        end, room,
        key_is_known ? "Ignoring unknown %.*s%s option.\n" : "Ignoring unknown option %.*s%s.\n",
        quoted_length(word), word.start, text_length(word) > LONGEST_QUOTE ? "..." : "");
    if (length + more >= room)
        format(end, room, MORE_IGNORED);
}

static bool parse_word(struct policy_options *options, struct decision *decision, struct text word)
{
    struct text value = word;
    struct text key = option_key(&value);
    if (is(key, "profile"))
        return true;
    if (is(key, "flush"))
        return parse_flush(options, decision->error, value);
    if (is(key, "bhb_counts"))
        return parse_counts(decision, value);

    enum reading reading = linux_option_read(options, &decision->idle, word);
    if (reading != UNDERSTOOD)
        report_ignored(decision->ignored, word, reading == BAD_VALUE);
    return true;
}

bool policy_reads(const char *word, enum architecture architecture)
{
    struct policy_options options = {.architecture = architecture};
    struct idle_options idle = {.max_cstate = ANY_CSTATE};
    struct text value = text_of(word);
    struct text key = option_key(&value);

    return is(key, "profile") || is(key, "flush") || is(key, "bhb_counts") ||
           linux_option_read(&options, &idle, text_of(word)) != NOT_OURS;
}

bool policy_options_parse(struct policy_options *options, struct decision *decision,
                          enum architecture architecture, const char *text)
{
    struct text word;

    *options = (struct policy_options){.vectors = ATTACK_ALL, .architecture = architecture};
    decision->idle.max_cstate = ANY_CSTATE;

    /* The profile comes first, since its architecture says which other words there are. */
    for (struct text rest = text_of(text); text_length(word = text_next_word(&rest)) != 0;) {
        struct text value = word;
        if (!is(option_key(&value), "profile"))
            continue;
        decision->error_at = (size_t)(word.start - text); /* also if it does not suit this CPU */
        if (!parse_profile(options, decision->error, value))
            return false;
    }
    for (struct text rest = text_of(text); text_length(word = text_next_word(&rest)) != 0;) {
        if (!parse_word(options, decision, word)) {
            decision->error_at = (size_t)(word.start - text);
            return false;
        }
    }
    if (options->nospectre_v2)
        options->spectre_v2 = SPECTRE_V2_OFF;
    return true;
}
