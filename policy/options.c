/* Turns the text of the boot options into a struct policy_options. */
#include "policy/options.h"

#include "lib/format.h"
#include "lib/string.h"

#define LONGEST_QUOTE 64 /* of the user's text in a message */
#define MORE_IGNORED  "Ignoring more unknown options than fit here.\n"

const char *const defence_names[DEFENCE_COUNT] = {
    [DEFENCE_NONE] = "none",     [DEFENCE_BHB_SHORT] = "bhb-short", [DEFENCE_BHB_LONG] = "bhb-long",
    [DEFENCE_IBPB] = "ibpb",     [DEFENCE_LOOP] = "loop",           [DEFENCE_FIRMWARE] = "firmware",
    [DEFENCE_CLRBHB] = "clrbhb",
};

const char *const architecture_names[ARCHITECTURE_COUNT] = {
    [ARCHITECTURE_X86] = "x86",
    [ARCHITECTURE_ARM64] = "arm64",
};

/* A piece of the options' text. It does not end in a NUL. */
struct span {
    const char *start;
    size_t length;
};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is(struct span span, const char *name)
{
    for (size_t i = 0; i < span.length; i++) {
        if (lower_case(span.start[i]) != name[i])
            return false;
    }
    return name[span.length] == '\0';
}

/* Returns what precedes the first separator, and leaves what follows it in `rest`. */
static struct span split(struct span *rest, char separator)
{
    struct span head = {rest->start, 0};
    while (head.length < rest->length && head.start[head.length] != separator)
        head.length++;
    size_t used = MIN(head.length + 1, rest->length);
    *rest = (struct span){rest->start + used, rest->length - used};
    return head;
}

static int quoted_length(struct span span)
{
    return (int)MIN(span.length, LONGEST_QUOTE);
}

static bool parse_vmscape(enum vmscape_option *option, struct span value)
{
    static const char *const names[] = {
        [VMSCAPE_AUTO] = "auto", [VMSCAPE_OFF] = "off",     [VMSCAPE_IBPB] = "ibpb",
        [VMSCAPE_ON] = "on",     [VMSCAPE_FORCE] = "force",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (is(value, names[i])) {
            *option = (enum vmscape_option)i;
            return true;
        }
    }
    return false;
}

static bool parse_return(enum return_option *option, struct span value, const char *ibpb_name)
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
static bool parse_mitigations(struct policy_options *options, struct span value)
{
    struct span overall = split(&value, ',');
    bool only_vectors = overall.length == 0 && value.length != 0;
    if (!is(overall, "off") && !is(overall, "auto") && !only_vectors)
        return false;

    uint32_t off = is(overall, "off") ? ATTACK_ALL : 0;
    for (bool first = true; value.length != 0; first = false) {
        struct span item = split(&value, ',');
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
static bool choose(size_t *index, char *error, const char *key, struct span value,
                   const char *const *names, size_t count)
{
    for (*index = 0; *index < count; ++*index) {
        if (is(value, names[*index]))
            return true;
    }
    size_t length = format(error, POLICY_MESSAGE_SIZE, "%s=%.*s is not one of", key,
                           quoted_length(value), value.start);
    for (size_t i = 0; i < count; i++)
        length += format(error + length, POLICY_MESSAGE_SIZE - length, "%s %s", i == 0 ? "" : ",",
                         names[i]);
    return false;
}

static bool parse_profile(struct policy_options *options, char *error, struct span value)
{
    const char *names[CPU_PROFILE_COUNT];
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++)
        names[i] = cpu_profiles[i].name;

    size_t index;
    if (!choose(&index, error, "profile", value, names, CPU_PROFILE_COUNT))
        return false;
    options->profile = &cpu_profiles[index];
    options->architecture = options->profile->facts.architecture;
    return true;
}

static bool parse_flush(struct policy_options *options, char *error, struct span value)
{
    size_t index;
    if (!choose(&index, error, "flush", value, defence_names, DEFENCE_COUNT))
        return false;
    if (!defence_exists_on((enum defence)index, options->architecture)) {
        format(error, POLICY_MESSAGE_SIZE, "flush=%s does not exist on %s", defence_names[index],
               architecture_names[options->architecture]);
        return false;
    }
    options->has_flush = true;
    options->flush = (enum defence)index;
    return true;
}

/* Appends a line if that leaves room for MORE_IGNORED, and otherwise ends the list with that. */
static void report_ignored(char *ignored, struct span word, bool key_is_known)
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
        quoted_length(word), word.start, word.length > LONGEST_QUOTE ? "..." : "");
    if (length + more >= room)
        format(end, room, MORE_IGNORED);
}

static bool parse_arm64_switch(struct policy_options *options, struct span word)
{
    options->nospectre_bhb |= is(word, "nospectre_bhb");
    options->spectre_bse |= is(word, "spectre_bse");
    return is(word, "nospectre_bhb") || is(word, "spectre_bse");
}

static bool parse_word(struct policy_options *options, struct decision *decision, struct span word)
{
    struct span value = word;
    struct span key = split(&value, '=');
    if (is(key, "profile"))
        return true;
    if (is(key, "flush"))
        return parse_flush(options, decision->error, value);

    bool key_is_known = true;
    bool understood = false;
    if (is(key, "mitigations"))
        understood = parse_mitigations(options, value);
    else if (options->architecture == ARCHITECTURE_ARM64)
        understood = key_is_known = parse_arm64_switch(options, word);
    else if (is(key, "vmscape"))
        understood = parse_vmscape(&options->vmscape, value);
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

/* Empty at the end of the text. */
static struct span next_word(const char **text)
{
    while (is_space(**text))
        ++*text;

    struct span word = {*text, 0};
    for (; **text != '\0' && !is_space(**text); ++*text)
        word.length++;
    return word;
}

bool policy_options_parse(struct policy_options *options, struct decision *decision,
                          enum architecture architecture, const char *text)
{
    struct span word;

    *options = (struct policy_options){.vectors = ATTACK_ALL, .architecture = architecture};

    /* The profile comes first, since its architecture says which other words there are. */
    for (const char *rest = text; (word = next_word(&rest)).length != 0;) {
        if (is(split(&word, '='), "profile") && !parse_profile(options, decision->error, word))
            return false;
    }
    while ((word = next_word(&text)).length != 0) {
        if (!parse_word(options, decision, word))
            return false;
    }
    return true;
}
