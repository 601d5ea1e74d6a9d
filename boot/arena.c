#include "boot/arena.h"

#include "boot/arch.h"
#include "boot/cpus.h"
#include "boot/describe.h"
#include "boot/files.h"
#include "boot/screen.h"
#include "boot/uefi.h"
#include "lib/format.h"
#include "lib/formats/vmm_image.h"
#include "lib/string.h"

/* Pool pages that do not grow with the files: stacks, control structures and upper page tables. */
#define POOL_BASE_SIZE (512 * KIB)
#define POOL_PER_CPU   (VMM_MAX_THREADS * (64 * KIB))
#define POOL_PER_GUEST (256 * KIB)
#define MAX_ARENA_SIZE GIB

extern const uint8_t hypervisor_elf[];
extern const uint64_t hypervisor_elf_size;

static uint64_t hypervisor_address(const struct arena *arena, const void *pointer)
{
    return BOOT_ARENA + (uint64_t)((const uint8_t *)pointer - arena->bytes);
}

static void *take(struct arena *arena, uint64_t size)
{
    void *bytes = arena->bytes + arena->used;
    arena->used += round_up(size, PAGE_SIZE);
    return bytes;
}

static const struct file *read_vmm(struct elf *elf, const char *path)
{
    const struct file *file = file_require(path);
    const char *problem = vmm_image_read(elf, file->bytes, file->size, arch_elf_machine);
    if (problem != NULL)
        refuse("%s cannot be the VMM: %s", path, problem);
    return file;
}

static struct boot_file describe_file(const char *path)
{
    struct boot_file result = {.is_log =
                                   memcmp(path, CONFIG_LOG_FILE, sizeof(CONFIG_LOG_FILE)) == 0};
    if (path[0] == '\0' || result.is_log)
        return result;

    const struct file *file = file_require(path);
    const char *name = path;
    for (const char *p = path; *p != '\0'; p++) {
        if (*p == '/' || *p == '\\')
            name = p + 1;
    }
    result.physical = (uint64_t)file->bytes;
    result.size = file->size;
    format(result.name, sizeof(result.name), "%s", name);
    return result;
}

/* A guest may write to its disk, so each has a copy of its own. */
static struct boot_file copy_file(const char *path)
{
    struct boot_file file = describe_file(path);

    if (file.is_log)
        refuse("disk= cannot be " CONFIG_LOG_FILE);
    if (file.size > 0)
        file.physical = (uint64_t)memcpy(allocate(file.size, PAGE_SIZE, "a copy of the disk"),
                                         (const void *)file.physical, file.size);
    return file;
}

/* Each section keeps a copy of its VMM's segments. Scenarios use the pool one after the other. */
static uint64_t size_for_scenarios(const struct config *config)
{
    uint64_t copies = 0;
    uint64_t pool = 0;
    uint64_t largest_pool = 0;

    for (size_t i = 0; i < config->count; i++) {
        const struct config_scenario *section = &config->scenarios[i];
        struct elf vmm;
        read_vmm(&vmm, section->vmm);
        for (size_t s = 0; s < vmm.segment_count; s++)
            copies += round_up(vmm.segments[s].file_size, PAGE_SIZE);

        uint64_t mapped = vmm_image_memory(&vmm) + describe_file(section->guest).size +
                          describe_file(section->initrd).size + describe_file(section->disk).size;
        uint64_t each =
            POOL_PER_GUEST + vmm_image_memory(&vmm) + mapped / (PAGE_SIZE / sizeof(uint64_t));
        pool = (section->joins ? pool : 0) + section->cpus * each;
        largest_pool = MAX(largest_pool, pool);
    }
    return copies + largest_pool + POOL_BASE_SIZE;
}

static void describe_guest(struct arena *arena, struct boot_guest *to,
                           const struct config_scenario *from)
{
    struct elf vmm;
    const struct file *file = read_vmm(&vmm, from->vmm);

    memcpy(to->cmdline, from->cmdline, sizeof(to->cmdline));
    to->control = from->control;
    to->limit_ms = (uint32_t)from->limit_ms;
    to->ram_size = from->ram_mib * MIB;
    to->image = describe_file(from->guest);
    to->initrd = describe_file(from->initrd);
    to->vmm_entry = vmm.entry;
    to->vmm_segment_count = vmm.segment_count;
    for (size_t i = 0; i < vmm.segment_count; i++) {
        const struct elf_segment *segment = &vmm.segments[i];
        void *copy = take(arena, segment->file_size);
        memcpy(copy, file->bytes + segment->file_offset, segment->file_size);
        to->vmm_segments[i] = (struct boot_segment){
            .address = segment->virtual_address,
            .memory_size = segment->memory_size,
            .data = hypervisor_address(arena, copy),
            .data_size = segment->file_size,
            .writable = segment->writable,
            .executable = segment->executable,
        };
    }
}

