/* The examples that --help and the man page show. */
#ifndef LAB_COMMANDS_EXAMPLES_H
#define LAB_COMMANDS_EXAMPLES_H

#include <stdio.h>

/* Those of one command; for NULL, the first of each. */
void examples_print(FILE *out, const char *command);

#endif
