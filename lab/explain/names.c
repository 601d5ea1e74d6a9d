/* Finds the CPU that --cpu names. */
#include "lab/explain/models.h"
#include "lab/explain/subject.h"
#include "lab/report/json.h"
#include "lab/system/fail.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define KEY_SIZE           48
#define MOST_SUGGESTIONS   5
#define SHORTEST_PART      3 /* of a name, for which the whole is suggested */
#define LETTERS_FOR_A_SLIP 3
#define LAST_FAMILY        0xff
#define LAST_MODEL         0xff
#define LAST_STEPPING      0xf
#define FIRST_MIDR         0x01000000 /* below it, there is no implementer */
#define NAME_COLUMN        "%-14s"

#define TYPICAL                                                                                    \
    "The facts are typical of this model on bare metal, with current microcode and SMT on."

/* A name with only what tells it from others: "Intel Raptor-Lake" becomes "raptorlake". */
struct key {
    char text[KEY_SIZE];
};

static struct key key_of(struct text name)
{
    static const char *const makers[] = {"intel",    "amd",      "arm",       "epyc",   "xeon",
                                         "broadcom", "qualcomm", "hisilicon", "cortex", "neoverse"};
    struct key all = {""}, key = {""};
    size_t length = 0;

    for (const char *at = name.start; at != name.end && length + 1 < KEY_SIZE; at++) {
        if (isalnum((unsigned char)*at) || *at == '+')
            all.text[length++] = (char)tolower((unsigned char)*at);
    }
    struct text rest = text_of(all.text);
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        text_take(&rest, makers[i]);
    memcpy(key.text, rest.start, text_length(rest));
    return key;
}

/* The x86 models are numbered first, and then the arm64 cores. */
static size_t row_count(void)
{
    return cpu_model_count + arm64_core_count;
}

static struct text names_of(size_t row)
{
    return text_of(row < cpu_model_count ? cpu_models[row].names
                                         : arm64_cores[row - cpu_model_count].name);
}

static struct subject subject_of_model(uint32_t family, uint32_t model, uint32_t stepping)
{
    struct cpu_facts identity = model_identity(family, model, stepping);
    const struct cpu_model *row = model_of(&identity);
    struct subject subject = {.assumed = TYPICAL, .facts = model_typical(&identity)};
    struct text names = text_of(row != NULL ? row->names : "an unknown model");
    struct text first = text_split(&names, ',');
    char *name = must_format("%.*s, family 0x%x model 0x%x", (int)text_length(first), first.start,
                             family, model);

    subject_set_name(&subject, "", name);
    free(name);
    if (row == NULL)
        snprintf(subject.assumed, sizeof(subject.assumed),
                 "Airlock does not know this model, and guesses its features by its age. A dump "
                 "of it, for --cpuid, would tell.");
    return subject;
}

static struct subject subject_of_row(size_t row)
{
    if (row >= cpu_model_count)
        return subject_of_core(arm64_cores[row - cpu_model_count].midr);
    return subject_of_model(cpu_models[row].family, cpu_models[row].model,
                            cpu_models[row].stepping);
}

/* Decimal, as /proc/cpuinfo has it, unless it shows itself to be hex: 0xcf, cf or CFh. */
static bool read_number(struct text text, uint64_t most, uint64_t *number)
{
    struct text digits = text_next_word(&text);
    bool is_hex = text_take(&digits, "0x") || text_take(&digits, "0X");

    if (text_length(digits) > 0 && tolower((unsigned char)digits.end[-1]) == 'h') {
        digits.end--;
        is_hex = true;
    }
    bool is_decimal = !is_hex && text_number(digits, 10, UINT64_MAX, number);
    return text_length(text_next_word(&text)) == 0 &&
           text_number(digits, is_decimal ? 10 : 16, most, number);
}

/* "6:97" is no CPU, but 6:0x97 is: whoever typed it has probably read it in hex. */
static void refuse_bare_hex(const char *name)
{
    char *end = NULL;
    uint64_t family = strtoul(name, &end, 16);
    uint64_t model = *end == ':' ? strtoul(end + 1, NULL, 16) : UINT64_MAX;

    if (family > LAST_FAMILY || model > LAST_MODEL)
        return;
    struct cpu_facts identity = model_identity((uint32_t)family, (uint32_t)model, 0);
    if (model_of(&identity) != NULL)
        fail(STATUS_BAD_CALL,
             "--cpu %s is no model that Airlock knows, since plain numbers are decimal. Did you "
             "mean "
             "0x%lx:0x%lx? If not, write both numbers with 0x",
             name, family, model);
}

static struct subject subject_numbered(const char *name)
{
    struct text rest = text_of(name);
    uint64_t family = 0, model = 0, stepping = 0;

