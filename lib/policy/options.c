/* Turns the text of the boot options into a struct policy_options. */
#include "lib/policy/options.h"

#include "lib/format.h"
#include "lib/formats/text.h"
#include "lib/policy/cpu.h"

#define LONGEST_QUOTE 64 /* of the user's text in a message */
#define MORE_IGNORED  "Ignoring more unknown options than fit here.\n"

#define LONGEST_KEY 32

/* What a word is to the policy. */
enum reading {
    NOT_OURS,
    BAD_VALUE,
    UNDERSTOOD,
};

static bool is(struct text text, const char *name)
{
    return text_is_any_case(text, name);
}

/* In a key, Linux takes a hyphen for an underscore. */
static bool is_key(struct text key, const char *name)
{
    char plain[LONGEST_KEY];
    size_t length = MIN(text_length(key), sizeof(plain));

    for (size_t i = 0; i < length; i++)
        plain[i] = (char)(key.start[i] == '-' ? '_' : key.start[i]);
    return is((struct text){plain, plain + length}, name);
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

/* A value's spelling, and the constant that it stands for. The last row's name is NULL. */
struct spelling {
    const char *name;
    unsigned meaning;
};

/* Leaves `meaning` as it is if the value is unknown. The enums here are all unsigned. */
static bool parse_spelling(unsigned *meaning, struct text value, const struct spelling *spellings)
{
    while (spellings->name != NULL && !is(value, spellings->name))
        spellings++;
    if (spellings->name != NULL)
        *meaning = spellings->meaning;
    return spellings->name != NULL;
}

static const struct spelling vmscape_values[] = {
    {"auto", VMSCAPE_AUTO}, {"off", VMSCAPE_OFF},     {"ibpb", VMSCAPE_IBPB},
    {"on", VMSCAPE_ON},     {"force", VMSCAPE_FORCE}, {NULL, 0},
};

static const struct spelling spectre_v2_values[] = {
    {"auto", SPECTRE_V2_AUTO},
    {"off", SPECTRE_V2_OFF},
    {"on", SPECTRE_V2_ON},
    {"retpoline", SPECTRE_V2_RETPOLINE},
    {"retpoline,generic", SPECTRE_V2_RETPOLINE},
    {"retpoline,lfence", SPECTRE_V2_LFENCE},
    {"retpoline,amd", SPECTRE_V2_LFENCE},
    {"ibrs", SPECTRE_V2_IBRS},
    {"eibrs", SPECTRE_V2_EIBRS},
    {"eibrs,lfence", SPECTRE_V2_EIBRS},
    {"eibrs,retpoline", SPECTRE_V2_EIBRS_RETPOLINE},
    {NULL, 0},
};

static const struct spelling stibp_values[] = {
    {"auto", STIBP_AUTO},
    {"off", STIBP_OFF},
    {"on", STIBP_ON},
    {"prctl", STIBP_FOR_EACH_TASK},
    {"prctl,ibpb", STIBP_FOR_EACH_TASK},
    {"seccomp", STIBP_FOR_EACH_TASK},
    {"seccomp,ibpb", STIBP_FOR_EACH_TASK},
    {NULL, 0},
};

static const struct spelling bhi_values[] = {
    {"off", BHI_OFF}, {"on", BHI_ON}, {"vmexit", BHI_ON}, {NULL, 0}};

static const struct spelling retbleed_values[] = {
    {"auto", RETBLEED_AUTO}, {"off", RETBLEED_OFF},     {"unret", RETBLEED_UNRET},
    {"ibpb", RETBLEED_IBPB}, {"stuff", RETBLEED_STUFF}, {NULL, 0},
};

static const struct spelling srso_values[] = {
    {"off", SRSO_OFF},   {"microcode", SRSO_MICROCODE},      {"safe-ret", SRSO_SAFE_RET},
    {"ibpb", SRSO_IBPB}, {"ibpb-vmexit", SRSO_IBPB_ON_EXIT}, {NULL, 0},
};

/* Whole words. Airlock has no defence against these flaws, but follows Linux in turning SMT off. */
static const struct spelling nosmt_words[] = {
    {"l1tf=flush,nosmt", LEAK_L1TF},
    {"l1tf=full", LEAK_L1TF},
    {"l1tf=full,force", LEAK_L1TF},
    {"mds=full,nosmt", LEAK_MDS},
    {"mmio_stale_data=full,nosmt", LEAK_MMIO},
    {NULL, 0},
};

static const struct spelling vector_names[] = {
    {"no_user_kernel", ATTACK_USER_KERNEL},   {"no_user_user", ATTACK_USER_USER},
    {"no_guest_host", ATTACK_GUEST_HOST},     {"no_guest_guest", ATTACK_GUEST_GUEST},
    {"no_cross_thread", ATTACK_CROSS_THREAD}, {NULL, 0},
};

/* As in Linux, the CPU still counts as affected after "vmscape=force vmscape=off". */
static bool parse_vmscape(struct policy_options *options, struct text value)
{
    bool known = parse_spelling(&options->vmscape, value, vmscape_values);

    if (options->vmscape == VMSCAPE_FORCE || options->vmscape == VMSCAPE_AUTO)
        options->vmscape_forced = options->vmscape == VMSCAPE_FORCE;
    return known;
}

/* A list, whose known items count even beside an unknown one. */
static bool parse_retbleed(struct policy_options *options, struct text list)
{
    bool all_known = true;

    do {
        struct text item = text_split(&list, ',');
        if (is(item, "force"))
            options->retbleed_forced = true;
        else if (is(item, "nosmt"))
            options->nosmt_for |= LEAK_RETBLEED;
        else
            all_known &= parse_spelling(&options->retbleed, item, retbleed_values);
    } while (list.start != NULL);
    return all_known;
}

static bool parse_nosmt(struct policy_options *options, struct text value)
{
    options->nosmt = true;
    options->nosmt_force |= is(value, "force");
    return true;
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

/* [off|auto|auto,nosmt][,no_VECTOR]... */
static bool parse_mitigations(struct policy_options *options, struct text value)
{
    struct text overall = text_split(&value, ',');
    bool only_vectors = text_length(overall) == 0 && text_length(value) != 0;
    if (!is(overall, "off") && !is(overall, "auto") && !only_vectors)
        return false;

    uint32_t off = is(overall, "off") ? ATTACK_ALL : 0;
    bool nosmt = false;
    for (bool first = true; text_length(value) != 0; first = false) {
        struct text item = text_split(&value, ',');
        unsigned vector = 0;

        if (first && is(overall, "auto") && is(item, "nosmt"))
            nosmt = true;
        else if (!parse_spelling(&vector, item, vector_names))
            return false;
        off |= vector;
    }
    options->vectors = ATTACK_ALL & ~off;
    options->mitigations_off = is(overall, "off");
    options->auto_nosmt = nosmt;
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

static enum reading reading_of(bool understood)
{
    return understood ? UNDERSTOOD : BAD_VALUE;
}

static enum reading read_arm64_word(struct policy_options *options, struct text word)
{
    options->nospectre_bhb |= is_key(word, "nospectre_bhb");
    options->spectre_bse |= is_key(word, "spectre_bse");
    return is_key(word, "nospectre_bhb") || is_key(word, "spectre_bse") ? UNDERSTOOD : NOT_OURS;
}

static enum reading read_x86_word(struct policy_options *options, struct idle_options *idle,
                                  struct text word)
{
    struct text value = word;
    struct text key = key_of(&value);
    unsigned leak = 0;

    if (is_key(key, "vmscape"))
        return reading_of(parse_vmscape(options, value));
    if (is_key(key, "spectre_v2"))
        return reading_of(parse_spelling(&options->spectre_v2, value, spectre_v2_values));
    if (is_key(key, "spectre_v2_user"))
        return reading_of(parse_spelling(&options->stibp, value, stibp_values));
    if (is_key(key, "spectre_bhi"))
        return reading_of(parse_spelling(&options->bhi, value, bhi_values));
    if (is_key(key, "retbleed"))
        return reading_of(parse_retbleed(options, value));
    if (is_key(key, "spec_rstack_overflow"))
        return reading_of(parse_spelling(&options->srso, value, srso_values));
    if (is_key(key, "nosmt"))
        return reading_of(parse_nosmt(options, value));
    if (is_key(key, "intel_idle.ibrs_off") || is_key(key, "intel_idle.no_ibrs"))
        return reading_of(parse_switch(&idle->ibrs_off, value));
    if (is_key(key, "intel_idle.max_cstate"))
        return reading_of(parse_byte(&idle->max_cstate, value));
    if (is_key(key, "idle"))
        return reading_of(parse_idle(idle, value));
    if (!parse_spelling(&leak, word, nosmt_words))
        return NOT_OURS;
    options->nosmt_for |= leak;
    return UNDERSTOOD;
}

static enum reading read_linux_word(struct policy_options *options, struct idle_options *idle,
                                    struct text word)
{
    struct text value = word;
    struct text key = key_of(&value);

    if (is_key(key, "mitigations"))
        return reading_of(parse_mitigations(options, value));
    if (is_key(key, "nospectre_v2")) {
        options->nospectre_v2 = true;
        return UNDERSTOOD;
    }
    return options->architecture == ARCHITECTURE_ARM64 ? read_arm64_word(options, word)
                                                       : read_x86_word(options, idle, word);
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

    enum reading reading = read_linux_word(options, &decision->idle, word);
    if (reading != UNDERSTOOD)
        report_ignored(decision->ignored, word, reading == BAD_VALUE);
    return true;
}

bool policy_reads(const char *word, enum architecture architecture)
{
    struct policy_options options = {.architecture = architecture};
    struct idle_options idle = {.max_cstate = ANY_CSTATE};
    struct text value = text_of(word);
    struct text key = key_of(&value);

    return is(key, "profile") || is(key, "flush") || is(key, "bhb_counts") ||
           read_linux_word(&options, &idle, text_of(word)) != NOT_OURS;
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
    if (options->nospectre_v2)
        options->spectre_v2 = SPECTRE_V2_OFF;
    return true;
}
