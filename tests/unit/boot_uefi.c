/* The loader against made-up boot services. */
#include "tests/unit/unit.h"

#include "boot/uefi.c" /* NOLINT(bugprone-suspicious-include): it needs the EFI headers */

#include <stdio.h>

#define STRIDE (sizeof(EFI_MEMORY_DESCRIPTOR) + 24)

static struct {
    UINTN descriptors, key;
    unsigned refusals, attempts;
    bool has_left;
    UINTN pages_held;
    char told[MESSAGE_SIZE];
    jmp_buf exited;
} fake;

static _Alignas(PAGE_SIZE) uint8_t memory[64 * KIB];

void arch_tell_lab(const char *text)
{
    size_t used = strlen(fake.told);
    snprintf(fake.told + used, sizeof(fake.told) - used, "%s", text);
}

static void change_map(UINTN more)
{
    fake.descriptors += more;
    fake.key++;
}

static EFI_STATUS EFIAPI get_map(UINTN *size, EFI_MEMORY_DESCRIPTOR *map, UINTN *key, UINTN *stride,
                                 UINT32 *version)
{
    bool fits = *size >= fake.descriptors * STRIDE;

    *size = fake.descriptors * STRIDE;
    *stride = STRIDE;
    *version = 1;
    if (!fits)
        return EFI_BUFFER_TOO_SMALL;
    assert_true(range_fits((uint64_t)map - (uint64_t)memory, *size, fake.pages_held * PAGE_SIZE));
    *key = fake.key;
    return EFI_SUCCESS;
}

static EFI_STATUS EFIAPI allocate_pages(EFI_ALLOCATE_TYPE where, EFI_MEMORY_TYPE type, UINTN pages,
                                        EFI_PHYSICAL_ADDRESS *address)
{
    (void)where;
    (void)type;
    assert_int_equal(fake.attempts, 0); /* UEFI forbids it after a first attempt to leave */
    if ((fake.pages_held + pages) * PAGE_SIZE > sizeof(memory))
        return EFI_OUT_OF_RESOURCES;
    *address = (uint64_t)memory + fake.pages_held * PAGE_SIZE;
    fake.pages_held += pages;
    change_map(2);
    return EFI_SUCCESS;
}

static EFI_STATUS EFIAPI free_pages(EFI_PHYSICAL_ADDRESS address, UINTN pages)
{
    (void)address;
    fake.pages_held -= pages;
    return EFI_SUCCESS;
}

/* As if a timer event had allocated memory just before. */
static EFI_STATUS EFIAPI exit_services(EFI_HANDLE image, UINTN key)
{
    (void)image;
    if (fake.attempts++ < fake.refusals)
        change_map(20);
    fake.has_left = key == fake.key;
    return fake.has_left ? EFI_SUCCESS : EFI_INVALID_PARAMETER;
}

static EFI_STATUS EFIAPI exit_image(EFI_HANDLE image, EFI_STATUS status, UINTN size, CHAR16 *data)
{
    (void)image;
    (void)size;
    assert_null(data);
    assert_true(EFI_ERROR(status));
    longjmp(fake.exited, 1);
}

static EFI_STATUS EFIAPI stall(UINTN microseconds)
{
    (void)microseconds;
    return EFI_SUCCESS;
}

static EFI_STATUS EFIAPI show(SIMPLE_TEXT_OUTPUT_INTERFACE *screen, CHAR16 *text)
{
    (void)screen;
    assert_non_null(text);
    return EFI_SUCCESS;
}

static void start_uefi(unsigned refusals)
{
    static EFI_BOOT_SERVICES services = {
        .GetMemoryMap = get_map,
        .AllocatePages = allocate_pages,
        .FreePages = free_pages,
        .ExitBootServices = exit_services,
        .Exit = exit_image,
        .Stall = stall,
    };
    static SIMPLE_TEXT_OUTPUT_INTERFACE screen = {.OutputString = show};
    static EFI_SYSTEM_TABLE system = {.ConOut = &screen};

    memset(&fake, 0, sizeof(fake));
    fake.descriptors = 2 * PAGE_SIZE / STRIDE; /* so that rounding to pages leaves no room */
    fake.refusals = refusals;
    allocation_count = 0;
    uefi = (struct uefi){.system = &system, .services = &services};
}

TEST(leaving_is_tried_again_while_the_map_grows)
{
    for (unsigned refusals = 0; refusals < 4; refusals++) {
        start_uefi(refusals);
        if (setjmp(fake.exited) != 0)
            fail_msg("%s", fake.told);
        uefi_leave();
        assert_true(fake.has_left);
        assert_int_equal(fake.attempts, refusals + 1);
    }
}

TEST(a_firmware_that_never_lets_go_is_named)
{
    start_uefi(UINT32_MAX);
    if (setjmp(fake.exited) == 0)
        uefi_leave();
    assert_int_equal(fake.attempts, LEAVE_ATTEMPTS);
    assert_contains(fake.told, "ExitBootServices keeps failing");
}

TEST(too_little_memory_is_refused_by_its_purpose_and_the_rest_given_back)
{
    start_uefi(0);
    allocate(PAGE_SIZE, PAGE_SIZE, "the options");
    if (setjmp(fake.exited) == 0)
        reserve(129 * MIB, LARGE_PAGE_SIZE, "the guest");
    assert_contains(fake.told, "no 129 MiB of memory free in one piece for the guest");
    assert_int_equal(fake.pages_held, 0);
}
