/* The demo's one screen. */
#include "lab/report/matrix_shape.h"
#include "lab/report/report.h"
#include "lab/report/text.h"
#include "lab/report/this_machine.h"

#define ROW_HEAD    "%-*s %-*s"
#define CHOICE_SIZE 256

/* One demo is of one architecture. Measured rows alone are x86's. */
static enum architecture architecture_of_report(const struct report *report)
{
    return report->scenario_count > 0 ? report->scenarios[0].scenario.architecture
                                      : ARCHITECTURE_X86;
}

static const struct matrix_shape *shape_of(const struct report *report)
{
    return &matrix_shapes[architecture_of_report(report)];
}

/* Which kinds of cell without a verdict have been printed, for the legend. */
struct gaps {
    bool absent, not_run;
};

static const char *gap_word(struct gaps *gaps, const struct cpu_profile *profile,
                            enum defence defence)
{
    bool exists = matrix_has_cell(profile, defence);

    *(exists ? &gaps->not_run : &gaps->absent) = true;
    return exists ? "not run" : "-";
}

static void print_row(const struct report *report, const struct report_cell *undefended,
                      const char *heading, struct gaps *gaps)
{
    const struct cpu_profile *profile = undefended->profile;
    const struct training *training = &trainings[undefended->training];

    printf(ROW_HEAD, shape_of(report)->name_width - 1, heading, shape_of(report)->training_width,
           training->name);
    for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (!defence_is_compared(defence, profile->facts.architecture))
            continue;
        const struct report_cell *cell =
            report_find(report, profile, undefended->training, defence, false);
        if (cell != NULL)
            report_print_cell(cell);
        else
            printf("%-*s", CELL_WIDTH, gap_word(gaps, profile, defence));
    }
    struct range_text left = range_text(undefended->result.guest_branches);
    if (training->needs_depth)
        printf("%s of %s", left.text, range_text(model_depth(profile)).text);
    putchar('\n');
}

static void print_profile(const struct report *report, const struct cpu_profile *profile,
                          struct gaps *gaps)
{
    const char *heading = profile->name;

    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        const struct report_cell *undefended =
            report_find(report, profile, training, DEFENCE_NONE, false);
        if (undefended != NULL) {
            print_row(report, undefended, heading, gaps);
            heading = "";
        }
    }
}

static void print_legend(const struct report *report, struct gaps gaps)
{
    report_print_legend(report);
    if (gaps.absent)
        puts("-: the firmware has no call for this core, where Arm expects the loop.");
    if (gaps.not_run)
        puts("not run: the traced machine's CPU or firmware lacks it, and so is vulnerable.");
    puts("History left: the most of the guest's branches still in it, with no flush.");
    fputs(shape_of(report)->note, stdout);
}

static void print_choices(const struct report *report)
{
    struct decision last = {.reason = NULL};
    const char *last_name = NULL;
    int width = shape_of(report)->name_width;

    puts("\nWhat Linux would choose:");
    for (size_t i = 0; i < cpu_profile_count; i++) {
        struct decision decision;
        char text[CHOICE_SIZE];
        if (!report_decision(report, i, &decision))
            continue;
        if (decision.reason == last.reason && decision.defences.flush == last.defences.flush)
            snprintf(text, sizeof(text), "%s. As on %s.",
                     defence_kinds[decision.defences.flush].name, last_name);
        else
            snprintf(text, sizeof(text), "%s. %s", defence_kinds[decision.defences.flush].name,
                     decision.reason);
        printf("%-*s", width, cpu_profiles[i].name);
        print_wrapped(width, text);
        last = decision;
        last_name = cpu_profiles[i].name;
    }
}

static void print_checks(const struct report *report)
{
    struct range clears[DEFENCE_COUNT] = {{0}};
    uint64_t flushes = 0;
    uint64_t violations = 0;

    for (size_t i = 0; i < report->scenario_count; i++) {
        const struct check *check = &report->scenarios[i].check;
        struct range *range = &clears[report->scenarios[i].scenario.defence];
        flushes += check->flushes;
        violations += check->violations;
        if (check->clear_branches.samples > 0) {
            range_add(range, check->clear_branches.min);
            range_add(range, check->clear_branches.max);
        }
    }
    struct range_text short_clear = range_text(clears[DEFENCE_BHB_SHORT]);
    struct range_text long_clear = range_text(clears[DEFENCE_BHB_LONG]);
    printf("\nObserved in the trace: %lu %s, %lu %s.\n", flushes, shape_of(report)->flushes,
           violations, violations == 0 ? "missed" : "MISSED");
    if (clears[DEFENCE_LOOP].samples > 0)
        printf("The loop took %s branches.\n", range_text(clears[DEFENCE_LOOP]).text);
    if (clears[DEFENCE_BHB_SHORT].samples + clears[DEFENCE_BHB_LONG].samples > 0)
        printf("The BHB clear took %s branches (short) and %s (long).\n", short_clear.text,
               long_clear.text);
}

static void print_modelled(const struct report *report)
{
    const struct matrix_shape *shape = shape_of(report);
    struct gaps gaps = {false, false};

    printf("Modelled from the real hypervisor's trace, %lu rounds a cell:\n",
           report->cell_count > 0 ? report->cells[0].result.rounds : 0);
    printf(ROW_HEAD, shape->name_width - 1, "CPU", shape->training_width, "training");
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (defence_is_compared(defence, architecture_of_report(report)))
            printf("%-*s", CELL_WIDTH, defence_kinds[defence].name);
    }
    puts("history left");
    for (size_t row = 0; row < cpu_profile_count; row++) {
        if (report_profile(report, row) != NULL)
            print_profile(report, report_profile(report, row), &gaps);
    }
    print_legend(report, gaps);
}

void report_print_matrix(const struct report *report)
{
    bool traced = report->scenario_count > 0;

    puts(shape_of(report)->question);
    if (traced)
        print_modelled(report);
    if (traced && report->measured != NULL)
        putchar('\n');
    if (report->measured != NULL)
        report_print_measured(report->measured);
    if (traced) {
        print_choices(report);
        print_checks(report);
        report_print_rare_ways(report);
    }
    if (report->this_machine != NULL)
        report_print_this_machine(report);
}
