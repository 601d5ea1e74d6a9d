/* airlock.cfg and the UEFI load options; docs/boot-options.md gives the syntax. Pure code. */
#ifndef LIB_FORMATS_CONFIG_H
#define LIB_FORMATS_CONFIG_H

#include "abi/boot.h"
#include "lib/base.h"

#define CONFIG_FORMAT       1
#define CONFIG_MAX_SIZE     (256 * KIB)
#define CONFIG_PATH_SIZE    256
#define CONFIG_OPTIONS_SIZE 1024
#define CONFIG_ERROR_SIZE   256
#define CONFIG_LOG_FILE     "@log" /* as an initrd: the log of the scenarios before */
#define CONFIG_DEFAULT_VMM  "vmm.elf"
#define CONFIG_DEFAULT_MIB  64
#define CONFIG_MIN_MIB      2
#define CONFIG_MAX_MIB      3072
#define CONFIG_MAX_DISKS    256      /* guests with one, in all scenarios; each has its own copy */
#define CONFIG_MAX_LIMIT_MS 86400000 /* a day */

/* A [scenario] section, which describes its first guest too, or a [guest] section after it. */
struct config_scenario {
    bool joins; /* it is a [guest] */
    char vmm[CONFIG_PATH_SIZE];
    char guest[CONFIG_PATH_SIZE];
    char initrd[CONFIG_PATH_SIZE];
    char disk[CONFIG_PATH_SIZE];
    char cmdline[VMM_CMDLINE_SIZE];
    char options[CONFIG_OPTIONS_SIZE]; /* the words that are the policy's */
    uint32_t
        option_lines[CONFIG_OPTIONS_SIZE]; /* where each of their bytes stood in the file, or 0 */
    uint64_t ram_mib;
    uint64_t cpu, cpus; /* a copy of the guest runs on each of `cpus` CPUs, from `cpu` on */
    uint64_t limit_ms;
    bool control;
    enum boot_trace trace;
};

struct config {
    uint64_t max_cpus;
    size_t count;
    struct config_scenario scenarios[BOOT_MAX_SCENARIOS];
    char error[CONFIG_ERROR_SIZE];
};

/* Bytes in UTF-8 or UTF-16, with or without a byte-order mark. */
struct config_source {
    const uint8_t *bytes;
    size_t size;
};

/* The load options apply to every scenario of the file, and win over it. */
bool config_parse(struct config *config, struct config_source file,
                  struct config_source load_options);

#endif
