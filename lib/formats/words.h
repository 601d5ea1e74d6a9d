/* Splits configuration text into words, however an editor has saved it. Pure code. */
#ifndef LIB_FORMATS_WORDS_H
#define LIB_FORMATS_WORDS_H

#include "lib/formats/config.h"
#include "lib/formats/text.h"

#define WORD_SIZE (VMM_CMDLINE_SIZE + 64)

enum encoding {
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
};

struct words {
    struct config_source source;
    enum encoding encoding;
    bool (*takes_any_text)(struct text key); /* if so, a ; in its value is no comment; or NULL */
    size_t position;
    unsigned line;
    bool ends_in_sign;    /* the word ends in an = with no quotation mark after it */
    const char *error;    /* set when words_next fails */
    char word[WORD_SIZE]; /* in UTF-8, without its quotes */
};

void words_open(struct words *words, struct config_source source);

/* For text that another program parses: the rest of it, in UTF-8. Returns the size. */
#define WORDS_GROWTH 2 /* `to` needs so many times the source's size */
size_t words_copy_rest(struct words *words, char *to);

/* Returns false at the end of the text, or on an error. */
bool words_next(struct words *words);

#endif
