/* spectre_v2=, STIBP, and the idle states. */
#include "lib/format.h"
#include "tests/unit/policy_cpus.h"

#define SKYLAKE_STATES 0x11142120 /* C1 to C7 in MWAIT's numbering */

static struct cpu_facts with_eibrs(void)
{
    struct cpu_facts cpu = intel(0x6a);
    cpu.arch_capabilities = BIT(1);
    return cpu;
}

static struct cpu_facts with_smt(struct cpu_facts cpu)
{
    cpu.leaf7_edx |= BIT(27);
    cpu.smt_active = true;
    return cpu;
}

static void assert_ring0(struct cpu_facts cpu, const char *options, const char *protection,
                         enum rsb_step step)
{
    struct decision decision = decide(cpu, options);

    assert_string_equal(decision.ignored, "");
    assert_string_equal(decision.ring0, protection);
    assert_int_equal(decision.defences.legacy_ibrs, strcmp(protection, "legacy IBRS") == 0);
    assert_int_equal(uses_eibrs(decision), strcmp(protection, "eIBRS") == 0);
    assert_int_equal(decision.defences.rsb_step, step);
}

TEST(auto_takes_eibrs_and_else_legacy_ibrs_where_returns_can_be_steered)
{
    assert_ring0(with_eibrs(), "spectre_v2=auto", "eIBRS", RSB_STEP_ONE_CALL);
    assert_ring0(intel(0x5e), "", "legacy IBRS", RSB_STEP_FILL);
    assert_ring0(intel(0x5e), "retbleed=off", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(intel(0x3c), "", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(amd(0x17), "", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(intel(0x5e), "mitigations=off", "off", RSB_STEP_NONE);
}

TEST(a_named_mode_wins_over_the_cpu_and_over_mitigations_off)
{
    assert_ring0(with_eibrs(), "spectre_v2=ibrs", "legacy IBRS", RSB_STEP_FILL);
    assert_ring0(intel(0x3c), "mitigations=off spectre_v2=ibrs", "legacy IBRS", RSB_STEP_FILL);
    assert_ring0(with_eibrs(), "mitigations=off spectre_v2=eibrs", "eIBRS", RSB_STEP_ONE_CALL);
    assert_ring0(with_eibrs(), "spectre_v2=off", "off", RSB_STEP_NONE);
}

TEST(linuxs_other_modes)
{
    assert_ring0(intel(0x5e), "spectre_v2=on", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(with_eibrs(), "mitigations=off spectre_v2=on", "eIBRS", RSB_STEP_ONE_CALL);
    assert_ring0(with_eibrs(), "spectre_v2=retpoline,generic", "no indirect branches",
                 RSB_STEP_FILL);
    assert_ring0(intel(0x5e), "spectre_v2=retpoline,amd", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(with_eibrs(), "spectre_v2=eibrs,retpoline", "eIBRS", RSB_STEP_ONE_CALL);
    assert_ring0(with_eibrs(), "spectre_v2=eibrs,lfence", "eIBRS", RSB_STEP_ONE_CALL);
    assert_ring0(with_eibrs(), "nospectre_v2 spectre_v2=eibrs", "off", RSB_STEP_NONE);
}

TEST(a_cpu_without_spectre_v2_gets_no_defence_unless_it_is_forced)
{
    const struct cpu_facts exempt[] = {intel(0x1c),
                                       intel(0x36),
                                       make_cpu("GenuineIntel", 5, 2),
                                       make_cpu("AuthenticAMD", 4, 3),
                                       make_cpu("  Shanghai  ", 7, 0x5b),
                                       make_cpu("CentaurHauls", 7, 0x3b)};

    for (size_t i = 0; i < COUNT_OF(exempt); i++) {
        assert_ring0(exempt[i], "", "not affected", RSB_STEP_NONE);
        assert_ring0(exempt[i], "spectre_v2=on", "no indirect branches", RSB_STEP_FILL);
    }
    assert_ring0(make_cpu("AuthenticAMD", 5, 0), "", "no indirect branches", RSB_STEP_FILL);
    assert_ring0(make_cpu("CentaurHauls", 6, 0xf), "", "no indirect branches", RSB_STEP_FILL);
}

TEST(a_mode_that_the_cpu_lacks_becomes_auto_and_says_so)
{
    assert_ring0(intel(0x5e), "spectre_v2=eibrs", "legacy IBRS", RSB_STEP_FILL);
    assert_contains(decide(intel(0x5e), "spectre_v2=eibrs").ring0_note, "needs eIBRS");
    assert_contains(decide(amd(0x19), "spectre_v2=ibrs").ring0_note, "needs an Intel CPU");
    assert_null(decide(intel(0x5e), "spectre_v2=ibrs").ring0_note);
}

TEST(legacy_ibrs_does_not_silence_the_smt_warning_but_stibp_does)
{
    assert_non_null(decide(with_smt(intel(0x5e)), "spectre_v2=ibrs").smt_warning);

    struct decision strict = decide(with_smt(intel(0x5e)), "spectre_v2_user=on");
    assert_true(uses_stibp(strict));
    assert_null(strict.smt_warning);
    assert_false(uses_stibp(decide(intel(0x5e), "spectre_v2_user=on")));
    assert_false(uses_stibp(decide(with_smt(with_eibrs()), "spectre_v2_user=on")));
    assert_false(uses_stibp(decide(intel(0x5e), "profile=zen4 spectre_v2_user=off")));
}

TEST(guests_are_kept_apart_unless_that_is_turned_off)
{
    assert_true(decide(intel(0x5e), "vmscape=off").defences.guest_barrier);
    assert_false(decide(intel(0x5e), "spectre_v2=off").defences.guest_barrier);
    assert_false(decide(intel(0x5e), "mitigations=auto,no_guest_guest").defences.guest_barrier);
}

static struct cpu_facts with_mwait(uint32_t states)
{
    struct cpu_facts cpu = intel(0x5e);
    cpu.leaf1_ecx = BIT(3);
    cpu.leaf5_ecx = 3;
    cpu.leaf5_edx = states;
    cpu.leaf6_eax = BIT(2);
    return cpu;
}

/* For shallow, deep and offline: the hint or "hlt", and a star if IBRS is dropped. */
static void assert_states(struct cpu_facts cpu, const char *options, const char *wanted)
{
    struct decision decision = decide(cpu, options);
    struct idle_state states[IDLE_DEPTH_COUNT];
    char text[32] = "";
    size_t length = 0;

    assert_string_equal(decision.ignored, "");
    policy_idle(states, &decision.idle, &cpu);
    for (size_t i = 0; i < IDLE_DEPTH_COUNT; i++) {
        length += states[i].mwait
                      ? format(text + length, sizeof(text) - length, "%x", states[i].hint)
                      : format(text + length, sizeof(text) - length, "hlt");
        length +=
            format(text + length, sizeof(text) - length, "%s ", states[i].drops_ibrs ? "*" : "");
    }
    assert_string_equal(text, wanted);
}

TEST(ibrs_is_dropped_in_deep_states_and_elsewhere_on_request)
{
    struct cpu_facts cpu = with_mwait(SKYLAKE_STATES);

    assert_states(cpu, "", "0 20* 60* ");
    assert_states(cpu, "intel_idle.max_cstate=9", "0 60* 60* ");
    assert_states(cpu, "intel_idle.max_cstate=2", "0 10 60* ");
    assert_states(cpu, "intel_idle.max_cstate=0", "0* 0* 60* ");
    assert_states(cpu, "intel_idle.ibrs_off", "0* 20* 60* ");
    assert_states(cpu, "intel_idle.no_ibrs=Y", "0* 20* 60* ");
    assert_states(cpu, "intel_idle.ibrs_off intel_idle.ibrs_off=0", "0 20* 60* ");
}

TEST(only_states_that_the_cpu_lists_and_its_timer_survives_are_used)
{
    struct cpu_facts cpu = with_mwait(0x2020);

    assert_states(cpu, "intel_idle.max_cstate=2", "0 0 20* ");
    cpu.leaf6_eax = 0;
    assert_states(cpu, "", "0 0 20* ");
}

TEST(hlt_is_the_fallback)
{
    struct cpu_facts cpu = with_mwait(SKYLAKE_STATES);

    assert_states(cpu, "idle=halt", "hlt hlt hlt* ");
    assert_states(with_mwait(0), "intel_idle.max_cstate=0", "hlt hlt hlt* ");
    cpu.leaf5_ecx = 1;
    assert_states(cpu, "intel_idle.ibrs_off", "hlt* hlt* hlt* ");
}

TEST(bad_values_are_reported)
{
    static const char *const ignored[] = {
        "spectre_v2=retpolines",  "spectre_bhi=auto",          "intel_idle.ibrs_off=maybe",
        "intel_idle.max_cstate=", "intel_idle.max_cstate=256", "idle=poll"};
    static const char *const refused[] = {"bhb_counts=12", "bhb_counts=0,7", "bhb_counts=1,256",
                                          "bhb_counts=1,2,3"};
    struct cpu_facts cpu = intel(0x5e);
    struct decision decision;

    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        assert_contains(decide(cpu, ignored[i]).ignored, ignored[i]);
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(policy_decide(&decision, &cpu, refused[i]));
        assert_contains(decision.error, refused[i]);
    }
}
