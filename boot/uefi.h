/* The few UEFI services that the loader needs. */
#ifndef BOOT_UEFI_H
#define BOOT_UEFI_H

#include "lib/base.h"

#include <efi.h>

struct uefi {
    EFI_HANDLE image;
    EFI_LOADED_IMAGE *loaded_image;
    EFI_SYSTEM_TABLE *system;
    EFI_BOOT_SERVICES *services;
};

extern struct uefi uefi;

void uefi_open(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);

void uefi_show(const char *text);

/* Shows one sentence, gives back all memory and returns to UEFI. */
noreturn void refuse(const char *pattern, ...) PRINTF_LIKE(1);

/* Whole pages, or a refusal that names `purpose`. The last two also zero them. */
void *reserve(uint64_t size, uint64_t alignment, const char *purpose);
void *allocate(uint64_t size, uint64_t alignment, const char *purpose);
void *allocate_below(uint64_t limit, uint64_t size, const char *purpose);

/* Ends boot services; afterwards nothing else here may be called. */
void uefi_leave(void);

#endif
