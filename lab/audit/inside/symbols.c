#include "lab/audit/inside/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_SIZE 1024

static struct symbol *first_from(struct symbol *symbols, size_t count, uint64_t address)
{
    while (count > 0) {
        size_t half = count / 2;
        bool below = symbols[half].address < address;

        symbols += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return symbols;
}

/* A line is "ADDRESS TYPE NAME", and perhaps a module. Those of modules come in no order. */
void symbols_name(struct symbol *symbols, size_t count)
{
    FILE *file = fopen("/proc/kallsyms", "re");
    char line[LINE_SIZE];

    if (file == NULL)
        return;
    while (fgets(line, sizeof(line), file) != NULL) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        const char *name = rest + strlen(" t ");
        struct symbol *next = first_from(symbols, count, start);

        if (next < symbols + count && start > next->start) {
            next->start = start;
            snprintf(next->name, sizeof(next->name), "%.*s", (int)strcspn(name, "\t\n"), name);
        }
    }
    fclose(file);

    /* No symbol lay between these and the address before, so they share its function. */
    for (size_t i = 1; i < count; i++) {
        if (symbols[i].start != 0)
            continue;
        symbols[i].start = symbols[i - 1].start;
        memcpy(symbols[i].name, symbols[i - 1].name, sizeof(symbols[i].name));
    }
}
