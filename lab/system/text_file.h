/* A small file that people edit or paste, read line by line however it was saved. */
#ifndef LAB_SYSTEM_TEXT_FILE_H
#define LAB_SYSTEM_TEXT_FILE_H

#include "lab/system/files.h"
#include "lib/formats/words.h"

#define TEXT_LINE_SIZE 1024

struct text_file {
    const char *path;
    unsigned number; /* of the line, from 1 */

    /* In lower case, without its comment, and with one space between words and none around. */
    char line[TEXT_LINE_SIZE];

    /* The rest is the reader's own. */
    struct bytes bytes;
    struct words words;
    bool has_word; /* the first of the next line */
};

/* What a message calls it. Here and below, a `path` of "-" is standard input. */
const char *text_file_name(const char *path);

/* Whatever goes wrong ends the program with line and cause. */
void text_file_open(struct text_file *file, const char *path);

/* Passes over empty lines. At the end it closes the file, and returns false. */
bool text_file_next(struct text_file *file);

/* A whole file in UTF-8, with no byte order mark, for another parser. The caller frees it. */
struct bytes text_file_read(const char *path);

/* A file may hold anything, so this puts ? for all that should not reach a terminal. In place. */
char *printable(char *text);

noreturn void text_file_fail(const struct text_file *file, const char *pattern, ...) PRINTF_LIKE(2);

#endif
