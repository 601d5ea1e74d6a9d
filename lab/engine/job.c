#include "lab/engine/job.h"

#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lab/trace/code_id.h"
#include "lib/formats/arm64_image.h"
#include "lib/formats/linux_image.h"
#include "lib/formats/multiboot_image.h"
#include "lib/formats/vmm_image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT     100
#define FIRMWARE_MIB   128
#define MIB_PER_CPU    1
#define MAX_FILE_BYTES (4 * GIB) /* of all files together */

static struct config parsed;

/* The architecture is not known yet, so the options need only suit one. */
static void check_policy(const char *options)
{
    struct decision decision;

    if (!policy_decide(&decision, any_cpu_of(ARCHITECTURE_ARM64), options) &&
        !policy_decide(&decision, any_cpu_of(ARCHITECTURE_X86), options))
        fail(STATUS_BAD_CALL, "%s", decision.error);
}

static struct decision decide_on(enum architecture architecture, const char *options)
{
    struct decision decision;

    if (!policy_decide_here(&decision, any_cpu_of(architecture), options))
        fail(STATUS_BAD_CALL, "%s", decision.error);
    return decision;
}

char *boot_options_check(const char *append)
{
    static const char file[] = "guest=?";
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
    struct decision decision = decide_on(architecture, options);

    if (decision.overridden || decision.profile != NULL)
        fail(STATUS_BAD_CALL, "--append: the %s sets flush= and profile= itself", command);
    fputs(decision.ignored, stderr);
}

/* DOS keeps such names for its devices, and mcopy refuses them. */
static bool is_device_name(const char *name)
{
    static const char *const devices[] = {"aux", "con", "nul", "prn", "com", "lpt"};

    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (strncasecmp(name, devices[i], strlen(devices[i])) != 0)
            continue;
        const char *rest = name + strlen(devices[i]);
        if (rest[0] == '\0' || (isdigit((unsigned char)rest[0]) && rest[1] == '\0'))
            return true;
    }
    return false;
}

/* The guest sees its file's name, so it is kept as far as FAT allows, in a folder of its own. */
static char *disk_name(const char *path, size_t index)
{
    const char *slash = strrchr(path, '/');
    const char *base = slash != NULL ? slash + 1 : path;
    char *name =
        must_format("%zu/%.*s%s", index, NAME_LIMIT, base, is_device_name(base) ? "_" : "");

    for (char *c = strchr(name, '/') + 1; *c != '\0'; c++) {
        if (!isalnum((unsigned char)*c) && *c != '-' && (*c != '.' || c[1] == '\0'))
            *c = '_';
    }
    return name;
}

static const struct job_file *add_file(struct job *job, const char *path)
{
    for (size_t i = 0; i < job->file_count; i++) {
        if (strcmp(job->files[i].path, path) == 0)
            return &job->files[i];
    }
    struct job_file *file = &job->files[job->file_count];
    file->bytes = read_file(path, MAX_INPUT_SIZE);
    file->path = must_format("%s", path);
    file->name = disk_name(path, job->file_count++);
    job->file_bytes += file->bytes.size;
    if (job->file_bytes > MAX_FILE_BYTES)
        fail(STATUS_BAD_CALL, "with %s, this run's files exceed the limit of %lu GiB", path,
             MAX_FILE_BYTES / GIB);
    return file;
}

static const struct job_file *add_vmm(struct job *job, const char *path)
{
    struct elf elf;
    const struct job_file *file = add_file(job, path);
    const char *problem = vmm_image_read(&elf, file->bytes.data, file->bytes.size,
                                         platforms[job->architecture].elf_machine);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the VMM: %s", path, problem);
    job->vmm_memory = MAX(job->vmm_memory, vmm_image_memory(&elf));
    return file;
}

static void check_linux_guest(const struct job_file *guest, uint64_t ram_mib, uint64_t initrd_size,
                              const char *cmdline)
{
    struct linux_image image;
    const char *problem = linux_image_read(&image, guest->bytes.data, guest->bytes.size,
                                           ram_mib * MIB, initrd_size, cmdline);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest: %s%s", guest->path, problem,
             strstr(problem, "too large") != NULL ? "; raise --mem" : "");
}

static const char *add_disk(struct job *job, const char *path, uint64_t copies)
{
    const struct job_file *disk = add_file(job, path);

    if (disk->bytes.size == 0)
        fail(STATUS_BAD_CALL, "%s cannot be the disk: it is empty", path);
    job->disk_copy_bytes += copies * disk->bytes.size;
    return disk->name;
}

static void check_guest(const struct job_file *guest, uint64_t ram_mib, uint64_t initrd_size)
{
    struct multiboot_image image;
    const char *problem =
        multiboot_read(&image, guest->bytes.data, guest->bytes.size, ram_mib * MIB, initrd_size);

    if (problem != NULL && strstr(problem, "guest's memory") != NULL)
        fail(
            STATUS_BAD_CALL,
            "%s cannot be the guest: %s of %lu MiB; raise --mem, or link it lower (1 MiB is usual)",
            guest->path, problem, ram_mib);
    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest: %s", guest->path, problem);
}

