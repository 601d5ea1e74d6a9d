#include "lab/analysis/checker.h"

#include "lib/format.h"
#include "lib/speculation.h"

#include <stdio.h>

#define PART_SIZE 128

static PRINTF_LIKE(2) void object(struct check *check, const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    if (check->first_violation[0] == '\0')
        vformat(check->first_violation, sizeof(check->first_violation), pattern, arguments);
    va_end(arguments);
}

static const char *what_came(const struct scenario *scenario, uint32_t signals)
{
    bool arm64 = scenario->architecture == ARCHITECTURE_ARM64;

    if (signals & SIGNAL_RETURN)
        return arm64 ? "a return at EL2" : "a return";
    if (signals & SIGNAL_INDIRECT)
        return arm64 ? "an indirect branch at EL2" : "an indirect branch";
    return arm64 ? "the VMM" : "ring 3";
}

static void explain(struct checker *checker, size_t index, const struct event *event,
                    uint32_t signals)
{
    const struct checker_cpu *cpu = &checker->cpus[event->cpu];
    const char *missing = rules[index].paid_by[cpu->debts[index].step].missing;
    char text[CHECK_MESSAGE_SIZE] = "";
    char of_clear[PART_SIZE];
    size_t length = 0;

    explain_clear(of_clear, sizeof(of_clear), &cpu->source.clear, &checker->scenario);
    for (struct text rest = text_of(rules[index].objection); rest.start != rest.end;) {
        char *to = text + length;
        size_t room = sizeof(text) - length;

        if (text_take(&rest, "{what}"))
            length += format(to, room, "%s", what_came(&checker->scenario, signals));
        else if (text_take(&rest, "{at}"))
            length += format(to, room, "0x%lx", event->branch.from);
        else if (text_take(&rest, "{cpu}"))
            length += format(to, room, "%u", event->cpu);
        else if (text_take(&rest, "{missing}"))
            length += format(to, room, "%s", missing != NULL ? missing : of_clear);
        else
            length += format(to, room, "%c", *rest.start++);
    }
    object(&checker->check, "%s", text);
}

/* A trace is judged on what it could record, so a step that it could not counts as taken. */
static void pay(struct debt *debt, const struct rule *rule, uint32_t signals, bool detailed)
{
    uint32_t taken = signals | (detailed ? 0 : SIGNALS_OF_DETAIL);

    while (debt->step < MAX_STEPS && (rule->paid_by[debt->step].signals & taken))
        debt->step++;
    if (debt->step == MAX_STEPS || rule->paid_by[debt->step].signals == 0)
        debt->state = DEBT_PAID;
}

static void settle(struct checker *checker, size_t index, const struct event *event,
                   uint32_t signals)
{
    struct check *check = &checker->check;
    struct debt *debt = &checker->cpus[event->cpu].debts[index];
    bool is_defence = rules[index].role == ROLE_DEFENCE;

    if (debt->state == DEBT_PAID) {
        check->rules[index].kept++;
        check->flushes += is_defence;
    } else if (debt->state == DEBT_OWED) {
        check->rules[index].broken++;
        ++*(is_defence ? &check->violations : &check->other_violations);
        explain(checker, index, event, signals);
    }
    *debt = (struct debt){.state = DEBT_NONE};
}

static void count_spare(struct check *check, uint32_t signals)
{
    check->spare_ibpbs += (signals & SIGNAL_BARRIER) != 0;
    check->spare_clears += (signals & SIGNAL_CLEAR_ENDED) != 0;
}

/* The signals that a payment by this rule ends with, whether or not it is enough. */
static uint32_t spent_by(const struct rule *rule)
{
    uint32_t first = rule->role != ROLE_SIDE ? rule->paid_by[0].signals : 0;
    return first & SIGNAL_WHOLE_CLEAR ? SIGNAL_CLEAR_ENDED : first;
}

/* Returns those of the signals that went toward protecting the VMM. */
static uint32_t follow_rule(struct checker *checker, size_t index, const struct event *event,
                            uint32_t signals)
{
    const struct rule *rule = &rules[index];
    struct debt *debt = &checker->cpus[event->cpu].debts[index];
    uint32_t used = debt->state == DEBT_OWED ? spent_by(rule) : 0;

    if (signals & rule->due_before)
        settle(checker, index, event, signals);
    if (debt->state == DEBT_OWED)
        pay(debt, rule, signals, checker->scenario.flags & SCENARIO_DETAILED);

    if (signals & rule->owed_after) {
        /* A payment before another guest's turn was not in vain: its VMM may have been next. */
        if (debt->state == DEBT_PAID && !(signals & SIGNAL_OTHER_GUEST))
            count_spare(&checker->check, spent_by(rule));
        *debt = (struct debt){.state = DEBT_OWED};
    }
    return used;
}

