#include "lab/commands/commands.h"
#include "lab/system/fail.h"
#include "lab/system/files.h"
#include "lab/try/trial.h"

#include <string.h>
#include <unistd.h>

#define SAMPLE "nested"

static int try(const struct arguments *arguments)
{
    static struct trial trial;
    static struct path sample;
    const char *path = arguments->operand;

    if (path == NULL)
        fail(STATUS_BAD_CALL,
             "try needs a NASM file with a clearing routine, or the sample's name, " SAMPLE);
    if (strcmp(path, SAMPLE) == 0 && access(path, F_OK) != 0) {
        sample = built_file("try/" SAMPLE ".asm");
        path = sample.text;
    }
    trial_run(&trial, path, arguments);
    if (arguments->given[FLAG_JSON] != NULL)
        trial_print_json(&trial);
    else
        trial_print_text(&trial);

    /* Whoever writes a short clear is not to fail for want of a long one. */
    return check_objection(&trial.checks[DEFENCE_BHB_SHORT]) == NULL ? STATUS_OK
                                                                     : STATUS_CHECK_FAILED;
}

const struct command try_command = {
    .name = "try",
    .usage = "FILE [OPTIONS]",
    .summary = "Check, model and measure a clearing routine of your own, in NASM",
    .flags = BIT(FLAG_ENGINE) | BIT(FLAG_JSON) | BIT(FLAG_PROFILE) | BIT(FLAG_ROUNDS) |
             BIT(FLAG_TIMEOUT),
    .takes_operand = true,
    .run = try,
};
