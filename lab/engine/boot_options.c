#include "lab/engine/boot_options.h"

#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lib/formats/config.h"

#include <string.h>

/* The architecture is not known yet, so the options need only suit one. */
static void check_policy(const char *options)
{
    struct decision decision;

    if (!policy_decide(&decision, any_cpu_of(ARCHITECTURE_ARM64), options) &&
        !policy_decide(&decision, any_cpu_of(ARCHITECTURE_X86), options))
        fail(STATUS_BAD_CALL, "%s", decision.error);
}

struct decision boot_options_decide(const char *options, enum architecture architecture,
                                    const char *file, const uint32_t *lines)
{
    struct decision decision;

    if (policy_decide_here(&decision, any_cpu_of(architecture), options))
        return decision;
    if (file != NULL && decision.error_at < CONFIG_OPTIONS_SIZE && lines[decision.error_at] != 0)
        fail(STATUS_BAD_CALL, "%s: line %u: %s", file, lines[decision.error_at], decision.error);
    fail(STATUS_BAD_CALL, "%s", decision.error);
}

char *boot_options_check(const char *append)
{
    static const char file[] = "guest=?";
    static struct config parsed;
    const struct config_scenario *result = &parsed.scenarios[0];

    if (!config_parse(&parsed, (struct config_source){(const uint8_t *)file, strlen(file)},
                      (struct config_source){(const uint8_t *)append, strlen(append)}))
        fail(STATUS_BAD_CALL, "--append: %s", strchr(parsed.error, ':') + 2);
    if (strcmp(result->guest, "?") != 0 || strcmp(result->vmm, CONFIG_DEFAULT_VMM) != 0 ||
        result->initrd[0] != '\0' || result->cmdline[0] != '\0' ||
        result->trace != BOOT_TRACE_NONE || result->disk[0] != '\0' || result->cpu != 0 ||
        result->cpus != 1 || result->control || parsed.max_cpus != VMM_MAX_CPUS ||
        result->ram_mib != CONFIG_DEFAULT_MIB || result->limit_ms != 0)
        fail(STATUS_BAD_CALL,
             "--append cannot set guest=, vmm=, initrd=, disk=, cmdline=, mem=, "
             "limit_ms=, trace, control or the CPUs: use their flags, or --config");
    check_policy(result->options);
    return must_format("%s", result->options);
}

void boot_options_leave_choice(const char *options, enum architecture architecture,
                               const char *command)
{
    struct decision decision = boot_options_decide(options, architecture, NULL, NULL);

    if (decision.overridden || decision.profile != NULL)
        fail(STATUS_BAD_CALL, "--append: the %s sets flush= and profile= itself", command);
    fputs(decision.ignored, stderr);
}
