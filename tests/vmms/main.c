/* Picks the case, and reports to the hypervisor. */
#include "lib/format.h"
#include "lib/string.h"
#include "tests/vmms/probe.h"

#define CASE_KEY "do="

const struct vmm_start *start;
struct vmm_record *record;

void log_text(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    vformat(record->text, sizeof(record->text), pattern, arguments);
    va_end(arguments);
    call(VMM_CALL_LOG, 0, 0);
}

noreturn void stop(enum vmm_stop how, uint8_t status, const char *reason)
{
    format(record->text, sizeof(record->text), "%s", reason);
    call(VMM_CALL_STOP, how, status);
    __builtin_trap();
}

static bool differed;

void expect_equal(const char *name, uint64_t got, uint64_t wanted)
{
    if (got != wanted)
        log_text("FAIL %s: got 0x%lx, wanted 0x%lx", name, got, wanted);
    differed |= got != wanted;
}

noreturn void finish(void)
{
    stop(VMM_STOP_EXITED, differed ? PROBE_FAILED : PROBE_PASSED,
         differed ? "probe: not as expected" : "probe: all as expected");
}

static bool is_chosen(const char *name)
{
    char wanted[VMM_NAME_SIZE];
    size_t length = format(wanted, sizeof(wanted), CASE_KEY "%s", name);
    const char *cmdline = start->cmdline;
    size_t end = strlen(cmdline);

    for (size_t at = 0; at + length <= end; at++) {
        bool is_word = (at == 0 || cmdline[at - 1] == ' ') &&
                       (at + length == end || cmdline[at + length] == ' ');
        if (is_word && memcmp(cmdline + at, wanted, length) == 0)
            return true;
    }
    return false;
}

noreturn void probe_main(const struct vmm_start *given)
{
    start = given;
    record = (struct vmm_record *)given->record;

    if (is_chosen("fresh"))
        check_fresh();
    if (is_chosen("bad-calls"))
        try_bad_calls();
    if (is_chosen("collect"))
        check_collecting();
    if (is_chosen("events"))
        check_events();
    if (is_chosen("timer-sweep"))
        sweep_timer();
    if (is_chosen("threads"))
        check_threads();
    if (is_chosen("denied"))
        check_denied();
    if (is_chosen("thread-fault"))
        fault_in_thread();

    for (const struct probe_case *chosen = forbidden_cases; chosen->name; chosen++) {
        if (!is_chosen(chosen->name))
            continue;
        guest_start();
        /* This line tells a stop for the right reason from one on the way here. */
        log_text("probe: trying %s", chosen->name);
        chosen->run();
        survived();
    }
    stop(VMM_STOP_REFUSED, 0, "probe: the command line needs " CASE_KEY "NAME, with a known case");
}
