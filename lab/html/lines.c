#include "lab/html/lines.h"

#include "lab/system/fail.h"
#include "lab/system/files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_HEADING "airlock-lines 1 "

struct line_table {
    uint64_t code;
    char *text; /* which the rows point into */
    size_t row_count;
    struct source_line *rows; /* by rising address */
    json_t *files;
};

static struct line_table *tables;
static size_t table_count;

static void add_row(struct line_table *table, char *text)
{
    struct source_line row = {.file = NULL};

    if (table->row_count > 0)
        row = table->rows[table->row_count - 1];
    row.address = strtoull(text, &text, 16);
    row.line = (uint32_t)strtoul(text, &text, 10);
    if (*text++ == ' ') {
        row.function = strsep(&text, " ");
        row.file = text;
    }
    table->rows = must_grow(table->rows, (table->row_count + 1) * sizeof(row));
    table->rows[table->row_count++] = row;
}

static void load(struct line_table *table, const char *path)
{
    char *rest = (char *)read_file(path, MAX_INPUT_SIZE).data;
    json_t *file = NULL;

    *table = (struct line_table){.text = rest, .files = json_object()};
    if (strncmp(rest, TABLE_HEADING, strlen(TABLE_HEADING)) != 0)
        return;
    table->code = strtoull(rest + strlen(TABLE_HEADING), NULL, 16);
    for (char *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (line[0] == '@') {
            add_row(table, line + 1);
        } else if (line[0] == '=') {
            file = json_array();
            json_object_set_new(table->files, line + 1, file);
        } else if (line[0] == '|') {
            json_t *text = json_string(line + 1); /* NULL unless it is UTF-8 */
            json_array_append_new(file, text != NULL ? text : json_string("?"));
        }
    }
}

static int is_table(const struct dirent *entry)
{
    return fnmatch("*.lines", entry->d_name, 0) == 0;
}

static void load_all(void)
{
    struct path folder = built_file("lines");
    struct dirent **names = NULL;
    int found = scandir(folder.text, &names, is_table, alphasort);

    table_count = (size_t)MAX(found, 0);
    tables = must_grow(NULL, table_count * sizeof(*tables));
    for (size_t i = 0; i < table_count; i++) {
        struct path path = path_of("%s/%s", folder.text, names[i]->d_name);
        load(&tables[i], path.text);
        free(names[i]);
    }
    free(names);
}

const struct line_table *line_table_of(uint64_t code)
{
    if (tables == NULL)
        load_all();
    for (size_t i = 0; i < table_count && code != 0; i++) {
        if (tables[i].code == code)
            return &tables[i];
    }
    return NULL;
}

const struct source_line *line_table_find(const struct line_table *table, uint64_t address)
{
    /* The last row marks where the code ends. */
    for (size_t i = 1; table != NULL && i < table->row_count; i++) {
        const struct source_line *row = &table->rows[i - 1];
        if (row->address <= address && address < table->rows[i].address)
            return row->line != 0 && row->file != NULL ? row : NULL;
    }
    return NULL;
}

json_t *line_table_text(const struct line_table *table, const char *file)
{
    return json_object_get(table->files, file);
}