static void add_scenario(struct boot_record *record, const struct config_scenario *from,
                         const struct cpu_facts *facts)
{
    struct boot_scenario *to = &record->scenarios[record->scenario_count];
    struct decision decision;

    if (!policy_decide_here(&decision, facts, from->options)) {
        uint32_t line = from->option_lines[decision.error_at];
        if (line != 0)
            refuse("airlock.cfg, line %u: %s", line, decision.error);
        refuse("load options: %s", decision.error);
    }
    to->defences = decision.defences;
    describe_decision(&to->words, &decision, facts);
    to->trace = from->trace;
    if (record->scenario_count++ > 0)
        to->first_guest = to[-1].first_guest + to[-1].guest_count;
}

/* CPUs start once, so one scenario's nosmt holds for the whole boot. */
static bool turns_smt_off(const struct config *config, const struct cpu_facts *facts)
{
    struct decision decision;

    for (size_t i = 0; i < config->count; i++) {
        if (policy_decide_here(&decision, facts, config->scenarios[i].options) && decision.smt_off)
            return true;
    }
    return false;
}

/* To the latest scenario. */
static void add_guests(struct arena *arena, struct boot_record *record,
                       const struct config_scenario *from, bool smt_off)
{
    struct boot_scenario *scenario = &record->scenarios[record->scenario_count - 1];
    struct boot_guest *guests = &record->guests[scenario->first_guest + scenario->guest_count];

    if (from->cpu + from->cpus > record->processors.cpu_count)
        refuse("scenario %lu needs %lu CPUs, and this machine has %u%s", record->scenario_count,
               from->cpu + from->cpus, record->processors.cpu_count, smt_off ? " with nosmt" : "");
    describe_guest(arena, &guests[0], from);
    for (uint32_t i = 0; i < from->cpus; i++) {
        if (i > 0)
            guests[i] = guests[0];
        guests[i].cpu = (uint32_t)from->cpu + i;
        guests[i].disk = copy_file(from->disk);
        guests[i].ram_offset = scenario->ram_size;
        scenario->ram_size += round_up(guests[i].ram_size, LARGE_PAGE_SIZE);
        scenario->guest_count++;
    }
}

static uint64_t size_of_record(const struct config *config)
{
    uint64_t guests = 0;

    for (size_t i = 0; i < config->count; i++)
        guests += config->scenarios[i].cpus;
    return round_up(sizeof(struct boot_record) + guests * sizeof(struct boot_guest), PAGE_SIZE);
}

static void add_hypervisor(struct arena *arena, const struct elf *elf, uint64_t size)
{
    uint8_t *image = take(arena, size);
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        memcpy(image + (segment->virtual_address - BOOT_ARENA),
               hypervisor_elf + segment->file_offset, segment->file_size);
    }
    arena->entry = elf->entry;
}

struct arena arena_build(const struct config *config)
{
    struct elf hypervisor;
    const char *problem = elf_read(&hypervisor, hypervisor_elf, hypervisor_elf_size);
    if (problem != NULL)
        refuse("the built-in hypervisor is damaged: %s", problem);

    const struct elf_segment *last = &hypervisor.segments[hypervisor.segment_count - 1];
    uint64_t image_size =
        round_up(last->virtual_address + last->memory_size - BOOT_ARENA, PAGE_SIZE);
    uint64_t record_size = size_of_record(config);
    struct boot_processors processors;
    struct cpu_facts facts = arch_cpu_facts();
    bool smt_off = turns_smt_off(config, &facts);
    cpus_describe(&processors, config->max_cpus, !smt_off);
    facts.smt_active = cpus_have_siblings(&processors);

    struct arena arena = {.used = 0};
    arena.size = round_up(image_size + record_size + size_for_scenarios(config) +
                              processors.cpu_count * POOL_PER_CPU,
                          LARGE_PAGE_SIZE);
    if (arena.size > MAX_ARENA_SIZE)
        refuse("the VMMs of all scenarios together need more than 1 GiB");
    arena.bytes = allocate(arena.size, LARGE_PAGE_SIZE, "the hypervisor");
    add_hypervisor(&arena, &hypervisor, image_size);

    struct boot_record *record = take(&arena, record_size);
    uint64_t ram_size = 0;
    record->processors = processors;
    for (size_t i = 0; i < config->count; i++) {
        if (!config->scenarios[i].joins)
            add_scenario(record, &config->scenarios[i], &facts);
        add_guests(&arena, record, &config->scenarios[i], smt_off);
        ram_size = MAX(ram_size, record->scenarios[record->scenario_count - 1].ram_size);
    }
    record->cpu = describe_cpu(&facts);
    arch_find_errata(&record->cpu, &facts);
    screen_describe(&record->screen);
    record->arena_physical = (uint64_t)arena.bytes;
    record->pool_start = BOOT_ARENA + arena.used;
    record->pool_end = BOOT_ARENA + arena.size;
    record->ram_physical = (uint64_t)reserve(ram_size, LARGE_PAGE_SIZE, "the guest");
    arena.processors = &record->processors;
    arena.record = hypervisor_address(&arena, record);
    return arena;
}
