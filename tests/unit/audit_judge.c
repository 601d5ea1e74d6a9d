/* The verdict on a running kernel, from made-up measurements. */
#include "lab/audit/audit.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#define IBPB_STATUS "Mitigation: IBPB before exit to userspace"
#define HALF        500

static const struct run quiet = {.present = true, .calibrated = true, .rounds = {HALF, HALF}};
static const struct run steered = {
    .present = true, .calibrated = true, .rounds = {HALF, HALF}, .reached = {{HALF, 0}, {0, HALF}}};

static struct audit audit;

static struct measurements runs_of(struct run from_guest, struct run in_process)
{
    struct measurements runs = {.real_cpu = true, .untrained = quiet};

    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        runs.from_guest[training] = training == LAB_TRAINING_TARGET ? from_guest : quiet;
        runs.in_process[training] = training == LAB_TRAINING_TARGET ? in_process : steered;
    }
    return runs;
}

static enum audit_verdict verdict(const char *status, struct measurements runs)
{
    free(audit.report.measured);
    audit = (struct audit){
        .release = "6.1", .version = "#1", .cmdline = "", .status = status, .report.options = ""};
    assert_true(claim_read(&audit.claim, status, NULL));
    audit_judge(&audit, &runs);
    return audit.verdict;
}

static const char *printed(void)
{
    static char text[PAGE_SIZE];
    FILE *file = tmpfile();
    int real = dup(STDOUT_FILENO);

    fflush(stdout);
    dup2(fileno(file), STDOUT_FILENO);
    audit_print(&audit);
    fflush(stdout);
    dup2(real, STDOUT_FILENO);
    close(real);
    rewind(file);
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
    return text;
}

TEST(a_defence_holds_only_beside_a_control_that_was_steered)
{
    assert_int_equal(verdict(IBPB_STATUS, runs_of(quiet, steered)), AUDIT_HOLDS);
    assert_contains(printed(), "\nMeasured");
    assert_int_equal(verdict(IBPB_STATUS, runs_of(quiet, quiet)), AUDIT_INCONCLUSIVE);
    assert_contains(printed(), "No marker ran");
}

TEST(a_guest_that_steers_the_victim_contradicts_any_status_but_vulnerable)
{
    assert_int_equal(verdict(IBPB_STATUS, runs_of(steered, steered)), AUDIT_DOES_NOT_HOLD);
    assert_int_equal(verdict(IBPB_STATUS, runs_of(steered, quiet)), AUDIT_DOES_NOT_HOLD);
    assert_int_equal(verdict("Not affected", runs_of(steered, steered)), AUDIT_DOES_NOT_HOLD);
    assert_int_equal(verdict("Not affected", runs_of(quiet, steered)), AUDIT_NOT_AFFECTED);
    assert_int_equal(verdict("Vulnerable", runs_of(steered, steered)), AUDIT_UNMITIGATED);
    assert_int_equal(verdict(NULL, runs_of(steered, steered)), AUDIT_UNMITIGATED);
}

TEST(nothing_follows_from_a_noisy_control_or_an_emulated_cpu)
{
    struct measurements runs = runs_of(steered, steered);

    runs.untrained = steered;
    assert_int_equal(verdict(IBPB_STATUS, runs), AUDIT_INCONCLUSIVE);
    runs.untrained = quiet;
    runs.real_cpu = false;
    assert_int_equal(verdict("Vulnerable", runs), AUDIT_INCONCLUSIVE);
    assert_contains(printed(), "\nNot measured");
}

TEST(only_the_guests_runs_are_cells)
{
    const char *evidence = NULL, *defence = NULL, *control = NULL;

    verdict(IBPB_STATUS, runs_of(quiet, steered));
    json_t *root = audit_json(&audit);
    assert_int_equal(json_unpack(root, "{s:[{s:s}, {}!], s:{s:s, s:[{s:s}]}}", "cells", "defence",
                                 &defence, "audit", "evidence", &evidence, "in_process", "verdict",
                                 &control),
                     0);
    assert_string_equal(defence, "ibpb");
    assert_string_equal(evidence, "measured");
    assert_string_equal(control, "steered");
    json_decref(root);
}
