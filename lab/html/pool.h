/*
 * What the rounds of a page have in common. A round repeats few branches many times, so it holds
 * only their numbers in these lists. page/data.js gives the types of the items.
 */
#ifndef LAB_HTML_POOL_H
#define LAB_HTML_POOL_H

#include "lab/trace/event.h"

#include <jansson.h>

struct pool_list {
    json_t *items;
    json_t *numbers; /* of the items, by a text that stands for each */
};

struct pool {
    struct pool_list places, events, histories, files;
    struct scenario scenario; /* that the addresses belong to */
};

void pool_start(struct pool *pool);

/* Moves the lists into the page's data. */
void pool_finish(struct pool *pool, json_t *data);

/* Each returns a number in its list. An address is looked up in the program that runs in `mode`. */
json_t *pool_place(struct pool *pool, enum mode mode, uint64_t address);
json_t *pool_event(struct pool *pool, enum mode mode, const struct event *event);
json_t *pool_history(struct pool *pool, const enum mode *modes, uint32_t count);

json_t *json_hex(uint64_t value);

#endif