static void check_arm64_guest(const struct job_file *guest, uint64_t ram_mib, uint64_t initrd_size)
{
    struct arm64_image image;
    const char *problem =
        arm64_image_read(&image, guest->bytes.data, guest->bytes.size, ram_mib * MIB, initrd_size);

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "%s cannot be the guest with %lu MiB: %s", guest->path, ram_mib,
             problem);
}

static void take_architecture(struct job *job, const struct job_file *program)
{
    enum architecture architecture = architecture_of(program->bytes);

    if (job->scenario_count > 0 && architecture != job->architecture)
        fail(STATUS_BAD_CALL, "%s is not for %s, as the scenarios before it are", program->path,
             architecture_names[job->architecture]);
    job->architecture = architecture;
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
    const char *cmdline = request->cmdline != NULL ? request->cmdline : "";
    uint64_t cpus = MAX(request->cpus, 1);
    const struct job_file *guest = add_file(job, request->guest);
    take_architecture(job, request->vmm != NULL ? add_file(job, request->vmm) : guest);
    struct path own_vmm = platform_file(job->architecture, CONFIG_DEFAULT_VMM);
    const struct job_file *vmm = add_vmm(job, request->vmm != NULL ? request->vmm : own_vmm.text);
    const struct job_file *initrd = request->initrd ? add_file(job, request->initrd) : NULL;
    uint64_t initrd_size = initrd != NULL ? initrd->bytes.size : 0;
    const char *disk = request->disk != NULL ? add_disk(job, request->disk, cpus) : "";
    bool is_linux =
        request->vmm == NULL && linux_image_recognise(guest->bytes.data, guest->bytes.size);

    /* Another VMM may take other formats. */
    if (is_linux) {
        check_linux_guest(guest, request->ram_mib, initrd_size, cmdline);
    } else if (request->vmm == NULL) {
        if (job->architecture == ARCHITECTURE_ARM64)
            check_arm64_guest(guest, request->ram_mib, initrd_size);
        else
            check_guest(guest, request->ram_mib, initrd_size);
        if (request->disk != NULL)
            fail(STATUS_BAD_CALL, "%s is %s guest, and only a Linux guest has a disk", guest->path,
                 job->architecture == ARCHITECTURE_X86 ? "a Multiboot" : "an arm64");
    }
    if (strlen(cmdline) >= VMM_CMDLINE_SIZE || strpbrk(cmdline, "\r\n") != NULL)
        fail(STATUS_BAD_CALL, "the guest's command line must be one line of at most %u bytes",
             VMM_CMDLINE_SIZE - 1);
    decide_on(job->architecture, request->options);
    if (job->architecture == ARCHITECTURE_ARM64 &&
        (request->joins || MAX(job->cpu_count, request->cpu + cpus) > 1))
        fail(STATUS_BAD_CALL, "on arm64 Airlock runs one guest at a time, on one CPU");

    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out == NULL)
        fail(STATUS_BAD_CALL, "out of memory");
    fprintf(out, "%s[%s]\nguest=%s vmm=%s disk=%s initrd=%s mem=%lu cpu=%lu cpus=%lu control%s\n",
            job->config != NULL ? job->config : "format=1\n", request->joins ? "guest" : "scenario",
            guest->name, vmm->name, disk,
            initrd != NULL           ? initrd->name
            : request->initrd_is_log ? CONFIG_LOG_FILE
                                     : "",
            request->ram_mib, request->cpu, cpus, request->control ? "" : "=off");
    fprintf(out, "limit_ms=%lu\n", request->limit_ms);
    write_quoted(out, "cmdline=", cmdline);
    if (!request->joins)
        write_quoted(out,
                     !job->traced ? ""
                     : is_linux   ? "trace=window "
                                  : "trace ",
                     request->options);
    fclose(out);

    free(job->config);
    job->config = text;
    job->scenario_count += !request->joins;
    if (job->traced)
        note_code(job, vmm, guest, request->joins);
    job->guest_count += cpus;
    job->guests_in[job->scenario_count - 1] += cpus;
    job->has_linux |= is_linux;
    job->cpu_count = MAX(job->cpu_count, request->cpu + cpus);
    job->latest_ram_mib = (request->joins ? job->latest_ram_mib : 0) +
                          cpus * round_up(request->ram_mib, LARGE_PAGE_SIZE / MIB);
    job->ram_mib = MAX(job->ram_mib, job->latest_ram_mib);
}

uint64_t job_machine_mib(const struct job *job)
{
    uint64_t bytes =
        job->file_bytes + job->disk_copy_bytes + (1 + job->guest_count) * job->vmm_memory;
    return FIRMWARE_MIB + job->cpu_count * MIB_PER_CPU + job->ram_mib + round_up(bytes, MIB) / MIB;
}

uint64_t job_threads_per_core(const struct job *job)
{
    return job->cpu_count % 2 == 0 ? 2 : 1;
}
