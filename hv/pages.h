/* The pool of free pages. There is no freeing: a scenario's pages all go back at once. */
#ifndef HV_PAGES_H
#define HV_PAGES_H

#include "abi/boot.h"
#include "lib/base.h"

void pages_init(const struct boot_record *boot);

/* Zeroed and physically contiguous. */
void *pages_take(uint64_t size);

/* What was taken before pages_keep stays; pages_release frees all that was taken since. */
void pages_keep(void);
void pages_release(void);

/* Both work inside the arena only. */
uint64_t to_physical(const void *pointer);
void *from_physical(uint64_t physical);

#endif
