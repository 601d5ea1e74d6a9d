#include "lab/engine/job.h"

#include "lab/engine/boot_options.h"
#include "lab/engine/platform.h"
#include "lab/engine/programs.h"
#include "lab/system/fail.h"
#include "lab/trace/code_id.h"

#include <stdlib.h>
#include <string.h>

#define UEFI_MIB    128
#define MIB_PER_CPU 1

static uint64_t copies_of(const struct request *request)
{
    return MAX(request->cpus, 1);
}

static void check_settings(const struct job *job, const struct request *request)
{
    const char *cmdline = request_cmdline(request);

    if (strlen(cmdline) >= VMM_CMDLINE_SIZE || strpbrk(cmdline, "\r\n") != NULL)
        fail(STATUS_BAD_CALL, "the guest's command line must be one line of at most %u bytes",
             VMM_CMDLINE_SIZE - 1);
    if (job->architecture == ARCHITECTURE_ARM64 &&
        (request->joins || MAX(job->cpu_count, request->cpu + copies_of(request)) > 1))
        fail(STATUS_BAD_CALL, "on arm64 Airlock runs one guest at a time, on one CPU");
}

/* flush= is read apart from the policy, so that a policy that loses it is found out. */
static struct asked check_options(const struct job *job, const struct request *request)
{
    struct decision decision = boot_options_decide(request->options, job->architecture,
                                                   request->file, request->option_lines);
    struct text rest = text_of(request->options);
    struct asked asked = {.guest_barrier = decision.defences.guest_barrier,
                          .rare_ways = request->rare_ways};

    for (struct text word; text_length(word = text_next_word(&rest)) != 0;) {
        if (!text_is_any_case(text_split(&word, '='), "flush"))
            continue;
        asked.flush =
            (enum defence)text_find(word, NAMES(defence_kinds, DEFENCE_COUNT), text_is_any_case);
        asked.has_flush = asked.flush != DEFENCE_COUNT;
    }
    return asked;
}

/* Quoted, so that no character of it means anything to the loader. */
static void write_quoted(FILE *out, const char *key, const char *text)
{
    fprintf(out, "%s\"", key);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs("\"\n", out);
}

/* Appends the request to the text of airlock.cfg. */
static void write_section(struct job *job, const struct request *request,
                          const struct programs *programs)
{
    const char *initrd = request->initrd_is_log ? CONFIG_LOG_FILE : "";
    const char *trace = programs->is_linux || request->rare_ways ? "trace=window " : "trace ";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (out == NULL)
        fail(STATUS_BAD_CALL, "out of memory");
    fprintf(out, "%s[%s]\n", job->config != NULL ? job->config : "format=1\n",
            request->joins ? "guest" : "scenario");
    fprintf(out, "guest=%s vmm=%s disk=%s initrd=%s mem=%lu cpu=%lu cpus=%lu control%s\n",
            programs->guest->name, programs->vmm->name,
            programs->disk != NULL ? programs->disk->name : "",
            programs->initrd != NULL ? programs->initrd->name : initrd, request->ram_mib,
            request->cpu, copies_of(request), request->control ? "" : "=off");
    fprintf(out, "limit_ms=%lu\n", request->limit_ms);
    write_quoted(out, "cmdline=", request_cmdline(request));
    if (!request->joins)
        write_quoted(out, job->traced ? trace : "", request->options);
    fclose(out);
    free(job->config);
    job->config = text;
}

/* Adds up what the machine must offer. */
static void count_needs(struct job *job, const struct request *request,
                        const struct programs *programs)
{
    uint64_t copies = copies_of(request);

    job->scenario_count += !request->joins;
    job->guest_count += copies;
    job->guests_in[job->scenario_count - 1] += copies;
    job->has_linux |= programs->is_linux;
    job->cpu_count = MAX(job->cpu_count, request->cpu + copies);
    job->vmm_memory = MAX(job->vmm_memory, programs->vmm_memory);
    job->disk_copy_bytes += programs->disk != NULL ? copies * programs->disk->bytes.size : 0;
    job->latest_ram_mib = (request->joins ? job->latest_ram_mib : 0) +
                          copies * round_up(request->ram_mib, LARGE_PAGE_SIZE / MIB);
    job->ram_mib = MAX(job->ram_mib, job->latest_ram_mib);
}

/* Where the guests of one scenario differ, no one program can be named. */
static void note_code(struct job *job, const struct job_file *vmm, const struct job_file *guest,
                      bool joins)
{
    struct path loader_path = platform_file(job->architecture, platforms[job->architecture].loader);
    struct bytes loader = read_file(loader_path.text, MAX_INPUT_SIZE);
    const struct bytes programs[PROGRAM_COUNT] = {loader, vmm->bytes, guest->bytes};
    uint64_t *code = job->code[job->scenario_count - 1];

    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        uint64_t id = code_id(programs[i].data, programs[i].size);
        code[i] = joins && code[i] != id ? 0 : id;
    }
    free(loader.data);
}

void job_add(struct job *job, const struct request *request)
{
    if (job->section_count++ == BOOT_MAX_SCENARIOS)
        fail(STATUS_BAD_CALL,
             "one boot takes at most %u scenarios and further guests, and this needs more; for the "
             "demo, choose one CPU with --profile",
             BOOT_MAX_SCENARIOS);
    struct programs programs = programs_read(job, request);
    struct asked asked = check_options(job, request);

    check_settings(job, request);
    if (!request->joins)
        job->asked[job->scenario_count] = asked;
    write_section(job, request, &programs);
    count_needs(job, request, &programs);
    if (job->traced)
        note_code(job, programs.vmm, programs.guest, request->joins);
}

uint64_t job_machine_mib(const struct job *job)
{
    uint64_t bytes =
        job->file_bytes + job->disk_copy_bytes + (1 + job->guest_count) * job->vmm_memory;
    return UEFI_MIB + job->cpu_count * MIB_PER_CPU + job->ram_mib + round_up(bytes, MIB) / MIB;
}

uint64_t job_threads_per_core(const struct job *job)
{
    return job->cpu_count % 2 == 0 ? 2 : 1;
}
