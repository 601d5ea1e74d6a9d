/*
 * Linked around the real loader, this plays a UEFI that OVMF is not. If there is memory above
 * 4 GiB, the loader runs there and gets all its pages there. It leaves with CR0.NE clear, and
 * with CET checking indirect branches if the CPU can.
 */
#include "boot/bridge.h"
#include "boot/uefi.h"
#include "lib/string.h"
#include "lib/x86.h"

#define HIGH_MEMORY (4 * GIB)

#define CPUID_7_EDX_IBT BIT(20)
#define MSR_S_CET       0x6a2
#define S_CET_BRANCHES  BIT(2)

#define DYNAMIC_END         0
#define DYNAMIC_RELOCATIONS 7
#define DYNAMIC_THEIR_SIZE  8

struct relocation {
    uint64_t offset, kind, addend;
};

/* The linker gives these names. */
EFI_STATUS odd_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system) __asm__("__wrap_efi_main");
EFI_STATUS real_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system) __asm__("__real_efi_main");
void odd_cross(const struct arena *arena, uint64_t tables) __asm__("__wrap_bridge_cross");
void real_cross(const struct arena *arena, uint64_t tables) __asm__("__real_bridge_cross");
extern const uint64_t dynamic[][2] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

static EFI_ALLOCATE_PAGES real_allocate;
static EFI_PHYSICAL_ADDRESS next_high = HIGH_MEMORY;

static EFI_STATUS EFIAPI allocate_high(EFI_ALLOCATE_TYPE where, EFI_MEMORY_TYPE type, UINTN pages,
                                       EFI_PHYSICAL_ADDRESS *address)
{
    if (where != AllocateAnyPages)
        return real_allocate(where, type, pages, address);
    *address = next_high;
    next_high += pages * PAGE_SIZE;
    return real_allocate(AllocateAddress, type, pages, address);
}

static uint64_t dynamic_value(uint64_t tag)
{
    size_t i = 0;

    while (dynamic[i][0] != tag && dynamic[i][0] != DYNAMIC_END)
        i++;
    return dynamic[i][1];
}

static EFI_STATUS run_high(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    static EFI_SYSTEM_TABLE odd_system;
    static EFI_BOOT_SERVICES odd_services;

    odd_services = *system->BootServices;
    odd_services.AllocatePages = allocate_high;
    odd_system = *system;
    odd_system.BootServices = &odd_services;
    return real_main(image, &odd_system);
}

EFI_STATUS odd_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    EFI_PHYSICAL_ADDRESS copy = 0;

    uefi_open(image, system);
    real_allocate = uefi.services->AllocatePages;
    uint64_t base = (uint64_t)uefi.loaded_image->ImageBase;
    uint64_t size = round_up(uefi.loaded_image->ImageSize, PAGE_SIZE);
    if (EFI_ERROR(allocate_high(AllocateAnyPages, EfiLoaderCode, size / PAGE_SIZE, &copy)))
        return real_main(image, system);

    const struct relocation *relocations =
        (const void *)(base + dynamic_value(DYNAMIC_RELOCATIONS));
    memcpy((void *)copy, (const void *)base, size);
    for (size_t i = 0; i < dynamic_value(DYNAMIC_THEIR_SIZE) / sizeof(*relocations); i++)
        *(uint64_t *)(copy + relocations[i].offset) += copy - base;
    return ((__typeof__(&run_high))((uint64_t)run_high + copy - base))(image, system);
}

void odd_cross(const struct arena *arena, uint64_t tables)
{
    __asm__ volatile("cli");
    if (cpuid(7, 0).edx & CPUID_7_EDX_IBT) {
        __asm__ volatile("wrmsr" : : "c"(MSR_S_CET), "a"(S_CET_BRANCHES), "d"(0));
        WRITE_REGISTER(cr0, READ_REGISTER(cr0) | CR0_WP);
        WRITE_REGISTER(cr4, READ_REGISTER(cr4) | CR4_CET);
    }
    WRITE_REGISTER(cr0, READ_REGISTER(cr0) & ~CR0_NE);
    real_cross(arena, tables);
}
