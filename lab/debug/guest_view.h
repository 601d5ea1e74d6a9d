/*
 * A guest's memory, for gdb. QEMU's x86 stub ignores nested paging: it takes a guest's physical
 * addresses for the host's, and would show wrong stacks and variables. So the lab translates.
 */
#ifndef LAB_DEBUG_GUEST_VIEW_H
#define LAB_DEBUG_GUEST_VIEW_H

#include "lib/base.h"

struct guest_view {
    int stub;
    uint64_t ram_start, ram_end; /* host-physical; both 0 before there is a guest */
    uint64_t host_address;       /* only the host's page tables map this address ... */
    uint64_t host_word;          /* ... to this word */
};

/* The reply to a request for memory while guest code is stopped. NULL leaves it to the stub. */
const char *guest_view_answer(const struct guest_view *view, const char *request);

#endif
