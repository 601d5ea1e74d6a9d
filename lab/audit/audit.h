/* An audit: what a Linux kernel says of VMSCAPE, beside what it does. docs/auditing.md has more. */
#ifndef LAB_AUDIT_AUDIT_H
#define LAB_AUDIT_AUDIT_H

#include "lab/audit/claim.h"
#include "lab/audit/inside/protocol.h"
#include "lab/audit/trips.h"
#include "lab/engine/linux.h"
#include "lab/report/report.h"

#define AUDIT_ON_KVM "kvm" /* the engine that measures the running kernel */

/* An emulated CPU that has IBPB and boots Linux. */
struct audit_machine {
    const struct engine *engine;
    enum emulator emulator;
    const char *cpu;
    const char *description;
    const char *options; /* that make Linux regard it as affected, each before a space */
    const char *vendor;
    const char *profile; /* what is modelled, unless another is asked for */
};

/* One run of the VMM, and one scenario of the trace. */
struct audit_run {
    const char *name;
    const char *description; /* of a way; NULL for a training */
    size_t training;
};

struct audit {
    /* What was asked for. */
    const struct audit_machine *machine; /* NULL for the running kernel */
    const struct cpu_profile *profile;
    const char *options;
    uint64_t rounds;
    unsigned timeout;

    /* What the kernel says. */
    const char *release, *version, *cmdline;
    const char *status; /* NULL if it has no such file */
    struct claim claim;

    /* What it did. */
    size_t run_count;
    struct audit_run runs[TRIPS_MAX_RUNS];
    struct trips trips;
    size_t function_count;
    struct function {
        uint64_t address; /* one of those in `trips` */
        uint64_t start;
        const char *name;
    } functions[AUDITOR_MAX_ADDRESSES];
    struct report report;
    struct report airlock;    /* its cells under the same defence */
    const char *nesting_note; /* of a measurement inside a virtual machine, or NULL */
    struct finding in_process[LAB_TRAINING_COUNT]; /* the controls of a measurement */
    enum audit_verdict verdict;
};

/* traced.c. `engine` is a name or ENGINE_AUTO, and `profile` may be NULL. */
const struct audit_machine *audit_machine_for(const char *engine,
                                              const struct cpu_profile *profile);

/* Boots the kernel, writes the trace and judges it. If that cannot be done, the program ends. */
void audit_trace(struct audit *audit, const struct linux_files *kernel, FILE *trace);

/* Runs Airlock through the same trainings. */
void audit_compare(struct audit *audit);

/* measured.c. Audits the kernel that runs here, through our own VMM and nothing else. */
void audit_measure(struct audit *audit);

struct measurements {
    bool real_cpu;
    struct run untrained; /* from the guest */
    struct run from_guest[LAB_TRAINING_COUNT], in_process[LAB_TRAINING_COUNT];
};

/* judge.c */
void audit_judge(struct audit *audit, const struct measurements *runs);

/* functions.c. Writes the addresses that need a name, in rising order, and returns their count. */
size_t audit_addresses(const struct trips *trips, uint64_t addresses[AUDITOR_MAX_ADDRESSES]);

/* The function's name, or else the address itself. */
json_t *audit_function(const struct audit *audit, uint64_t address);

/* An array of those, for the first bad trip. */
json_t *audit_bad_path(const struct audit *audit);

/* json.c and print.c */
json_t *audit_json(const struct audit *audit);
void audit_print(const struct audit *audit);

#endif
