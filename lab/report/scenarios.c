/* A trace's results, scenario by scenario. */
#include "lab/report/matrix_shape.h"
#include "lab/report/report.h"
#include "lab/report/text.h"

#define DETAIL_INDENT 12

static void print_check(const struct report_scenario *scenario)
{
    const struct check *check = &scenario->check;
    const char *objection = check_objection(&scenario->check);
    struct range_text clear = range_text(check->clear_branches);

    printf("  observed  %lu instructions, %lu VM exits, %lu entries to %s after guest code\n",
           scenario->instructions, check->vm_exits, check->ring3_entries_after_guest,
           matrix_shapes[scenario->scenario.architecture].vmm_level);
    printf("  observed  %lu flushes, %lu missed", check->flushes, check->violations);
    if (check->clear_branches.samples > 0)
        printf("; %s taken branches in each BHB clear", clear.text);
    if (scenario->scenario.bhb_outer != 0)
        printf(" (bhb_counts=%u,%u)", scenario->scenario.bhb_outer, scenario->scenario.bhb_inner);
    if (check->guest_changes > 0)
        printf("\n  observed  %lu changes of guest", check->guest_changes);
    for (size_t i = 0; i < rule_count; i++) {
        const struct rule_count *count = &check->rules[i];
        if (rules[i].role != ROLE_DEFENCE && count->kept + count->broken > 0)
            printf("\n  observed  %s: kept %lu times, broken %lu", rules[i].name, count->kept,
                   count->broken);
    }

    enum check_outcome outcome = check_outcome(check);
    if (outcome == CHECK_NO_GUEST || outcome == CHECK_NEVER_DUE)
        printf("\n  checker   NOT PASSED: %s\n", objection);
    else if (objection != NULL)
        printf("\n  checker   FAILED: %s\n", objection);
    else if (outcome == CHECK_NOTHING_SELECTED)
        puts("\n  checker   passed, but only because no flush was selected");
    else
        puts("\n  checker   passed");
}

static void print_cell(const struct report_cell *cell)
{
    const struct advantage *advantage = &cell->result.advantage;
    struct range_text left = range_text(cell->result.guest_branches);

    printf("  modelled  %s, %s training: %s\n", cell->profile->name, trainings[cell->training].name,
           verdict_names[advantage->verdict]);
    if (cell->result.rounds > 0)
        printf("            advantage %.2f (%.2f to %.2f), %lu rounds, %s guest branches left\n",
               advantage->value, advantage->low, advantage->high, cell->result.rounds, left.text);
    if (cell->result.doubt != DOUBT_NONE) {
        printf("%*s", DETAIL_INDENT, "");
        print_wrapped(DETAIL_INDENT, doubt_texts[cell->result.doubt]);
    } else if (basis_of(cell) == BASIS_DISAGREES) {
        printf("%*sthis DIFFERS from what its source says\n", DETAIL_INDENT, "");
    }
    if (trainings[cell->training].note != NULL)
        printf("            the model's rule for this training is %s\n",
               trainings[cell->training].note);
}

void report_print_rare_ways(const struct report *report)
{
    if (report->rare_ways.scenarios > 0)
        printf("Observed on the rare ways to the VMM: %lu flushes; runs that passed: %lu.\n",
               report->rare_ways.flushes, report->rare_ways.scenarios);
}

void report_print_scenarios(const struct report *report)
{
    size_t next_cell = 0;

    for (size_t i = 0; i < report->scenario_count; i++) {
        const struct report_scenario *scenario = &report->scenarios[i];
        const struct cpu_profile *profile = scenario->scenario.profile;

        printf("%sScenario %zu: flush=%s%s%s%s, traced by %s\n", i > 0 ? "\n" : "", i + 1,
               defence_kinds[scenario->scenario.defence].name, profile != NULL ? " profile=" : "",
               profile != NULL ? profile->name : "",
               scenario->scenario.flags & SCENARIO_STIBP ? ", STIBP" : "", scenario->engine);
        print_check(scenario);
        while (next_cell < report->cell_count && report->cells[next_cell].scenario == i)
            print_cell(&report->cells[next_cell++]);
    }
    if (report->rare_ways.scenarios > 0)
        putchar('\n');
    report_print_rare_ways(report);
}
