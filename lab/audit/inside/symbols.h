/* Names addresses by the running kernel's own symbols, which include those of its modules. */
#ifndef LAB_AUDIT_INSIDE_SYMBOLS_H
#define LAB_AUDIT_INSIDE_SYMBOLS_H

#include "lib/base.h"

#define SYMBOL_NAME_SIZE 128

struct symbol {
    uint64_t address;
    uint64_t start; /* of the nearest symbol that is not above it, or 0 */
    char name[SYMBOL_NAME_SIZE];
};

/* `symbols` are in rising order of address. A kernel without kallsyms leaves them unnamed. */
void symbols_name(struct symbol *symbols, size_t count);

#endif
