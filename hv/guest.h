/* A guest together with its VMM: they start and stop as one. */
#ifndef HV_GUEST_H
#define HV_GUEST_H

#include "abi/boot.h"
#include "hv/console.h"
#include "hv/log.h"

struct guest {
    const struct boot_guest *plan;
    uint32_t index; /* in its scenario */
    uint64_t *vmm_space;
    uint64_t ram_tables; /* physical */
    struct vmm_record *record;
    struct thread *thread; /* the one that runs the guest */
    struct console console;
    _Atomic bool loaded; /* the VMM has set its state */

    _Atomic bool stopped;
    enum vmm_stop how;
    uint8_t status;
    char reason[LOG_LINE_SIZE];
};

/* Builds a zeroed guest's memory and its VMM's. It runs when its CPU's scheduler does. */
void guest_start(struct guest *guest, const struct boot_guest *plan, uint32_t index,
                 uint64_t ram_physical);

bool guests_running(void);

/* Stops any guest, unless it has stopped already. Its threads are not run again. */
void guest_end(struct guest *guest, enum vmm_stop how, uint8_t status, const char *reason);

/* Both stop the guest that this CPU is running, and every thread of its VMM. Others carry on. */
noreturn void guest_stop(enum vmm_stop how, uint8_t status, const char *reason);
noreturn void guest_fault(const char *pattern, ...) PRINTF_LIKE(1);

#endif
