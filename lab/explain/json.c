#include "lab/report/json.h"

#include "lab/explain/explanation.h"
#include "lib/speculation.h"

static const char *const rsb_steps[] = {
    [RSB_STEP_NONE] = "none",
    [RSB_STEP_ONE_CALL] = "one call",
    [RSB_STEP_FILL] = "fill",
    [RSB_STEP_IBPB] = "IBPB",
};

static void put_answer(json_t *object, const struct decision *decision)
{
    const struct defences *defences = &decision->defences;
    bool x86 = decision->architecture == ARCHITECTURE_X86;

    json_put(object, "status", json_text(decision->status));
    json_put(object, "defence", json_text(defence_kinds[defences->flush].name));
    json_put(object, "reason", json_text(decision->reason));
    json_put(object, "ring0", json_text(decision->ring0));
    json_put(object, "rsb_step", json_text(x86 ? rsb_steps[defences->rsb_step] : NULL));
    json_put(object, "stibp", json_boolean(defences->spec_ctrl & SPEC_CTRL_STIBP));
    json_put(object, "loops", defences->loops != 0 ? json_count(defences->loops) : json_null());
}

static void add_text(json_t *array, const char *text)
{
    if (text != NULL && text[0] != '\0')
        json_array_append_new(array, json_string(text));
}

static json_t *assumed_json(const struct explanation *explanation)
{
    json_t *array = json_array();

    for (size_t gap = 0; gap < GAP_COUNT; gap++)
        add_text(array, explanation->assumed[gap]);
    add_text(array, explanation->subject.assumed);
    return array;
}

static json_t *alternatives_json(const struct explanation *explanation)
{
    json_t *array = json_array();

    for (size_t i = 0; i < explanation->alternative_count; i++) {
        json_t *entry = json_pack("{s:s}", "condition", explanation->alternatives[i].condition);

        put_answer(entry, &explanation->alternatives[i].decision);
        json_array_append_new(array, entry);
    }
    return array;
}

json_t *explanation_json(const struct explanation *explanation)
{
    const struct decision *decision = &explanation->decision;
    json_t *report = json_report();
    json_t *notes = json_array();

    json_put(report, "evidence", json_text("cited"));
    json_put(report, "cpu", json_text(explanation->subject.name));
    json_put(report, "architecture", json_text(architecture_names[decision->architecture]));
    put_answer(report, decision);
    json_put(report, "smt_warning", json_text(decision->smt_warning));
    add_text(notes, decision->ring0_note);
    add_text(notes, explanation->nesting_note);
    json_put(report, "notes", notes);
    json_put(report, "assumed", assumed_json(explanation));
    json_put(report, "alternatives", alternatives_json(explanation));
    json_put(report, "passed_over", json_text(explanation->passed_over));
    json_put(report, "kernel",
             explanation->subject.is_this_machine
                 ? json_pack("{s:s?, s:s}", "status", explanation->kernel_status, "comparison",
                             explanation->kernel_comparison)
                 : json_null());
    return report;
}
