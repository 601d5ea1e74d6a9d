#include "lab/arguments/arguments.h"

#include "lab/analysis/profile_file.h"
#include "lab/engine/boot_options.h"
#include "lab/system/fail.h"
#include "lib/formats/config.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIN_ROUNDS  2
#define MAX_ROUNDS  1000000
#define MAX_TIMEOUT 1000000

static const struct {
    const char *name;
    const char *value; /* or NULL if it takes none */
    const char *help;
} flags[FLAG_COUNT] = {
    [FLAG_APPEND] = {"append", "\"OPTIONS\"", "boot options, such as vmscape=ibpb"},
    [FLAG_CMDLINE] = {"cmdline", "TEXT", "the guest's command line"},
    [FLAG_CONFIG] = {"config", "FILE", "boot the scenarios of an airlock.cfg instead of GUEST"},
    [FLAG_CONTROL] = {"control", NULL, "let the VMM wake, park and inspect other CPUs"},
    [FLAG_CPUID] = {"cpuid", "FILE", "explain the CPU that `cpuid -r` saved in FILE"},
    [FLAG_CPUS] = {"cpus", "N", "CPUs, each with its own copy of guest and VMM (default 1)"},
    [FLAG_DISK] = {"disk", "FILE", "give Linux a RAM disk that starts as a copy of FILE"},
    [FLAG_ENGINE] = {"engine", "NAME", "auto (default), or one that `airlock doctor` lists"},
    [FLAG_GDB] = {"gdb", NULL, "stop in the hypervisor and wait for gdb; no time limit"},
    [FLAG_HELP] = {"help", NULL, "show this text"},
    [FLAG_HTML] = {"html", "FILE", "also write the visual replay, a page for any browser"},
    [FLAG_INITRD] = {"initrd", "FILE", "Linux's initramfs, or a Multiboot guest's module"},
    [FLAG_JSON] = {"json", NULL, "print JSON instead of text"},
    [FLAG_MEM] = {"mem", "MIB", "the guest's memory (default 64)"},
    [FLAG_NATIVE] = {"native", NULL, "check the instrument inside this process, with no boot"},
    [FLAG_PEER] = {"peer", NULL, "also boot Linux in the same emulator, and compare with KVM"},
    [FLAG_PROFILE] =
        {"profile", "CPU",
         "a file, or skylake, icelake, alderlake, zen4, zen5, cortex-a72-r0 or cortex-a76"},
    [FLAG_ROUNDS] = {"rounds", "N", "rounds for each modelled cell (default 64)"},
    [FLAG_TIMEOUT] = {"timeout", "S", "seconds, the boot included (default 600; 0 for no limit)"},
    [FLAG_TRACE] = {"trace", "FILE", "save the trace for `airlock replay`"},
    [FLAG_VMM] = {"vmm", "FILE", "use this VMM instead of Airlock's own"},
};

static bool takes(const struct command *command, int flag)
{
    return flag == FLAG_HELP || (command->flags & BIT(flag));
}

void arguments_help(const struct command *command)
{
    printf("Usage: airlock %s %s\n%s.\n\n", command->name, command->usage, command->summary);
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (takes(command, flag))
            printf("  --%-8s %-10s %s\n", flags[flag].name,
                   flags[flag].value ? flags[flag].value : "", flags[flag].help);
    }
}

static uint64_t number(const struct arguments *arguments, enum flag flag, uint64_t least,
                       uint64_t most, uint64_t fallback)
{
    const char *text = arguments->given[flag];
    char *end = NULL;

    if (text == NULL)
        return fallback;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || value < least || value > most)
        fail(STATUS_BAD_CALL, "--%s takes a whole number from %lu to %lu, not \"%s\"",
             flags[flag].name, least, most, text);
    return value;
}

static const struct cpu_profile *profile_named(const char *name)
{
    for (size_t i = 0; name != NULL && i < CPU_PROFILE_COUNT; i++) {
        if (strcasecmp(name, cpu_profiles[i].name) == 0)
            return &cpu_profiles[i];
    }
    if (name != NULL && access(name, F_OK) == 0)
        return profile_file_load(name);
    if (name != NULL)
        fail(STATUS_BAD_CALL, "there is no profile \"%s\": use %s", name, flags[FLAG_PROFILE].help);
    return NULL;
}

static void interpret(struct arguments *arguments)
{
    const char *const *given = arguments->given;

    arguments->cpus = number(arguments, FLAG_CPUS, 1, VMM_MAX_CPUS, 1);
    arguments->engine = given[FLAG_ENGINE] != NULL ? given[FLAG_ENGINE] : "auto";
    arguments->options = boot_options_check(given[FLAG_APPEND] != NULL ? given[FLAG_APPEND] : "");
    arguments->profile = profile_named(given[FLAG_PROFILE]);
    arguments->ram_mib =
        number(arguments, FLAG_MEM, CONFIG_MIN_MIB, CONFIG_MAX_MIB, CONFIG_DEFAULT_MIB);
    arguments->rounds = number(arguments, FLAG_ROUNDS, MIN_ROUNDS, MAX_ROUNDS, DEFAULT_ROUNDS);
    arguments->timeout = (unsigned)number(arguments, FLAG_TIMEOUT, 0, MAX_TIMEOUT,
                                          given[FLAG_GDB] != NULL ? 0 : DEFAULT_TIMEOUT);
}

static void take_operand(struct arguments *arguments, const struct command *command,
                         const char *text)
{
    if (!command->takes_operand || arguments->operand != NULL)
        fail(STATUS_BAD_CALL, "%s does not expect \"%s\"; see `airlock %s --help`", command->name,
             text, command->name);
    arguments->operand = text;
}

/* A second --append adds to the first, since dropping a boot option in silence would mislead. */
static void take_flag(struct arguments *arguments, int flag, const char *text)
{
    if (flag == FLAG_APPEND && arguments->given[flag] != NULL)
        text = must_format("%s %s", arguments->given[flag], text);
    arguments->given[flag] = text != NULL ? text : "";
}

struct arguments arguments_parse(const struct command *command, int argc, char **argv)
{
    enum {
        OPERAND = 1,
        FIRST_FLAG = 256
    };
    struct arguments arguments = {.operand = NULL};
    struct option options[FLAG_COUNT + 1] = {{NULL, 0, NULL, 0}};
    size_t count = 0;

    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        int value = flags[flag].value != NULL ? required_argument : no_argument;
        if (takes(command, flag))
            options[count++] = (struct option){flags[flag].name, value, NULL, FIRST_FLAG + flag};
    }

    for (int at = 1, found; (found = getopt_long(argc, argv, "-:h", options, NULL)) != -1;
         at = optind) {
        if (found == OPERAND)
            take_operand(&arguments, command, optarg);
        else if (found == ':')
            fail(STATUS_BAD_CALL, "%s needs a value", argv[at]);
        else if (found == '?')
            fail(STATUS_BAD_CALL, "%s has no option %s; see `airlock %s --help`", command->name,
                 argv[at], command->name);
        else
            take_flag(&arguments, found == 'h' ? FLAG_HELP : found - FIRST_FLAG, optarg);
    }
    for (; optind < argc; optind++)
        take_operand(&arguments, command, argv[optind]);
    interpret(&arguments);
    return arguments;
}
