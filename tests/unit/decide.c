/* What the hypervisor is told to do: the policy's decision, cut down to the real CPU. */
#include "boot/describe.h"
#include "lib/policy/profiles.h"
#include "lib/speculation.h"
#include "tests/unit/unit.h"

enum {
    SKYLAKE,
    ICELAKE,
    ALDERLAKE,
    ZEN4,
    ZEN5
};

static struct boot_words words;

static struct defences decide(size_t real, const char *options)
{
    struct decision decision;

    assert_true(policy_decide_here(&decision, &cpu_profiles[real].facts, options));
    describe_decision(&words, &decision, &cpu_profiles[real].facts);
    return decision.defences;
}

TEST(eibrs_is_set_only_where_it_exists)
{
    assert_int_equal(decide(ALDERLAKE, "").spec_ctrl, SPEC_CTRL_IBRS);
    assert_int_equal(decide(SKYLAKE, "profile=alderlake").spec_ctrl, 0);
    assert_int_equal(decide(ALDERLAKE, "mitigations=off").spec_ctrl, 0);
}

TEST(auto_ibrs_is_set_only_where_it_exists)
{
    assert_true(decide(ZEN4, "").auto_ibrs);
    assert_false(decide(ICELAKE, "profile=zen4").auto_ibrs);
}

TEST(sbpb_is_used_only_where_it_exists)
{
    assert_int_equal(decide(ZEN4, "").ibpb_command, PRED_CMD_IBPB);
    assert_int_equal(decide(ZEN4, "spec_rstack_overflow=off").ibpb_command, PRED_CMD_SBPB);
    assert_int_equal(decide(ICELAKE, "profile=zen4 spec_rstack_overflow=off").ibpb_command,
                     PRED_CMD_IBPB);
}

TEST(the_clear_has_counts_whichever_flush_is_selected)
{
    assert_int_equal(decide(ZEN4, "flush=ibpb").bhb_outer, 5);
    assert_int_equal(decide(ZEN4, "flush=none").bhb_inner, 5);
    assert_int_equal(decide(ZEN4, "flush=bhb-long").bhb_outer, 12);
}

TEST(the_profile_decides_the_flush_and_the_log_says_so)
{
    struct defences defences = decide(ZEN5, "profile=alderlake frob=1");

    assert_int_equal(defences.flush, DEFENCE_BHB_LONG);
    assert_int_equal(defences.rsb_step, RSB_STEP_ONE_CALL);
    assert_string_equal(words.defence, "bhb-long");
    assert_string_equal(
        words.notes, "Ignoring unknown option frob=1.\ndeciding as if this CPU were alderlake\n");
    assert_contains(words.verdict, "VMSCAPE: Mitigation: Clear BHB before exit to userspace\n");
    assert_contains(words.verdict, "is enough.\n");
}
