#include "lab/explain/cmdline.h"

#include "lab/system/fail.h"
#include "lib/formats/words.h"

#include <ctype.h>
#include <stdlib.h>

static void add(char **list, const char *word, bool quoted)
{
    char *longer =
        must_format("%s%s%s%s", *list, (*list)[0] != '\0' ? " " : "", word, quoted ? "\"\"" : "");

    free(*list);
    *list = longer;
}

/* Linux has a profile= too, for its profiler: [schedule,|sleep,|kvm,]NUMBER. */
static bool is_for_profiler(struct text word)
{
    return text_take(&word, "profile=") && text_length(word) > 0 &&
           (isdigit((unsigned char)*word.start) || text_take(&word, "schedule") ||
            text_take(&word, "sleep") || text_take(&word, "kvm"));
}

/* A semicolon is no comment in such a word as dyndbg=a;b. */
static bool takes_any_text(struct text key)
{
    char *word = must_format("%.*s", (int)text_length(key), key.start);
    bool ours = policy_reads(word, ARCHITECTURE_X86) || policy_reads(word, ARCHITECTURE_ARM64);

    free(word);
    return !ours;
}

struct cmdline cmdline_sort(const char *text, enum architecture architecture)
{
    struct cmdline sorted = {must_format("%s", ""), must_format("%s", "")};
    bool for_init = false; /* all after "--" is */
    bool value_is_due = false;
    struct words words;

    words_open(&words, (struct config_source){(const uint8_t *)text, strlen(text)});
    words.takes_any_text = takes_any_text;
    for (bool after_ours = false; words_next(&words);) {
        const char *word = words.word;
        const char *sign = strchr(word, '=');

        /* The pieces of "flush = ibpb" stay together, so that the mistake is named. */
        bool is_piece = word[0] == '=' ? after_ours : value_is_due && sign == NULL;
        for_init = for_init || strcmp(word, "--") == 0;
        after_ours =
            !for_init &&
            (is_piece || (policy_reads(word, architecture) && !is_for_profiler(text_of(word))));
        value_is_due = after_ours && words.ends_in_sign;

        /* An empty value keeps its quotation marks, or the next word would look like a piece. */
        bool is_empty = after_ours && !words.ends_in_sign && sign != NULL && sign[1] == '\0';
        add(after_ours ? &sorted.options : &sorted.passed_over, word, is_empty);
    }
    if (words.error != NULL)
        fail(STATUS_BAD_CALL, "--append: %s", words.error);
    return sorted;
}
