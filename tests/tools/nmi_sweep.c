/*
 * Usage: nmi_sweep ADDRESS COMMANDS LOG
 *
 * A filter for the output of Bochs's debugger, whose input is the pipe COMMANDS. The debugger stops
 * at ADDRESS after each VM exit. In every scenario this raises an NMI there the first time, one
 * instruction later the second time, and so on. LOG gets each scenario's line, and the instruction
 * that each NMI came before.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STOP_MESSAGE "Next at t="

enum {
    ADDRESS = 1,
    COMMANDS,
    LOG,
    ARGUMENT_COUNT
};

struct sweep {
    const char *address;
    FILE *commands, *log;
    unsigned delay;
    bool waiting; /* for that many instructions */
    bool due;
};

static bool starts(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

/* `line` shows the instruction that the debugger has stopped before. */
static void answer_stop(struct sweep *sweep, const char *line)
{
    if (!sweep->waiting && strstr(line, sweep->address) != NULL) {
        sweep->waiting = true;
        sweep->due = sweep->delay == 0;
        if (!sweep->due)
            fprintf(sweep->commands, "sb %u\n", sweep->delay);
        sweep->delay++;
    }
    if (sweep->waiting && sweep->due) {
        fputs("take nmi\n", sweep->commands);
        fputs(line, sweep->log);
        sweep->waiting = false;
    }
    sweep->due = false;
}

/* The lab answers a stop too, and so hears of it only when our commands are in the pipe. */
static void follow(struct sweep *sweep, const char *line)
{
    if (starts(line, "@scenario")) {
        fputs(line, sweep->log);
        sweep->delay = 0;
    } else if (strstr(line, "Caught time breakpoint") != NULL) {
        sweep->due = true;
    } else if (starts(line, "(0) [")) {
        answer_stop(sweep, line);
        puts(STOP_MESSAGE);
    }
    if (!starts(line, STOP_MESSAGE))
        fputs(line, stdout);
}

int main(int argc, char **argv)
{
    char *line = NULL;
    size_t capacity = 0;

    if (argc != ARGUMENT_COUNT)
        return EXIT_FAILURE;
    struct sweep sweep = {
        argv[ADDRESS], fopen(argv[COMMANDS], "w"), fopen(argv[LOG], "w"), 0, false, false};
    if (sweep.commands == NULL || sweep.log == NULL) {
        perror("nmi_sweep");
        exit(EXIT_FAILURE);
    }

    setlinebuf(sweep.commands);
    setlinebuf(sweep.log);
    setlinebuf(stdout);
    fprintf(sweep.commands, "lb 0x%s\n", sweep.address);
    while (getline(&line, &capacity, stdin) > 0)
        follow(&sweep, line);
    exit(EXIT_SUCCESS);
}
