#include "lab/audit/audit.h"

#include "lab/commands/commands.h"
#include "lab/html/page.h"
#include "lab/report/expect.h"
#include "lab/report/json.h"
#include "lab/system/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MEASURED_ROUNDS 1000

/* With one space between words, so that a command line may come from a file as it was saved. */
static char *kernel_options(const struct audit_machine *machine, const char *cmdline)
{
    char *all = must_format("%s%s", machine->options, cmdline != NULL ? cmdline : "");
    size_t length = 0;

    for (char *at = all; *at != '\0'; at++) {
        if (strchr("\t\r\n", *at) != NULL)
            *at = ' ';
        if (*at != ' ' || (length > 0 && all[length - 1] != ' '))
            all[length++] = *at;
    }
    all[length - (length > 0 && all[length - 1] == ' ')] = '\0';
    return all;
}

static const struct linux_files *find_kernel(const char *path)
{
    static struct linux_files files;

    if (path == NULL && !linux_has_debian())
        fail(STATUS_BAD_CALL, "%s",
             with_advice("name a kernel with --kernel PATH, or have Debian's unpacked",
                         REMEDY_NESTED));
    if (path == NULL)
        return linux_debian();
    linux_files_find(&files, path);
    return &files;
}

static void trace_kernel(struct audit *audit, const struct arguments *arguments)
{
    const char *const *given = arguments->given;
    const struct audit_machine *machine = audit_machine_for(arguments->engine, arguments->profile);
    const struct linux_files *kernel = find_kernel(given[FLAG_KERNEL]);

    engine_choose(machine->engine->name, true);
    audit->machine = machine;
    audit->profile =
        arguments->profile != NULL ? arguments->profile : profile_named(text_of(machine->profile));
    audit->options = kernel_options(machine, given[FLAG_CMDLINE]);
    audit->rounds = arguments->rounds;

    FILE *saved = given[FLAG_TRACE] != NULL ? output_open(given[FLAG_TRACE], "trace") : NULL;
    FILE *page = given[FLAG_HTML] != NULL ? output_open(given[FLAG_HTML], "page") : NULL;
    FILE *trace = scratch_file();

    audit_trace(audit, kernel, trace);
    if (saved != NULL) {
        if (!trace_join(saved, &trace, 1))
            fail(STATUS_BAD_CALL, "cannot write %s: %s", given[FLAG_TRACE], strerror(errno));
        output_commit(saved);
    }
    if (page != NULL)
        page_write(page, &audit->report, trace);
    audit_compare(audit);
}

static void measure_kernel(struct audit *audit, const struct arguments *arguments)
{
    const char *const *given = arguments->given;

    if (given[FLAG_KERNEL] || given[FLAG_CMDLINE] || given[FLAG_PROFILE] || given[FLAG_TRACE] ||
        given[FLAG_HTML])
        fail(STATUS_BAD_CALL, "--engine kvm measures the running kernel, and so takes none of "
                              "--kernel, --cmdline, --profile, --trace and --html");
    audit->rounds = given[FLAG_ROUNDS] != NULL ? arguments->rounds : MEASURED_ROUNDS;
    audit_measure(audit);
}

static int run_audit(const struct arguments *arguments)
{
    static struct audit audit = {.report.options = "", .airlock.options = ""};

    json_t *expected = expect_load(arguments->given[FLAG_EXPECT]);

    audit.timeout = arguments->timeout;
    if (strcmp(arguments->engine, AUDIT_ON_KVM) == 0)
        measure_kernel(&audit, arguments);
    else
        trace_kernel(&audit, arguments);
    if (arguments->given[FLAG_JSON] != NULL)
        json_print(audit_json(&audit));
    else
        audit_print(&audit);
    int status =
        audit.verdict == AUDIT_DOES_NOT_HOLD ? STATUS_CHECK_FAILED : report_verdict(&audit.report);
    return expect_compare(expected, audit_json(&audit)) | status;
}

const struct command audit_command = {
    .name = "audit",
    .usage = "[OPTIONS]",
    .summary = "Check that a Linux kernel does what its VMSCAPE status says",
    .flags = BIT(FLAG_CMDLINE) | BIT(FLAG_ENGINE) | BIT(FLAG_EXPECT) | BIT(FLAG_HTML) |
             BIT(FLAG_JSON) | BIT(FLAG_KERNEL) | BIT(FLAG_PROFILE) | BIT(FLAG_ROUNDS) |
             BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE),
    .run = run_audit,
};
