/* Parses the words of one line of a trace file. Only the reader uses this. */
#ifndef LAB_TRACE_PARSE_H
#define LAB_TRACE_PARSE_H

#include "lab/trace/event.h"

#define PARSE_ERROR_SIZE 192

/* Some bytes of a line. They do not end in a NUL, and may contain one. */
struct text {
    const char *start, *end;
};

struct parser {
    struct text rest;             /* of the line */
    char error[PARSE_ERROR_SIZE]; /* why a parse_ function returned false */
};

/* Takes the next word if it is this one. Does not set the error. */
bool parse_keyword(struct parser *parser, const char *keyword);

/* `what` names the thing for the error message. */
bool parse_decimal(struct parser *parser, const char *what, uint64_t *value);
bool parse_name(struct parser *parser, const char *what, char *name, size_t size);
bool parse_end_of_line(struct parser *parser);

/* A whole line. */
bool parse_event(struct parser *parser, struct event *event);

#endif
