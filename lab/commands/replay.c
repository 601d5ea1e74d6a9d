#include "lab/commands/commands.h"
#include "lab/report/report.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <string.h>

static int replay(const struct arguments *arguments)
{
    static struct report report = {.options = ""};
    const char *path = arguments->operand;

    if (path == NULL)
        fail(STATUS_BAD_CALL, "replay needs a trace, as `airlock run --trace FILE` writes it");
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (file == NULL)
        fail(STATUS_BAD_CALL, "cannot read %s: %s", path, strerror(errno));
    report_add_trace(&report, file, path, arguments->profile);
    fclose(file);

    if (arguments->given[FLAG_JSON] != NULL)
        report_print_json(&report);
    else
        report_print_scenarios(&report);
    return report_verdict(&report);
}

const struct command replay_command = {
    .name = "replay",
    .usage = "TRACE [OPTIONS]",
    .summary = "Run the checker and the predictor model on a saved trace",
    .flags = BIT(FLAG_JSON) | BIT(FLAG_PROFILE),
    .takes_operand = true,
    .run = replay,
};
