/* What one boot is to do. Everything in it has been checked, so that bad input costs no boot. */
#ifndef LAB_ENGINE_JOB_H
#define LAB_ENGINE_JOB_H

#include "lab/system/files.h"
#include "lab/trace/event.h"
#include "lib/formats/config.h"

#define JOB_MAX_FILES (4 * BOOT_MAX_SCENARIOS)

/* A scenario, or a further guest in the one before, as the user gives it. Paths are local. */
struct request {
    const char *guest;
    const char *vmm;    /* NULL for Airlock's own */
    const char *initrd; /* or NULL */
    bool initrd_is_log;
    const char *disk;    /* or NULL */
    const char *cmdline; /* or NULL */
    const char *options;
    uint64_t ram_mib;
    bool joins;         /* the scenario before, whose options hold */
    uint64_t cpu, cpus; /* as in airlock.cfg; 0 CPUs means 1 */
    uint64_t limit_ms;
    bool control;
    bool rare_ways; /* see SCENARIO_RARE_WAYS; its VMM says what to trace, as with Linux */

    /* For messages, if it comes from a file; see boot_options_decide. */
    const char *file;
    const uint32_t *option_lines;
};

static inline const char *request_cmdline(const struct request *request)
{
    return request->cmdline != NULL ? request->cmdline : "";
}

struct job {
    bool traced;
    bool has_linux; /* a guest in Linux's format, which is traced only in its windows */
    enum architecture architecture; /* that of the guests, or of the VMM if it is the user's */
    size_t scenario_count;
    size_t section_count; /* those, and the further guests in them */
    struct bytes loader;  /* to boot in the place of the one that was built, if it has data */
    char *config;         /* the text of airlock.cfg */
    uint64_t cpu_count;   /* of the machine; a caller may raise it */
    uint64_t ram_mib;     /* of the largest scenario */
    uint64_t latest_ram_mib, guest_count; /* the latest scenario's; the whole job's */
    uint64_t guests_in[BOOT_MAX_SCENARIOS];
    struct asked {
        bool has_flush;
        enum defence flush;
        bool guest_barrier;
        bool rare_ways;
    } asked[BOOT_MAX_SCENARIOS]; /* by each scenario's options */
    uint64_t vmm_memory;
    uint64_t file_bytes, disk_copy_bytes;
    uint64_t code[BOOT_MAX_SCENARIOS][PROGRAM_COUNT]; /* for the trace */
    size_t file_count;
    struct job_file {
        char *path;
        char *name; /* on the boot disk, relative to the EFI file */
        struct bytes bytes;
    } files[JOB_MAX_FILES];
};

void job_add(struct job *job, const struct request *request);

/* The memory that a machine needs for this job, firmware included. */
uint64_t job_machine_mib(const struct job *job);

/* The machine has pairs of SMT siblings, unless its count of CPUs is odd. */
uint64_t job_threads_per_core(const struct job *job);

#endif
