#include "lib/policy/linux_options.h"

#include "lib/policy/cpu.h"

#define LONGEST_KEY 32

struct text option_key(struct text *word)
{
    struct text key = text_split(word, '=');

    if (word->start == NULL)
        *word = text_of("");
    return key;
}

bool option_byte(uint8_t *result, struct text value)
{
    uint64_t number = *result;
    bool good = text_number(value, 10, UINT8_MAX, &number);

    *result = (uint8_t)number;
    return good;
}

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

static const struct spelling unmitigated_words[] = {
    {"l1tf=off", LEAK_L1TF}, {"mds=off", LEAK_MDS}, {"mmio_stale_data=off", LEAK_MMIO}, {NULL, 0}};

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
    size_t index =
        text_length(value) == 0 ? 1 : text_find(value, NAMES(off_and_on, COUNT_OF(off_and_on)), is);
    bool found = index < COUNT_OF(off_and_on);

    *on = found ? index % 2 == 1 : *on;
    return found;
}

static bool parse_idle(struct idle_options *idle, struct text value)
{
    if (!is(value, "halt"))
        return false;
    idle->halt = true;
    return true;
}

/* [off|auto|auto,nosmt][,no_VECTOR]..., whose known items count even beside an unknown one. */
static bool parse_mitigations(struct policy_options *options, struct text value)
{
    struct text overall = text_split(&value, ',');
    bool only_vectors = text_length(overall) == 0 && text_length(value) != 0;
    if (!is(overall, "off") && !is(overall, "auto") && !only_vectors)
        return false;

    bool all_known = true;
    options->mitigations_off = is(overall, "off");
    options->vectors = options->mitigations_off ? 0 : ATTACK_ALL;
    options->auto_nosmt = false;
    for (bool first = true; text_length(value) != 0; first = false) {
        struct text item = text_split(&value, ',');
        unsigned vector = 0;

        if (first && is(overall, "auto") && is(item, "nosmt"))
            options->auto_nosmt = true;
        else
            all_known &= parse_spelling(&vector, item, vector_names);
        options->vectors &= ~vector;
    }
    return all_known;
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
    struct text key = option_key(&value);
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
        return reading_of(option_byte(&idle->max_cstate, value));
    if (is_key(key, "idle") && !is(value, "poll") && !is(value, "nomwait"))
        return reading_of(parse_idle(idle, value));
    if (parse_spelling(&leak, word, unmitigated_words)) {
        options->unmitigated |= leak;
        return UNDERSTOOD;
    }
    if (!parse_spelling(&leak, word, nosmt_words))
        return NOT_OURS;
    options->nosmt_for |= leak;
    options->unmitigated &= ~leak;
    return UNDERSTOOD;
}

enum reading linux_option_read(struct policy_options *options, struct idle_options *idle,
                               struct text word)
{
    struct text value = word;
    struct text key = option_key(&value);

    if (is_key(key, "mitigations"))
        return reading_of(parse_mitigations(options, value));
    if (is_key(key, "nospectre_v2")) {
        options->nospectre_v2 = true;
        return UNDERSTOOD;
    }
    return options->architecture == ARCHITECTURE_ARM64 ? read_arm64_word(options, word)
                                                       : read_x86_word(options, idle, word);
}