    if (!read_number(text_split(&rest, ':'), LAST_FAMILY, &family) ||
        !read_number(text_split(&rest, ':'), family < INTEL_FAMILY ? 0xf : LAST_MODEL, &model) ||
        (rest.start != NULL && !read_number(rest, LAST_STEPPING, &stepping)))
        fail(STATUS_BAD_CALL,
             "--cpu %s is not FAMILY:MODEL or FAMILY:MODEL:STEPPING, such as 6:0xcf or 25:17:1; "
             "family and model go up to 255, and the stepping to 15",
             name);

    struct subject subject =
        subject_of_model((uint32_t)family, (uint32_t)model, (uint32_t)stepping);
    const struct cpu_model *row = model_of(&subject.facts);
    if (row == NULL)
        refuse_bare_hex(name);
    if (rest.start == NULL && row != NULL && model_varies_by_stepping(row))
        subject.gaps |= BIT(GAP_ARCH_CAPABILITIES);
    return subject;
}

/* The letters that must be added, dropped or changed to make one into the other. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t costs[KEY_SIZE];
    size_t length = strlen(to);

    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (; *from != '\0'; from++) {
        size_t diagonal = costs[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (*from != to[j - 1]);
            diagonal = costs[j];
            costs[j] = MIN(changed, MIN(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[length];
}

/* A part of a name is as near as one slip of the finger. */
static size_t distance(struct key typed, struct key known)
{
    size_t edits = edit_distance(typed.text, known.text);
    bool is_part = (strlen(typed.text) >= SHORTEST_PART && strstr(known.text, typed.text)) ||
                   (strlen(known.text) > SHORTEST_PART && strstr(typed.text, known.text));

    return is_part ? MIN(edits, 1) : edits;
}

/* The row's name that is nearest to what was typed. */
static size_t nearest_name(struct text *name, size_t row, struct key typed)
{
    size_t least = SIZE_MAX;

    for (struct text rest = names_of(row); rest.start != NULL;) {
        struct text each = text_split(&rest, ',');
        size_t edits = distance(typed, key_of(each));

        *name = edits < least ? each : *name;
        least = MIN(least, edits);
    }
    return least;
}

static noreturn void refuse(const char *name, struct key typed, size_t least)
{
    const char *list = "";
    size_t count = 0;
    bool any_is_near = least <= strlen(typed.text) / LETTERS_FOR_A_SLIP;

    for (size_t row = 0; any_is_near && row < row_count() && count < MOST_SUGGESTIONS; row++) {
        struct text near = NO_TEXT;
        if (nearest_name(&near, row, typed) == least)
            list = must_format("%s%s%.*s", list, count++ == 0 ? " Did you mean " : " or ",
                               (int)text_length(near), near.start);
    }
    fail(STATUS_BAD_CALL,
         "there is no CPU \"%s\".%s%s --cpu takes a code name, or FAMILY:MODEL; `--cpu list` shows "
         "the names",
         name, list, count > 0 ? "?" : "");
}

struct subject subject_named(const char *name)
{
    struct key typed = key_of(text_of(name));
    size_t least = SIZE_MAX;
    uint64_t midr = 0;

    if (strchr(name, ':') != NULL)
        return subject_numbered(name);
    if (read_number(text_of(name), UINT32_MAX, &midr) && midr >= FIRST_MIDR)
        return subject_of_core((uint32_t)midr);
    for (size_t row = 0; row < row_count(); row++) {
        struct text near = NO_TEXT;
        size_t edits = nearest_name(&near, row, typed);

        if (edits == 0)
            return subject_of_row(row);
        least = MIN(least, edits);
    }
    if (profile_named(text_of(name)) != NULL)
        return subject_of_profile(profile_named(text_of(name)));
    refuse(name, typed, least);
}

void subject_list_names(bool as_json)
{
    json_t *report = json_report();
    json_t *cpus = json_array();

    json_put(report, "cpus", cpus);
    for (size_t row = 0; row < row_count(); row++) {
        const struct cpu_model *model = row < cpu_model_count ? &cpu_models[row] : NULL;
        char *number =
            model != NULL
                ? must_format("0x%02x:0x%02x:%u", model->family, model->model, model->stepping)
                : must_format("0x%08x", arm64_cores[row - cpu_model_count].midr);

        json_t *names = json_array();
        json_array_append_new(cpus, json_pack("{ss so}", "number", number, "names", names));
        if (!as_json)
            printf(NAME_COLUMN, number);
        for (struct text rest = names_of(row); rest.start != NULL;) {
            struct text each = text_split(&rest, ',');
            json_array_append_new(names, json_stringn(each.start, text_length(each)));
            if (!as_json)
                printf("%.*s%s", (int)text_length(each), each.start,
                       rest.start != NULL ? ", " : "\n");
        }
        free(number);
    }
    if (as_json)
        json_print(report);
    else
        json_decref(report);
}
