/* The audit of the running kernel: the same VMM and attacker on its KVM, with the timing probe. */
#include "lab/audit/audit.h"
#include "lab/engine/kvm.h"
#include "lab/measure/native.h"
#include "lab/system/fail.h"
#include "lab/system/this_cpu.h"
#include "lib/measure/cpu_name.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

struct measurement {
    struct session session; /* first, so that it leads back here */
    char *cmdline;
    struct run run;
};

static void on_line(struct session *session, const char *line)
{
    struct measurement *measurement = (struct measurement *)session;
    struct text rest = text_of(line);

    if (text_take(&rest, LAB_LOG_TEXT LAB_LOG_VMM LAB_LOG_MEASURED) &&
        run_parse(&measurement->run, rest))
        session->state = SESSION_DONE;
    else if (session->last_words[0] == '\0')
        snprintf(session->last_words, sizeof(session->last_words), "%s", line);
}

/* The VMM takes an emulator's place in the session, and so has its deadline and its end. */
static void start(struct session *session)
{
    const struct measurement *measurement = (struct measurement *)session;
    struct path vmm = built_file("audit/" AUDITOR_VMM);
    struct path attacker = built_file("guests/attacker.elf");
    struct path device = kvm_device();

    session->console.port = -1;
    session->booting = "measuring on this machine's KVM";
    session_launch(
        session, (const char *[]){vmm.text, device.text, attacker.text, measurement->cmdline, NULL},
        -1, on_line);
}

static struct run from_guest(const struct audit *audit, size_t training)
{
    static const struct engine engine = {.name = AUDIT_ON_KVM, .start = start};
    static const struct job no_scenarios;
    struct measurement *measurement = must_zeros(1, sizeof(*measurement));

    measurement->session.engine = &engine;
    measurement->session.job = &no_scenarios;
    measurement->cmdline = must_format("measure=1 training=%s rounds=%lu laps=0",
                                       trainings[training].name, audit->rounds);
    sessions_run(&measurement->session, 1, audit->timeout);
    if (measurement->session.state != SESSION_DONE)
        fail(STATUS_CHECK_FAILED, "cannot measure on this machine's KVM: %s",
             measurement->session.error);

    struct run run = measurement->run;
    free(measurement->cmdline);
    free(measurement);
    return run;
}

static void ask_kernel(struct audit *audit)
{
    static struct utsname system;
    const char *cmdline = kernel_says("/proc/cmdline");

    if (uname(&system) != 0)
        fail(STATUS_BAD_CALL, "cannot ask for the kernel's release: %s", strerror(errno));
    audit->release = system.release;
    audit->version = system.version;
    audit->cmdline = cmdline != NULL ? cmdline : "";
    audit->status = kernel_says(KERNEL_VULNERABILITIES "vmscape");
    if (!claim_read(&audit->claim, audit->status, NULL))
        fail(STATUS_CHECK_FAILED, CLAIM_UNKNOWN, audit->status);

    struct cpu_facts facts = this_cpu_facts();
    struct decision claimed = {.defences.flush = audit->claim.defence,
                               .status = audit->status != NULL ? audit->status : ""};
    audit->nesting_note = policy_nesting_note(&claimed, &facts);
}

void audit_measure(struct audit *audit)
{
    struct measurements runs = {.real_cpu = !cpu_name_read().emulated};

    if (kvm_device_problem() != NULL)
        fail(STATUS_BAD_CALL, "the kvm engine cannot run here: %s", kvm_device_problem());
    ask_kernel(audit);
    runs.untrained = from_guest(audit, LAB_TRAINING_NONE);
    for (uint32_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        if (!is_measured(training, DEFENCE_NONE))
            continue;
        runs.from_guest[training] = from_guest(audit, training);
        runs.in_process[training] = native_run(training, NO_STAND_IN);
    }
    audit_judge(audit, &runs);
}
