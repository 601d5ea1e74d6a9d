#include "lab/demo/smt.h"

#include "lab/demo/recording.h"
#include "lab/engine/attacker.h"
#include "lab/engine/boot_options.h"
#include "lab/engine/platform.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lib/speculation.h"

#include <stdlib.h>
#include <string.h>

#define NAME_WIDTH 11
#define ROW_HEAD   "%-11s%-15s%-7s"

/*
 * The exit path has no bearing on a planted target, so one run serves every profile. eIBRS is
 * turned off because the policy selects no STIBP beside it.
 */
static void add_run(struct job *job, enum defence defence, bool stibp,
                    const struct arguments *arguments)
{
    struct path attacker = platform_file(ARCHITECTURE_X86, "guests/attacker.elf");
    char *cmdline = must_format("training=%s rounds=%lu", trainings[LAB_TRAINING_SIBLING].name,
                                arguments->rounds);
    char *options =
        must_format("%s spectre_v2=retpoline spectre_v2_user=%s flush=%s", arguments->options,
                    stibp ? "on" : "off", defence_kinds[defence].name);

    job_add(job, &(struct request){.guest = attacker.text,
                                   .cmdline = cmdline,
                                   .options = options,
                                   .ram_mib = ATTACKER_MIB,
                                   .cpus = 2});
    free(options);
    free(cmdline);
}

void smt_record(struct report *report, const struct arguments *arguments)
{
    static struct recording recording;

    arguments_allow(arguments,
                    BIT(FLAG_APPEND) | BIT(FLAG_ENGINE) | BIT(FLAG_EXPECT) | BIT(FLAG_JSON) |
                        BIT(FLAG_PROFILE) | BIT(FLAG_ROUNDS) | BIT(FLAG_TIMEOUT) | BIT(FLAG_TRACE),
                    "demo smt");
    if (architecture_asked(arguments) != ARCHITECTURE_X86)
        fail(STATUS_BAD_CALL, "demo smt is for x86, since the arm64 port runs on one CPU");
    if (strcasestr(arguments->options, "spectre_v2") != NULL)
        fail(STATUS_BAD_CALL,
             "--append: the smt demo sets spectre_v2= and spectre_v2_user= itself");
    boot_options_leave_choice(arguments->options, ARCHITECTURE_X86, "smt demo");

    recording.jobs[INTEL].traced = true;
    for (int stibp = 0; stibp <= 1; stibp++) {
        for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
            if (defence_is_compared(defence, ARCHITECTURE_X86))
                add_run(&recording.jobs[INTEL], defence, stibp, arguments);
        }
    }
    recording_run(&recording, engine_in_step(arguments, "demo smt"), arguments);
    report_add_trace(report, recording.traces[0], "the demo's trace", arguments->profile);
    for (size_t i = 0; i < report->scenario_count; i++) {
        bool asked = 2 * i >= report->scenario_count;

        if (asked != ((report->scenarios[i].scenario.flags & SCENARIO_STIBP) != 0))
            fail(STATUS_CHECK_FAILED,
                 "scenario %zu asks for STIBP %s, and the hypervisor left it %s", i + 1,
                 asked ? "on" : "off", asked ? "off" : "on");
    }
}

static void print_row(const struct report *report, const struct cpu_profile *profile, bool stibp)
{
    const char *shared = profile->predictor.siblings_share ? "targets" : "nothing";

    printf(ROW_HEAD, stibp ? "" : profile->name, stibp ? "" : shared, stibp ? "on" : "off");
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct report_cell *cell =
            report_find(report, profile, LAB_TRAINING_SIBLING, defence, stibp);

        if (cell != NULL)
            report_print_cell(cell);
        else if (defence_is_compared(defence, ARCHITECTURE_X86))
            printf("%-*s", CELL_WIDTH, "not run");
    }
    putchar('\n');
}

static const char *choice_of(const struct decision *decision)
{
    const struct defences *defences = &decision->defences;

    if (defences->spec_ctrl & SPEC_CTRL_STIBP)
        return "STIBP is always on.";
    if ((defences->spec_ctrl & SPEC_CTRL_IBRS) && !defences->legacy_ibrs)
        return "eIBRS keeps the threads apart, so STIBP is not needed.";
    return decision->smt_warning != NULL ? decision->smt_warning : "STIBP is off.";
}

void smt_print(const struct report *report)
{
    uint64_t flushes = 0;

    puts("Can a guest steer the VMM from the other thread of its core? It trains all the\n"
         "time, and so also after the flush. STIBP keeps the two threads' targets apart.");
    printf("Modelled from the real hypervisor's trace, %lu rounds a cell:\n",
           report->cell_count > 0 ? report->cells[0].result.rounds : 0);
    printf(ROW_HEAD, "CPU", "siblings share", "STIBP");
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (defence_is_compared(defence, ARCHITECTURE_X86))
            printf("%-*s", CELL_WIDTH, defence_kinds[defence].name);
    }
    putchar('\n');
    for (size_t row = 0; row < cpu_profile_count; row++) {
        for (int stibp = 0; stibp <= 1 && report_profile(report, row) != NULL; stibp++)
            print_row(report, report_profile(report, row), stibp);
    }
    report_print_legend(report);

    puts("\nWhat Linux would choose:");
    for (size_t row = 0; row < cpu_profile_count; row++) {
        struct decision decision;
        if (!report_decision(report, row, &decision))
            continue;
        printf("%-*s", NAME_WIDTH, cpu_profiles[row].name);
        print_wrapped(NAME_WIDTH, choice_of(&decision));
    }
    for (size_t i = 0; i < report->scenario_count; i++)
        flushes += report->scenarios[i].check.flushes;
    printf("\nObserved in the trace: %lu flushes before ring 3.\n", flushes);
}
