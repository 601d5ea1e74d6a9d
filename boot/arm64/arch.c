/* What the loader asks of an arm64 machine, and of its EL3 firmware. */
#include "boot/arch.h"

#include "abi/smccc.h"
#include "boot/cpus.h"
#include "boot/uefi.h"
#include "lib/qemu_virt.h"
#include "lib/string.h"

#define ACPI_MAKER_AT 9 /* in the root pointer */
#define QEMU_MAKER    "BOCHS "

const enum elf_machine arch_elf_machine = ELF_MACHINE_ARM64;

/* The hypervisor does not search for its serial port, so another board would hang without a word.
 */
static bool is_qemu(void)
{
    const EFI_GUID acpi = ACPI_20_TABLE_GUID;

    for (UINTN i = 0; i < uefi.system->NumberOfTableEntries; i++) {
        const EFI_CONFIGURATION_TABLE *entry = &uefi.system->ConfigurationTable[i];
        if (memcmp(&entry->VendorGuid, &acpi, sizeof(acpi)) == 0)
            return memcmp((const char *)entry->VendorTable + ACPI_MAKER_AT, QEMU_MAKER,
                          strlen(QEMU_MAKER)) == 0;
    }
    return false;
}

/* In the order that the convention prescribes: an older firmware may not know the later calls. */
static int32_t ask_about(uint32_t function)
{
    if (CALL_SERVICE(smc, PSCI_VERSION, 0) < PSCI_VERSION_1_0 ||
        CALL_SERVICE(smc, PSCI_FEATURES, SMCCC_VERSION) < 0 ||
        CALL_SERVICE(smc, SMCCC_VERSION, 0) < SMCCC_VERSION_1_1)
        return SMCCC_UNSUPPORTED;
    return CALL_SERVICE(smc, SMCCC_ARCH_FEATURES, function);
}

const char *arch_problem(void)
{
    uint64_t features = READ_SYSTEM(id_aa64pfr0_el1);

    if (!is_qemu())
        return "on arm64 Airlock knows only QEMU's machine virt, with ACPI";
    if (id_field(features, PFR0_EL2) == 0)
        return "this CPU has no EL2: start QEMU with -machine virtualization=on";
    if (READ_SYSTEM(currentel) != CURRENT_EL2 &&
        (id_field(features, PFR0_EL3) == 0 || ask_about(SMCCC_TAKE_EL2) != SMCCC_PRESENT))
        return "UEFI runs at EL1, and the firmware does not give EL2 away";
    return NULL;
}

struct cpu_facts arch_cpu_facts(void)
{
    return (struct cpu_facts){
        .architecture = ARCHITECTURE_ARM64,
        .arm64.midr = (uint32_t)READ_SYSTEM(midr_el1),
        .arm64.csv2 = id_field(READ_SYSTEM(id_aa64pfr0_el1), PFR0_CSV2),
        .arm64.ecbhb = id_field(READ_SYSTEM(id_aa64mmfr1_el1), MMFR1_ECBHB),
        .arm64.clrbhb = id_field(READ_SYSTEM(s3_0_c0_c6_2), ISAR2_CLRBHB), /* ID_AA64ISAR2_EL1 */
        .arm64.workaround_1 = ask_about(SMCCC_WORKAROUND_1),
        .arm64.workaround_3 = ask_about(SMCCC_WORKAROUND_3),
    };
}

void arch_find_errata(struct boot_cpu *described, const struct cpu_facts *facts)
{
    (void)facts;
    described->erratum_count = 0;
}

void arch_tell_lab(const char *text)
{
    for (; *text != '\0' && is_qemu() && lab_log_exists(LAB_ARM64_LOG); text++)
        lab_log_put(LAB_ARM64_LOG, (uint8_t)*text);
}

/* The other CPUs stay off. */
void cpus_describe(struct boot_processors *processors, uint64_t most, bool siblings)
{
    (void)most;
    (void)siblings;
    *processors =
        (struct boot_processors){.ticks_per_second = READ_SYSTEM(cntfrq_el0), .cpu_count = 1};
}

bool cpus_have_siblings(const struct boot_processors *processors)
{
    (void)processors;
    return false;
}
