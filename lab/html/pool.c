#include "lab/html/pool.h"

#include "lab/html/lines.h"
#include "lab/report/json.h"
#include "lab/system/fail.h"
#include "lab/trace/file.h"

#include <stdlib.h>
#include <string.h>

#define KEY_SIZE (TRACE_LINE_LIMIT + 64)

json_t *json_hex(uint64_t value)
{
    return json_sprintf("%lx", value); /* a JavaScript number has only 53 bits */
}

static struct pool_list new_list(void)
{
    return (struct pool_list){json_array(), json_object()};
}

void pool_start(struct pool *pool)
{
    *pool = (struct pool){
        .places = new_list(), .events = new_list(), .histories = new_list(), .files = new_list()};
}

static void hand_over(struct pool_list *list, json_t *data, const char *name)
{
    json_put(data, name, list->items);
    json_decref(list->numbers);
}

void pool_finish(struct pool *pool, json_t *data)
{
    hand_over(&pool->places, data, "places");
    hand_over(&pool->events, data, "events");
    hand_over(&pool->histories, data, "histories");
    hand_over(&pool->files, data, "files");
}

static json_t *number_of(const struct pool_list *list, const char *key)
{
    return json_incref(json_object_get(list->numbers, key));
}

/* Takes over `item`. */
static json_t *add(struct pool_list *list, const char *key, json_t *item)
{
    json_put(list->numbers, key, json_count(json_array_size(list->items)));
    if (json_array_append_new(list->items, item) != 0)
        fail(STATUS_BAD_CALL, "out of memory");
    return number_of(list, key);
}

static uint64_t code_in(const struct pool *pool, enum mode mode)
{
    const uint64_t *code = pool->scenario.code;

    if (mode_is_guest(mode))
        return code[PROGRAM_GUEST];
    if (mode == MODE_HOST_USER)
        return code[PROGRAM_VMM];
    return mode == MODE_HOST_KERNEL ? code[PROGRAM_HYPERVISOR] : 0;
}

static json_t *pool_file(struct pool *pool, uint64_t code, const char *name)
{
    char key[KEY_SIZE];

    snprintf(key, sizeof(key), "%lx %s", code, name);
    json_t *number = number_of(&pool->files, key);
    if (number != NULL)
        return number;
    return add(&pool->files, key,
               json_pack("{s:s, s:O?}", "name", name, "lines",
                         line_table_text(line_table_of(code), name)));
}

json_t *pool_place(struct pool *pool, enum mode mode, uint64_t address)
{
    uint64_t code = code_in(pool, mode);
    char key[KEY_SIZE];

    snprintf(key, sizeof(key), "%lx %lx", code, address);
    json_t *number = number_of(&pool->places, key);
    if (number != NULL)
        return number;

    const struct line_table *table = line_table_of(code);
    const struct source_line *source = line_table_find(table, address);
    json_t *place = json_pack("{s:o}", "address", json_hex(address));
    if (source != NULL) {
        json_put(place, "function", json_string(source->function));
        json_put(place, "file", pool_file(pool, code, source->file));
        json_put(place, "line", json_count(source->line));
    } else if (table == NULL) {
        json_put(place, "foreign", json_true());
    }
    return add(&pool->places, key, place);
}

/* The event as a trace file has it, without the two counts in front. */
static void describe(const struct event *event, char text[TRACE_LINE_LIMIT])
{
    static const char counts[] = "0 0 ";
    char line[sizeof(counts) - 1 + TRACE_LINE_LIMIT] = "";
    struct event bare = *event;
    struct trace_writer writer = {.file = fmemopen(line, sizeof(line), "w")};

    if (writer.file == NULL)
        fail(STATUS_BAD_CALL, "out of memory");
    bare.instructions = bare.cpu = 0;
    trace_write_event(&writer, &bare);
    fclose(writer.file);
    line[strcspn(line, "\n")] = '\0';
    snprintf(text, TRACE_LINE_LIMIT, "%s", line + strlen(counts));
}

json_t *pool_event(struct pool *pool, enum mode mode, const struct event *event)
{
    const struct branch *branch = event->kind == EVENT_BRANCH ? &event->branch : NULL;
    bool in_clear = branch != NULL && mode == MODE_HOST_KERNEL &&
                    is_in_clear(&pool->scenario, branch->from) &&
                    is_in_clear(&pool->scenario, branch->to);
    char text[TRACE_LINE_LIMIT];
    char key[KEY_SIZE];

    describe(event, text);
    snprintf(key, sizeof(key), "%lx %d %d %s", code_in(pool, mode), mode, in_clear, text);
    json_t *number = number_of(&pool->events, key);
    if (number != NULL)
        return number;

    json_t *item = json_pack("{s:s, s:s}", "text", text, "mode", mode_names[mode]);
    if (branch != NULL) {
        json_put(item, "from", pool_place(pool, mode, branch->from));
        json_put(item, "to", pool_place(pool, mode, branch->to));
    }
    if (in_clear)
        json_put(item, "clear", json_true());
    return add(&pool->events, key, item);
}

json_t *pool_history(struct pool *pool, const enum mode *modes, uint32_t count)
{
    json_t *runs = json_array();

    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && modes[end] == modes[start])
            end++;
        json_array_append_new(runs, json_pack("[i, i]", (int)modes[start], (int)(end - start)));
    }
    char *key = json_dumps(runs, JSON_COMPACT);
    json_t *number = number_of(&pool->histories, key);
    if (number == NULL)
        number = add(&pool->histories, key, json_incref(runs));
    json_decref(runs);
    free(key);
    return number;
}
