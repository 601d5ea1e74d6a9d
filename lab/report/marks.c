/* A modelled verdict as a word in a table, and the legend that goes with such words. */
#include "lab/report/report.h"
#include "lab/report/text.h"

#include <string.h>

static const char *const marks[BASIS_COUNT] = {
    [BASIS_AGREES] = "",
    [BASIS_DISAGREES] = "!",
    [BASIS_PREDICTION] = "*",
    [BASIS_ASSUMPTION] = "?",
};

/* Capitals, so that the dangerous cells stand out without colour. */
static const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "unclear",
    [VERDICT_STEERED] = "STEERED",
    [VERDICT_BLOCKED] = "blocked",
};

/* A cell without a verdict predicts nothing, and differs from nobody. */
static enum basis marked_as(const struct report_cell *cell)
{
    return cell->result.doubt == DOUBT_NONE ? basis_of(cell) : BASIS_AGREES;
}

void report_print_cell(const struct report_cell *cell)
{
    const char *word = verdict_words[cell->result.advantage.verdict];

    printf("%s%-*s", word, CELL_WIDTH - (int)strlen(word), marks[marked_as(cell)]);
}

static void print_doubt(const struct report *report, enum doubt doubt)
{
    const struct report_cell *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < report->cell_count; i++) {
        if (report->cells[i].result.doubt == doubt && count++ == 0)
            first = &report->cells[i];
    }
    if (count == 1)
        print_paragraph("unclear: inconclusive (%s, %s). %s", first->profile->name,
                        trainings[first->training].name, doubt_texts[doubt]);
    else if (count > 1)
        print_paragraph("unclear: inconclusive (%s, %s, and %zu more). %s", first->profile->name,
                        trainings[first->training].name, count - 1, doubt_texts[doubt]);
}

void report_print_legend(const struct report *report)
{
    bool used[BASIS_COUNT] = {false};

    for (size_t i = 0; i < report->cell_count; i++)
        used[marked_as(&report->cells[i])] = true;
    puts("Unmarked: agrees with a source.  * The model's own prediction.");
    if (used[BASIS_ASSUMPTION])
        puts("? Also its own, and on an assumed history depth: none is published.");
    if (used[BASIS_DISAGREES])
        puts("! DIFFERS from what its source says.");
    for (enum doubt doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++)
        print_doubt(report, doubt);
}
