/* Parses the words of one line of a trace file. The hypervisor's log has two such lines too. */
#ifndef LAB_TRACE_PARSE_H
#define LAB_TRACE_PARSE_H

#include "lab/trace/event.h"
#include "lib/formats/text.h"

#define PARSE_ERROR_SIZE 192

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

/* The KEY=VALUE words that follow the event's name. */
bool parse_scenario(struct parser *parser, struct scenario *scenario);
bool parse_experiment(struct parser *parser, struct experiment *experiment);

/* KEY=START-END among those words. If it is absent, both stay as they are. */
bool parse_range(struct parser *parser, const char *key, uint64_t *start, uint64_t *end);

/* A whole line. */
bool parse_event(struct parser *parser, struct event *event);

#endif
