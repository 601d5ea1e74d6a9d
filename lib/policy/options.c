/* Turns the text of the boot options into a struct policy_options. */
#include "lib/policy/options.h"

#include "lib/format.h"
#include "lib/formats/text.h"

#define LONGEST_QUOTE 64 /* of the user's text in a message */
#define MORE_IGNORED  "Ignoring more unknown options than fit here.\n"

static bool is(struct text text, const char *name)
{
    return text_is_any_case(text, name);
}

/* Leaves the value, which is empty if the word has none. */
static struct text key_of(struct text *word)
{
    struct text key = text_split(word, '=');

    if (word->start == NULL)
        *word = text_of("");
    return key;
}

static int quoted_length(struct text text)
{
    return (int)MIN(text_length(text), LONGEST_QUOTE);
}

static bool find(size_t *index, struct text value, struct names names)
{
    *index = text_find(value, names, is);
    return *index < names.count;
}

static bool parse_vmscape(enum vmscape_option *option, struct text value)
{
    static const char *const names[] = {
        [VMSCAPE_AUTO] = "auto", [VMSCAPE_OFF] = "off",     [VMSCAPE_IBPB] = "ibpb",
        [VMSCAPE_ON] = "on",     [VMSCAPE_FORCE] = "force",
    };
    size_t index;
    bool found = find(&index, value, NAMES(names, COUNT_OF(names)));

    *option = found ? (enum vmscape_option)index : *option;
    return found;
}

static bool parse_spectre_v2(enum spectre_v2_option *option, struct text value)
{
    static const char *const names[] = {
        [SPECTRE_V2_AUTO] = "auto",
        [SPECTRE_V2_OFF] = "off",
        [SPECTRE_V2_IBRS] = "ibrs",
        [SPECTRE_V2_EIBRS] = "eibrs",
    };
    size_t index;
    bool found = find(&index, value, NAMES(names, COUNT_OF(names)));

    *option = found ? (enum spectre_v2_option)index : *option;
    return found;
}

static bool parse_stibp(enum stibp_option *option, struct text value)
{
    static const char *const names[] = {
        [STIBP_AUTO] = "auto", [STIBP_OFF] = "off", [STIBP_ON] = "on"};
    size_t index;
    bool found = find(&index, value, NAMES(names, COUNT_OF(names)));

    *option = found ? (enum stibp_option)index : *option;
    return found;
}

/* As Linux reads a module's switch: named alone, it is on. */
static bool parse_switch(bool *on, struct text value)
{
    static const char *const off_and_on[] = {"0", "1", "n", "y", "off", "on"};
    size_t index = 1;
    bool found =
        text_length(value) == 0 || find(&index, value, NAMES(off_and_on, COUNT_OF(off_and_on)));

    *on = found ? index % 2 == 1 : *on;
    return found;
}

static bool parse_byte(uint8_t *result, struct text value)
{
    uint64_t number = *result;
    bool good = text_number(value, 10, UINT8_MAX, &number);

    *result = (uint8_t)number;
    return good;
}

static bool parse_counts(struct decision *decision, struct text value)
{
    struct text inner = value;
    struct text outer = text_split(&inner, ',');
    struct defences *defences = &decision->defences;

    decision->own_counts = true;
    if (parse_byte(&defences->bhb_outer, outer) && parse_byte(&defences->bhb_inner, inner) &&
        defences->bhb_outer != 0 && defences->bhb_inner != 0)
        return true;
    format(decision->error, POLICY_MESSAGE_SIZE,
           "bhb_counts=%.*s is not two numbers from 1 to 255, such as 12,7", quoted_length(value),
           value.start);
    return false;
}

static bool parse_idle(struct idle_options *idle, struct text value)
{
    if (!is(value, "halt"))
        return false;
    idle->halt = true;
    return true;
}

static bool parse_return(enum return_option *option, struct text value, const char *ibpb_name)
{
    if (is(value, "off"))
        *option = RETURN_OFF;
    else if (is(value, ibpb_name))
        *option = RETURN_IBPB;
    else
        return false;
    return true;
}

/*
 * [off|auto|auto,nosmt][,no_VECTOR]... In Linux, nosmt and no_cross_thread decide whether sibling
 * threads are turned off. They do not change the choice of flush, so here they have no effect.
 */
static bool parse_mitigations(struct policy_options *options, struct text value)
{
    struct text overall = text_split(&value, ',');
    bool only_vectors = text_length(overall) == 0 && text_length(value) != 0;
    if (!is(overall, "off") && !is(overall, "auto") && !only_vectors)
        return false;

    uint32_t off = is(overall, "off") ? ATTACK_ALL : 0;
    for (bool first = true; text_length(value) != 0; first = false) {
        struct text item = text_split(&value, ',');
        bool is_nosmt = first && is(overall, "auto") && is(item, "nosmt");
        if (is(item, "no_user_kernel"))
            off |= ATTACK_USER_KERNEL;
        else if (is(item, "no_user_user"))
            off |= ATTACK_USER_USER;
        else if (is(item, "no_guest_host"))
            off |= ATTACK_GUEST_HOST;
        else if (is(item, "no_guest_guest"))
            off |= ATTACK_GUEST_GUEST;
        else if (!is(item, "no_cross_thread") && !is_nosmt)
            return false;
    }
    options->vectors = ATTACK_ALL & ~off;
    options->mitigations_off = is(overall, "off");
    return true;
}

/* Finds the value among `names`, or says in `error` what it could have been. */
static bool choose(size_t *index, char *error, const char *key, struct text value,
                   struct names names)
{
    if (find(index, value, names))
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

static bool parse_arm64_switch(struct policy_options *options, struct text word)
{
    options->nospectre_bhb |= is(word, "nospectre_bhb");
    options->spectre_bse |= is(word, "spectre_bse");
    return is(word, "nospectre_bhb") || is(word, "spectre_bse");
}

static bool parse_word(struct policy_options *options, struct decision *decision, struct text word)
{
    struct text value = word;
    struct text key = key_of(&value);
    if (is(key, "profile"))
        return true;
    if (is(key, "flush"))
        return parse_flush(options, decision->error, value);
    if (is(key, "bhb_counts"))
        return parse_counts(decision, value);

    bool key_is_known = true;
    bool understood = false;
    if (is(key, "mitigations"))
        understood = parse_mitigations(options, value);
    else if (options->architecture == ARCHITECTURE_ARM64)
        understood = key_is_known = parse_arm64_switch(options, word);
    else if (is(key, "vmscape"))
        understood = parse_vmscape(&options->vmscape, value);
    else if (is(key, "spectre_v2"))
        understood = parse_spectre_v2(&options->spectre_v2, value);
    else if (is(key, "spectre_v2_user"))
        understood = parse_stibp(&options->stibp, value);
    else if (is(key, "intel_idle.ibrs_off") || is(key, "intel_idle.no_ibrs"))
        understood = parse_switch(&decision->idle.ibrs_off, value);
    else if (is(key, "intel_idle.max_cstate"))
        understood = parse_byte(&decision->idle.max_cstate, value);
    else if (is(key, "idle"))
        understood = parse_idle(&decision->idle, value);
    else if (is(key, "retbleed"))
        understood = parse_return(&options->retbleed, value, "ibpb");
    else if (is(key, "spec_rstack_overflow"))
        understood = parse_return(&options->srso, value, "ibpb-vmexit");
    else
        key_is_known = false;

    if (!understood)
        report_ignored(decision->ignored, word, key_is_known);
    return true;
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
        if (!is(key_of(&value), "profile"))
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
    return true;
}
