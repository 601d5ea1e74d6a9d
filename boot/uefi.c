#include "boot/uefi.h"

#include "abi/boot.h"
#include "abi/lab.h"
#include "boot/arch.h"
#include "lib/format.h"
#include "lib/formats/config.h"
#include "lib/string.h"

#define MESSAGE_SIZE       512
#define TIME_TO_READ_US    (5 * UINT64_C(1000000))
#define MAX_ALLOCATIONS    (4 * BOOT_MAX_SCENARIOS + CONFIG_MAX_DISKS + 16)
#define ANYWHERE           0
#define LEAVE_ATTEMPTS     8
#define SPARE_MAP_CAPACITY (16 * KIB)

struct uefi uefi;

static struct {
    EFI_PHYSICAL_ADDRESS address;
    UINTN pages;
} allocations[MAX_ALLOCATIONS];
static size_t allocation_count;

void uefi_open(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    EFI_GUID loaded_image = LOADED_IMAGE_PROTOCOL;

    uefi.image = image;
    uefi.system = system;
    uefi.services = system->BootServices;
    if (EFI_ERROR(uefi.services->HandleProtocol(image, &loaded_image, (void **)&uefi.loaded_image)))
        refuse("the firmware does not say where Airlock was loaded from");
}

void uefi_show(const char *text)
{
    for (; *text != '\0'; text++) {
        CHAR16 character[] = {(uint8_t)*text, 0};
        uefi.system->ConOut->OutputString(uefi.system->ConOut, character);
    }
}

void refuse(const char *pattern, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, pattern);
    vformat(message, sizeof(message), pattern, arguments);
    va_end(arguments);

    uefi_show("Airlock: ");
    uefi_show(message);
    uefi_show(".\r\n");
    arch_tell_lab(LAB_LOG_FATAL);
    arch_tell_lab(message);
    arch_tell_lab("\n");

    /* A boot menu clears the screen as soon as it is back. */
    uefi.services->Stall(TIME_TO_READ_US);
    for (size_t i = 0; i < allocation_count; i++)
        uefi.services->FreePages(allocations[i].address, allocations[i].pages);
    uefi.services->Exit(uefi.image, EFI_ABORTED, 0, NULL);
    __builtin_trap();
}

static void *reserve_up_to(EFI_PHYSICAL_ADDRESS address, EFI_MEMORY_TYPE type, uint64_t size,
                           uint64_t alignment, const char *purpose)
{
    uint64_t whole = round_up(MAX(size, 1), PAGE_SIZE);
    UINTN pages = (whole + alignment - PAGE_SIZE) / PAGE_SIZE;
    EFI_ALLOCATE_TYPE where = address == ANYWHERE ? AllocateAnyPages : AllocateMaxAddress;

    if (allocation_count == MAX_ALLOCATIONS ||
        EFI_ERROR(uefi.services->AllocatePages(where, type, pages, &address)))
        refuse("this machine has no %lu MiB of memory free in one piece for %s",
               round_up(size, MIB) / MIB, purpose);
    allocations[allocation_count].address = address;
    allocations[allocation_count++].pages = pages;
    return (void *)round_up(address, alignment);
}

void *reserve(uint64_t size, uint64_t alignment, const char *purpose)
{
    return reserve_up_to(ANYWHERE, EfiLoaderData, size, alignment, purpose);
}

void *allocate_below(uint64_t limit, uint64_t size, const char *purpose)
{
    return memset(reserve_up_to(limit - 1, EfiLoaderCode, size, PAGE_SIZE, purpose), 0, size);
}

void *allocate(uint64_t size, uint64_t alignment, const char *purpose)
{
    return memset(reserve(size, alignment, purpose), 0, round_up(size, PAGE_SIZE));
}

/*
 * The map's content is of no use, since all our memory is allocated by now, but leaving takes its
 * current key. A timer event can change the map in between, hence the retries; after the first
 * attempt nothing can be allocated or printed, hence the spare capacity.
 */
void uefi_leave(void)
{
    UINTN capacity = 0;
    UINTN key = 0;
    UINTN stride = 0;
    UINT32 version = 0;

    uefi.services->GetMemoryMap(&capacity, NULL, &key, &stride, &version);
    capacity += SPARE_MAP_CAPACITY;
    void *map = allocate(capacity, PAGE_SIZE, "the memory map");

    for (unsigned attempt = 0; attempt < LEAVE_ATTEMPTS; attempt++) {
        UINTN size = capacity;
        if (!EFI_ERROR(uefi.services->GetMemoryMap(&size, map, &key, &stride, &version)) &&
            !EFI_ERROR(uefi.services->ExitBootServices(uefi.image, key)))
            return;
    }
    refuse("the firmware does not let go of the machine (ExitBootServices keeps failing)");
}
