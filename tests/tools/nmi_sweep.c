/*
 * Usage: nmi_sweep ADDRESS SCENARIOS COMMANDS LOG
 *
 * A filter for the output of Bochs's debugger, whose input is the pipe COMMANDS. The debugger stops
 * at ADDRESS after each VM exit. In the first SCENARIOS this raises an NMI there the first time,
 * one instruction later the second time, and so on. LOG gets each scenario's line, and the
 * instruction that each NMI came before.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STOP_MESSAGE "Next at t="
/* All that Bochs shows of an instruction under nested paging. */
#define UNREADABLE "physical address not available"

enum {
    ADDRESS = 1,
    SCENARIOS,
    COMMANDS,
    LOG,
    ARGUMENT_COUNT
};

struct sweep {
    const char *address;
    long scenarios_left; /* after this one */
    FILE *commands, *log;
    unsigned next_delay;
    bool
        traced; /* then a WRMSR's breakpoint can cut a step short, and the trace says by how much */
    bool stepping;
    unsigned steps_left;
};

static bool starts(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

/*
 * `line` shows the instruction that the debugger has stopped before. While we step, the lab hears
 * nothing of the stops, so we dump the registers that it needs for a WRMSR.
 */
static void answer_stop(struct sweep *sweep, const char *line)
{
    if (!sweep->stepping && sweep->scenarios_left >= 0 && strstr(line, sweep->address) != NULL) {
        sweep->stepping = true;
        sweep->steps_left = sweep->next_delay++;
    }
    if (sweep->stepping && sweep->steps_left > 0) {
        fprintf(sweep->commands, "r\ns %u\n", sweep->steps_left);
        sweep->steps_left = sweep->traced ? sweep->steps_left : 0;
        return;
    }
    if (sweep->stepping) {
        fputs("take nmi\n", sweep->commands);
        fputs(line, sweep->log);
        sweep->stepping = false;
    }
    puts(STOP_MESSAGE);
}

static void follow(struct sweep *sweep, const char *line)
{
    if (starts(line, "@scenario")) {
        fputs(line, sweep->log);
        sweep->next_delay = 0;
        sweep->scenarios_left--;
    } else if (starts(line, "@trace on")) {
        sweep->traced = true;
    } else if (starts(line, "(0).[") && sweep->steps_left > 0) {
        sweep->steps_left--;
    } else if (starts(line, "(0) [") || (!sweep->traced && strstr(line, UNREADABLE) != NULL)) {
        answer_stop(sweep, line);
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
    struct sweep sweep = {.address = argv[ADDRESS],
                          .scenarios_left = strtol(argv[SCENARIOS], NULL, 10),
                          .commands = fopen(argv[COMMANDS], "w"),
                          .log = fopen(argv[LOG], "w")};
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
