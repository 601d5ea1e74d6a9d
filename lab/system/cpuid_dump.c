#include "lab/system/cpuid_dump.h"

#include "lab/system/fail.h"
#include "lab/system/text_file.h"
#include "lib/x86.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS      "0123456789abcdef"
#define REGISTER_DIGITS 8

struct leaf {
    uint32_t number, subleaf;
    struct cpuid answer;
};

static struct text_file dump;
static struct leaf *leaves;
static size_t leaf_count;

static const struct leaf *find(uint32_t number, uint32_t subleaf)
{
    for (size_t i = 0; i < leaf_count; i++) {
        if (leaves[i].number == number && leaves[i].subleaf == subleaf)
            return &leaves[i];
    }
    return NULL;
}

/* Zeros in place of a lost line would describe another CPU. */
static struct cpuid answer_from_dump(uint32_t number, uint32_t subleaf)
{
    const struct leaf *leaf = find(number, subleaf);

    if (leaf == NULL)
        fail(STATUS_BAD_CALL,
             "%s lacks leaf 0x%08x 0x%02x, so it is incomplete; save all that `cpuid -r` prints",
             dump.path, number, subleaf);
    return leaf->answer;
}

static bool take(const char **rest, const char *word)
{
    *rest += strspn(*rest, " ");
    if (strncmp(*rest, word, strlen(word)) != 0)
        return false;
    *rest += strlen(word);
    return true;
}

/* A register has all its digits, so that a line that is cut short is not read as another value. */
static bool take_number(const char **rest, size_t least_digits, uint32_t *value)
{
    if (!take(rest, "0x"))
        return false;
    size_t digits = strspn(*rest, HEX_DIGITS);
    *value = (uint32_t)strtoul(*rest, NULL, 16);
    *rest += digits;
    return digits >= least_digits && digits <= REGISTER_DIGITS;
}

static uint32_t take_register(const char **rest, const char *name)
{
    uint32_t value = 0;

    if (!take(rest, name) || !take(rest, "=") || !take_number(rest, REGISTER_DIGITS, &value))
        text_file_fail(&dump, "expected %s=0x and %u hex digits", name, REGISTER_DIGITS);
    return value;
}

/* "0x00000007 0x00: eax=0x00000002 ebx=..." Old versions leave the subleaf out. */
static struct leaf read_leaf(const char *rest)
{
    struct leaf leaf = {.subleaf = 0};

    if (!take_number(&rest, 1, &leaf.number) ||
        !(take(&rest, ":") || (take_number(&rest, 1, &leaf.subleaf) && take(&rest, ":"))))
        text_file_fail(&dump, "\"%.40s\" is not a line of `cpuid -r`%s", dump.line,
                       strstr(dump.line, "vendor_id") != NULL ? "; was the -r left out?" : "");
    leaf.answer.eax = take_register(&rest, "eax");
    leaf.answer.ebx = take_register(&rest, "ebx");
    leaf.answer.ecx = take_register(&rest, "ecx");
    leaf.answer.edx = take_register(&rest, "edx");
    if (*rest != '\0')
        text_file_fail(&dump, "unexpected \"%.40s\" after edx", rest + (*rest == ' '));
    return leaf;
}

/* "CPU:" or "CPU 3:" */
static bool is_heading(const char *rest)
{
    return take(&rest, "cpu") && strcmp(rest + strspn(rest, " 0123456789"), ":") == 0;
}

cpuid_source *cpuid_dump_load(const char *path)
{
    bool first_cpu = true;

    leaf_count = 0;
    text_file_open(&dump, path);
    while (text_file_next(&dump)) {
        /* A dump that is copied from a terminal starts with the command. */
        if (is_heading(dump.line) || (leaf_count == 0 && strstr(dump.line, "cpuid -") != NULL))
            continue;
        struct leaf leaf = read_leaf(dump.line);
        first_cpu = first_cpu && !(leaf.number == 0 && find(0, 0) != NULL);
        if (!first_cpu)
            continue;
        leaves = must_grow(leaves, (leaf_count + 1) * sizeof(*leaves));
        leaves[leaf_count++] = leaf;
    }
    if (leaf_count == 0)
        fail(STATUS_BAD_CALL, "%s holds no CPUID leaves; make it with `cpuid -r > FILE`",
             dump.path);
    return answer_from_dump;
}
