/* It asks UEFI's MP services (PI specification, volume 2), since Bochs has no ACPI tables. */
#include "boot/cpus.h"

#include "boot/uefi.h"
#include "lib/x86.h"

#define IS_BOOT_CPU BIT(0)
#define IS_USABLE   (BIT(1) | BIT(2)) /* enabled and healthy */

#define PACKAGE_SHIFT 16

#define STALL_US          4000
#define STALLS_PER_SECOND (1000000 / STALL_US)
#define STALLS            5

struct processor {
    UINT64 id;
    UINT32 flags;
    UINT32 package, core, thread;
    UINT32 extended[6];
};

struct mp_services {
    EFI_STATUS(EFIAPI *count)(struct mp_services *self, UINTN *all, UINTN *enabled);
    EFI_STATUS(EFIAPI *describe)(struct mp_services *self, UINTN number, struct processor *result);
};

/* A stall can only overrun, so the shortest is the truest. */
static uint64_t measure_clock(void)
{
    uint64_t least = UINT64_MAX;

    for (unsigned i = 0; i < STALLS; i++) {
        uint64_t start = rdtsc();
        uefi.services->Stall(STALL_US);
        uint64_t ticks = rdtsc() - start;
        least = MIN(least, ticks);
    }
    return least * STALLS_PER_SECOND;
}

enum rank {
    RANK_BOOT_CPU,
    RANK_ITS_SIBLING,
    RANK_OTHER,
    RANK_COUNT,
};

static bool has_core(const struct boot_processors *processors, uint32_t count, uint32_t core)
{
    for (uint32_t i = 0; i < count; i++) {
        if (processors->cpus[i].core == core)
            return true;
    }
    return false;
}

static void list_cpus(struct boot_processors *processors, struct mp_services *services,
                      uint64_t most, bool siblings)
{
    UINTN count = 0;
    UINTN enabled = 0;

    services->count(services, &count, &enabled);
    for (enum rank wanted = RANK_BOOT_CPU; wanted < RANK_COUNT; wanted++) {
        for (UINTN i = 0; i < count && processors->cpu_count < most; i++) {
            struct processor cpu;
            if (EFI_ERROR(services->describe(services, i, &cpu)))
                continue;

            struct boot_place place = {(uint32_t)cpu.id, cpu.package << PACKAGE_SHIFT | cpu.core};
            enum rank rank = cpu.flags & IS_BOOT_CPU                  ? RANK_BOOT_CPU
                             : place.core == processors->cpus[0].core ? RANK_ITS_SIBLING
                                                                      : RANK_OTHER;
            if (!siblings && has_core(processors, processors->cpu_count, place.core))
                continue;
            if (rank == wanted && (rank == RANK_BOOT_CPU || (cpu.flags & IS_USABLE) == IS_USABLE))
                processors->cpus[processors->cpu_count++] = place;
        }
    }
}

/* For the log: 0, 1, 2 and so on, in place of UEFI's package and core. */
static void number_cores(struct boot_processors *processors)
{
    uint32_t seen[VMM_MAX_CPUS];
    uint32_t count = 0;

    for (uint32_t i = 0; i < processors->cpu_count; i++) {
        uint32_t number = 0;
        seen[count] = processors->cpus[i].core;
        while (seen[number] != seen[count])
            number++;
        count += number == count;
        processors->cpus[i].core = number;
    }
}

void cpus_describe(struct boot_processors *processors, uint64_t most, bool siblings)
{
    EFI_GUID guid = {0x3fdda605, 0xa76e, 0x4f46, {0xad, 0x29, 0x12, 0xf4, 0x53, 0x1b, 0x3d, 0x08}};
    struct mp_services *services = NULL;

    *processors = (struct boot_processors){.ticks_per_second = measure_clock()};
    if (!EFI_ERROR(uefi.services->LocateProtocol(&guid, NULL, (void **)&services)))
        list_cpus(processors, services, most, siblings);
    if (processors->cpu_count == 0)
        processors->cpus[processors->cpu_count++].id = cpuid(1, 0).ebx >> CPUID_1_EBX_APIC_ID_SHIFT;
    number_cores(processors);
}

bool cpus_have_siblings(const struct boot_processors *processors)
{
    for (uint32_t i = 0; i < processors->cpu_count; i++) {
        if (has_core(processors, i, processors->cpus[i].core))
            return true;
    }
    return false;
}