static void count_trips(struct check *check, struct checker_cpu *cpu, uint32_t signals)
{
    if (signals & SIGNAL_VMM) {
        check->ring3_entries++;
        check->ring3_entries_after_guest += cpu->guest_ran;
        check->crossings += cpu->guest_ran;
    }
    if (signals & (SIGNAL_VMM | SIGNAL_GUEST))
        cpu->guest_ran = signals & SIGNAL_GUEST;
    check->guest_changes += (signals & SIGNAL_OTHER_GUEST) != 0;
    if (signals & SIGNAL_CLEAR_ENDED)
        range_add(&check->clear_branches, cpu->source.clear.branches);
}

void checker_add(struct checker *checker, const struct event *event)
{
    struct check *check = &checker->check;
    struct checker_cpu *cpu = &checker->cpus[event->cpu];
    bool was_in_guest = mode_is_guest(cpu->source.mode);
    uint32_t signals = signals_of(&cpu->source, &checker->scenario, event);
    uint32_t used = 0;

    check->guest_instructions += was_in_guest ? event->instructions : 0;
    if (was_in_guest && !mode_is_guest(cpu->source.mode)) {
        check->vm_exits++;
        check->crossings += checker->scenario.architecture == ARCHITECTURE_ARM64;
    }
    if (signals == 0)
        return;

    if (signals & SIGNAL_REFUSED_WRITE) {
        check->other_violations++;
        object(check, "ring 0 wrote 0x%lx to %s on CPU %u, for which this CPU would raise #GP",
               event->msr_write.value,
               event->msr_write.index == MSR_PRED_CMD ? "PRED_CMD" : "SPEC_CTRL", event->cpu);
    }
    for (size_t i = 0; i < rule_count; i++) {
        if (check->rules[i].in_force)
            used |= follow_rule(checker, i, event, signals);
    }
    /* arm64's loop has been paid for by the time that it is left. */
    if (checker->scenario.architecture == ARCHITECTURE_X86)
        count_spare(check, signals & ~used);
    count_trips(check, cpu, signals);
}

void checker_start(struct checker *checker, const struct scenario *scenario)
{
    struct check *check = &checker->check;
    uint32_t unfounded = scenario->flags;

    *checker = (struct checker){.scenario = *scenario};
    check->may_waste = scenario->flags & SCENARIO_MAY_WASTE;
    for (size_t i = 0; i < rule_count; i++) {
        check->rules[i].in_force = rule_is_in_force(&rules[i], scenario);
        unfounded &= check->rules[i].in_force ? ~rules[i].claim : UINT32_MAX;
    }
    for (size_t i = 0; i < rule_count; i++) {
        if (!(unfounded & rules[i].claim))
            continue;
        check->other_violations++;
        unfounded &= ~rules[i].claim;
        object(check, "the log or the options name a defence that is not in force: %s",
               rules[i].name);
    }
}

enum check_outcome check_outcome(const struct check *check)
{
    bool selected = false;
    bool came_due = true;

    for (size_t i = 0; i < rule_count; i++) {
        if (check->rules[i].in_force && rules[i].role != ROLE_SIDE) {
            selected = true;
            came_due = came_due && check->rules[i].kept > 0;
        }
    }
    if (check->violations > 0 || check->other_violations > 0)
        return CHECK_VIOLATED;
    if (check->guest_instructions == 0)
        return CHECK_NO_GUEST;
    if (check->spare_clears > 0 && !check->may_waste)
        return CHECK_WASTEFUL;
    if (selected ? !came_due : check->crossings == 0)
        return CHECK_NEVER_DUE;
    return selected ? CHECK_PASSED : CHECK_NOTHING_SELECTED;
}

static const struct {
    const char *name, *objection;
} outcomes[] = {
    [CHECK_VIOLATED] = {"failed", NULL},
    [CHECK_NO_GUEST] = {"nothing-to-check",
                        "no guest instruction ran, so there was nothing to check"},
    [CHECK_WASTEFUL] = {"failed",
                        "the BHB was cleared when no flush was owed, or with no ring 3 to follow"},
    [CHECK_NEVER_DUE] = {"nothing-to-check",
                         "the VMM never ran after guest code, so there was nothing to check"},
    [CHECK_NOTHING_SELECTED] = {"nothing-selected", NULL},
    [CHECK_PASSED] = {"passed", NULL},
};

const char *check_outcome_name(const struct check *check)
{
    return outcomes[check_outcome(check)].name;
}

const char *check_objection(const struct check *check)
{
    enum check_outcome outcome = check_outcome(check);
    return outcome == CHECK_VIOLATED ? check->first_violation : outcomes[outcome].objection;
}
