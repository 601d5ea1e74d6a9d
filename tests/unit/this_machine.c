/* Which profile is nearest to a CPU, and what the demo says of the two. */
#include "lab/report/this_machine.h"
#include "lib/policy/cpu.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

static const char *nearest(const char *vendor, uint32_t signature, uint32_t leaf7_edx)
{
    struct cpu_facts facts = {.leaf1_eax = signature, .leaf7_edx = leaf7_edx};

    memcpy(facts.vendor, vendor, sizeof(facts.vendor));
    return profile_nearest(&facts)->name;
}

TEST(each_row_is_nearest_to_itself)
{
    for (size_t i = 0; i < cpu_profile_count; i++) {
        if (cpu_profiles[i].facts.architecture == ARCHITECTURE_X86)
            assert_ptr_equal(profile_nearest(&cpu_profiles[i].facts), &cpu_profiles[i]);
    }
}

TEST(other_cpus_go_by_their_cores_and_not_by_their_numbers)
{
    assert_string_equal(nearest(VENDOR_INTEL, 0x806f8, LEAF7_EDX_SERIALIZE), "alderlake");
    assert_string_equal(nearest(VENDOR_INTEL, 0x806c1, 0), "icelake");
    assert_string_equal(nearest(VENDOR_INTEL, 0xa0652, 0), "skylake");
    assert_string_equal(nearest(VENDOR_AMD, 0x830f10, 0), "zen4");
    assert_string_equal(nearest(VENDOR_AMD, 0xb40f40, 0), "zen5");
}

/* Rows are three letters, for none and the two clears: steered, blocked or unclear. */
static void assert_comparison(const char *measured, const char *modelled, uint64_t left,
                              const char *agreement, const char *part)
{
    static struct report_measured native;
    struct report_cell cells[3];
    struct report report = {
        .this_machine = &native, .cells = cells, .cell_count = strlen(modelled)};

    native.machine.nearest = profile_named(text_of("zen5"));
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        enum verdict real = (enum verdict)strcspn("usb", (char[]){measured[i], 0});
        native.findings.cells[LAB_TRAINING_HISTORY][i] = (struct finding){
            .run.present = true,
            .verdict = real,
            .cause = real == VERDICT_INCONCLUSIVE ? CAUSE_CALIBRATION : CAUSE_NONE};
    }
    for (size_t i = 0; i < report.cell_count; i++) {
        enum verdict said = (enum verdict)strcspn("usb", (char[]){modelled[i], 0});
        cells[i] = (struct report_cell){.profile = native.machine.nearest,
                                        .training = LAB_TRAINING_HISTORY,
                                        .defence = (enum defence)i,
                                        .result.advantage.verdict = said,
                                        .result.doubt =
                                            said == VERDICT_INCONCLUSIVE ? DOUBT_DEPTH : DOUBT_NONE,
                                        .result.guest_branches.max = left};
    }
    struct comparison comparison = report_compare(&report);
    assert_string_equal(comparison.agreement, agreement);
    assert_non_null(strstr(comparison.summary, part));
    free(comparison.summary);
}

TEST(only_cells_with_two_verdicts_can_agree)
{
    assert_comparison("ssb", "ssb", 9, "agree", "3 of 3 cells.");
    assert_comparison("sub", "usb", 9, "agree", "1 of 3 cells; the rest lack");
    assert_comparison("uuu", "ssb", 9, "undecided", "no cell");
    assert_comparison("ssb", "", 9, "undecided", "zen5, was not modelled");
}

TEST(one_cell_that_differs_is_named)
{
    assert_comparison(
        "ssb", "sbb", 9, "differ",
        "under bhb-short, history training is measured steered and modelled blocked. Trust");
    assert_comparison("sbb", "bbb", 0, "differ", "exit path alone");
}
