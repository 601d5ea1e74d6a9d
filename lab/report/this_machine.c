/*
 * Only history training is compared. Whether a planted target crosses depends on the boundary
 * between guest and host, which one process does not have.
 */
#include "lab/report/this_machine.h"

#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lib/measure/table.h"

#include <stdlib.h>

#define COMPARED LAB_TRAINING_HISTORY

/* The measured run has the clear's usual counts. */
static const struct report_cell *modelled(const struct report *report,
                                          const struct cpu_profile *profile, size_t defence)
{
    const struct report_cell *cell = report_find(report, profile, COMPARED, defence, false);
    return cell != NULL && !cell->unusual ? cell : NULL;
}

static const char *likely_cause(const struct report_cell *cell)
{
    if (cell->defence == DEFENCE_NONE && cell->result.guest_branches.max == 0)
        return "There the hypervisor's exit path alone pushes the guest's history out, and this "
               "process has no such path.";
    if (cell->profile->base != NULL)
        return "Either the profile file is for another CPU, or the few more branches on the "
               "hypervisor's exit path decide that cell.";
    return "Trust the measurement: the command calibrate writes a profile for this CPU.";
}

static char *tell_difference(const struct report_cell *cell, const struct finding *measured)
{
    return must_format("This CPU and the model of %s DIFFER: under %s, history training is "
                       "measured %s and modelled %s. %s",
                       cell->profile->name, defence_kinds[cell->defence].name,
                       verdict_names[measured->verdict],
                       verdict_names[cell->result.advantage.verdict], likely_cause(cell));
}

struct comparison report_compare(const struct report *report)
{
    const struct machine *machine = &report->this_machine->machine;
    const struct cpu_profile *profile =
        report_profile(report, (size_t)(machine->nearest - cpu_profiles));
    const struct report_cell *different = NULL;
    const struct finding *row = report->this_machine->findings.cells[COMPARED];
    unsigned same = 0, run = 0;

    if (profile == NULL)
        return (struct comparison){
            machine->nearest, "undecided",
            must_format("The nearest profile, %s, was not modelled in this run, so "
                        "there is nothing to compare.",
                        machine->nearest->name)};
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct report_cell *cell = modelled(report, profile, defence);

        run += row[defence].run.present;
        if (cell == NULL || cell->result.doubt != DOUBT_NONE ||
            row[defence].verdict == VERDICT_INCONCLUSIVE)
            continue;
        if (cell->result.advantage.verdict == row[defence].verdict)
            same++;
        else
            different = cell;
    }
    if (different != NULL)
        return (struct comparison){profile, "differ",
                                   tell_difference(different, &row[different->defence])};
    if (same == 0)
        return (struct comparison){
            profile, "undecided",
            must_format("Whether this CPU and the model of %s agree is undecided: no "
                        "cell of history training has a verdict from both.",
                        profile->name)};
    return (struct comparison){
        profile, "agree",
        must_format("This CPU and the model of %s agree on history training, in %u of %u cells%s.",
                    profile->name, same, run,
                    same < run ? "; the rest lack a verdict from one side" : "")};
}

static void print_modelled_row(const struct report *report, const struct cpu_profile *profile)
{
    printf("Modelled for %s, the nearest profile:\n%-*s", profile->name, TABLE_HEAD_WIDTH,
           trainings[COMPARED].name);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct report_cell *cell = report_find(report, profile, COMPARED, defence, false);

        if (!is_measured(COMPARED, defence))
            continue;
        if (cell != NULL)
            report_print_cell(cell);
        else
            printf("%-*s", CELL_WIDTH, "not run");
        printf("%*s", TABLE_CELL_WIDTH - CELL_WIDTH, "");
    }
    putchar('\n');
}

void report_print_this_machine(const struct report *report)
{
    struct comparison comparison = report_compare(report);

    putchar('\n');
    print_paragraph("This machine: %s", report->this_machine->machine.name.text);
    puts("No privilege boundary is crossed: trainer and victim ran in one process. So this\n"
         "says nothing of a guest and its VMM, and only history training is compared.");
    report_print_measured(report->this_machine);
    if (report_find(report, comparison.profile, COMPARED, DEFENCE_NONE, false) != NULL)
        print_modelled_row(report, comparison.profile);
    print_wrapped(0, comparison.summary);
    free(comparison.summary);
}
