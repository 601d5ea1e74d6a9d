/* How the policy reads its options, and what it says about bad ones. */
#include "tests/unit/policy_cpus.h"

#define MORE "Ignoring more unknown options than fit here.\n"

static struct decision on_skylake(const char *options)
{
    return decide(intel(0x5e), options);
}

static void assert_understood(const char *options, enum defence defence)
{
    struct decision decision = on_skylake(options);
    assert_string_equal(decision.ignored, "");
    assert_int_equal(decision.defences.flush, defence);
}

static void assert_ignored(const char *options, const char *lines)
{
    struct decision decision = on_skylake(options);
    assert_string_equal(decision.ignored, lines);
    assert_int_equal(decision.defences.flush, DEFENCE_IBPB);
}

static void assert_refused(struct cpu_facts cpu, const char *options, const char *error)
{
    struct decision decision;
    assert_false(policy_decide(&decision, &cpu, options));
    assert_contains(decision.error, error);
}

TEST(case_and_white_space_do_not_matter)
{
    assert_understood(" \t\r\n", DEFENCE_IBPB);
    assert_understood("\tVMScape=OFF\r\n", DEFENCE_NONE);
    assert_understood("Profile=AlderLake", DEFENCE_BHB_LONG);
    assert_understood("FLUSH=BHB-Short", DEFENCE_BHB_SHORT);
    assert_understood("MITIGATIONS=Auto,No_Guest_Host", DEFENCE_NONE);
}

TEST(a_hyphen_in_a_key_is_an_underscore)
{
    assert_string_equal(on_skylake("spectre-v2=off").ring0, "off");
    assert_string_equal(on_skylake("nospectre-v2").ring0, "off");
}

TEST(the_later_word_wins)
{
    assert_understood("vmscape=off vmscape=auto", DEFENCE_IBPB);
    assert_understood("vmscape=ibpb\nvmscape=off", DEFENCE_NONE);
    assert_understood("mitigations=off mitigations=auto", DEFENCE_IBPB);
    assert_understood("flush=none flush=bhb-long", DEFENCE_BHB_LONG);
    assert_understood("profile=alderlake profile=icelake", DEFENCE_NONE);
}

TEST(only_the_guest_host_vector_matters_to_vmscape)
{
    assert_understood("mitigations=off", DEFENCE_NONE);
    assert_understood("mitigations=off,no_user_user", DEFENCE_NONE);
    assert_understood("mitigations=,no_guest_host", DEFENCE_NONE);
    assert_understood("mitigations=auto,nosmt,no_guest_host", DEFENCE_NONE);
    assert_understood("mitigations=auto,nosmt", DEFENCE_IBPB);
    assert_understood("mitigations=auto,no_user_kernel,no_user_user,no_guest_guest,no_cross_thread",
                      DEFENCE_IBPB);
}

TEST(an_explicit_vmscape_beats_mitigations_off)
{
    assert_understood("vmscape=ibpb mitigations=off", DEFENCE_IBPB);
    assert_understood("vmscape=on mitigations=off", DEFENCE_IBPB);
    assert_understood("mitigations=off vmscape=force", DEFENCE_IBPB);
}

TEST(an_unknown_word_is_named_and_changes_nothing)
{
    assert_ignored("vmscape=foo frob=1",
                   "Ignoring unknown vmscape=foo option.\nIgnoring unknown option frob=1.\n");
    assert_ignored("vmscape=of", "Ignoring unknown vmscape=of option.\n");
    assert_ignored("vmscape=offs", "Ignoring unknown vmscape=offs option.\n");
    assert_ignored("vmscape=", "Ignoring unknown vmscape= option.\n");
    assert_ignored("vmscapes=off", "Ignoring unknown option vmscapes=off.\n");
    assert_ignored("= %s", "Ignoring unknown option =.\nIgnoring unknown option %s.\n");
    assert_ignored("retbleed=unret,x", "Ignoring unknown retbleed=unret,x option.\n");
    assert_ignored("mitigations=", "Ignoring unknown mitigations= option.\n");
    assert_ignored("mitigations=no_guest_host",
                   "Ignoring unknown mitigations=no_guest_host option.\n");
    assert_int_equal(on_skylake("vmscape=off vmscape=foo").defences.flush, DEFENCE_NONE);
}

TEST(the_known_items_of_a_list_count_beside_an_unknown_one)
{
    static const char *const lists[] = {"mitigations=off,nosmt",
                                        "mitigations=auto,x,no_guest_host"};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct decision decision = on_skylake(lists[i]);
        assert_int_equal(decision.defences.flush, DEFENCE_NONE);
        assert_contains(decision.ignored, lists[i]);
    }
}

TEST(too_many_unknown_words_end_in_one_note)
{
    for (size_t word_length = 1; word_length < 300; word_length++) {
        char options[4096] = "";
        for (size_t i = 0; i < 12 * (word_length + 1); i++)
            options[i] = i % (word_length + 1) == word_length ? ' ' : 'x';
        struct decision decision = on_skylake(options);
        assert_memory_equal(decision.ignored, "Ignoring unknown option x", 25);
        const char *note = strstr(decision.ignored, ".\n" MORE);
        assert_non_null(note);
        assert_string_equal(note, ".\n" MORE);
    }
}

TEST(a_bad_profile_or_flush_is_an_error)
{
    assert_refused(intel(0x5e), "profile=zen9",
                   "profile=zen9 is not one of skylake, icelake, alderlake, zen4, zen5");
    assert_refused(intel(0x5e), "flush=bhb",
                   "flush=bhb is not one of none, bhb-short, bhb-long, ibpb");
    assert_refused(intel(0x5e), "flush ibpb", "flush= is not one of");

    char options[1024] = "profile=";
    memset(options + strlen(options), 'x', 900);
    assert_refused(intel(0x5e), options, "zen5");
}
