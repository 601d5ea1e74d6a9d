/* Counts a test guest's checks and reports them. Only failures, skips and the total are printed. */
#ifndef TESTS_GUESTS_SUPPORT_CHECK_H
#define TESTS_GUESTS_SUPPORT_CHECK_H

#include "guest/runtime/runtime.h"

/* Each guest defines this, for its last line. */
extern const char guest_name[];

/* Names the checks that follow: a failure shows this text before the check's own name. */
void check_group(const char *pattern, ...) PRINTF_LIKE(1);

void check(const char *name, uint64_t got, uint64_t wanted);
void skip(const char *name, const char *reason);

/*
 * Whether the command line says xcr0=lost, in which case `name` counts as skipped. A guest cannot
 * tell by itself that it runs under KVM inside QEMU's emulator.
 */
bool skipped_for_lost_xcr0(const char *cmdline, const char *name);

/* Prints the total. The result is the exit status: 0 if checks ran and none failed. */
uint8_t check_report(void);

#endif
