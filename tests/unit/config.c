/* airlock.cfg and the load options: their meaning. config_words.c has their spelling. */
#include "lib/formats/config.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static struct config config;
static const struct config_scenario *const first = &config.scenarios[0];
static const struct config_scenario *const second = &config.scenarios[1];

static bool parse(const char *file, const char *options)
{
    return config_parse(&config, (struct config_source){(const uint8_t *)file, strlen(file)},
                        (struct config_source){(const uint8_t *)options, strlen(options)});
}

static const char *error_of(const char *file, const char *options)
{
    assert_false(parse(file, options));
    return config.error;
}

static const char *repeated(const char *start, const char *part, size_t count)
{
    static char text[8 * KIB];
    size_t length = (size_t)snprintf(text, sizeof(text), "%s", start);

    assert_true(length + count * strlen(part) < sizeof(text));
    for (size_t i = 0; i < count; i++)
        length += (size_t)snprintf(text + length, sizeof(text) - length, "%s", part);
    return text;
}

TEST(a_guest_alone_gets_the_defaults)
{
    assert_true(parse("guest=a.elf", ""));
    assert_int_equal(config.count, 1);
    assert_string_equal(first->guest, "a.elf");
    assert_string_equal(first->vmm, "vmm.elf");
    assert_string_equal(first->initrd, "");
    assert_string_equal(first->cmdline, "");
    assert_string_equal(first->options, "");
    assert_int_equal(first->ram_mib, 64);
    assert_false(first->trace);
}

TEST(a_semicolon_after_a_word_starts_a_comment_unless_it_is_part_of_a_name_or_text)
{
    assert_true(parse("guest=a;1 cmdline=x; mem=4;flush=none\nvmscape=ibpb; flush=none", ""));
    assert_string_equal(first->guest, "a;1");
    assert_string_equal(first->cmdline, "x;");
    assert_int_equal(first->ram_mib, 4);
    assert_string_equal(first->options, "vmscape=ibpb");
}

TEST(each_key_sets_its_field)
{
    assert_true(parse("format=1 guest=g vmm=v initrd=i cmdline=\"a=1 b\" mem=5 trace", ""));
    assert_string_equal(first->guest, "g");
    assert_string_equal(first->vmm, "v");
    assert_string_equal(first->initrd, "i");
    assert_string_equal(first->cmdline, "a=1 b");
    assert_string_equal(first->options, "");
    assert_int_equal(first->ram_mib, 5);
    assert_true(first->trace);
}

TEST(other_words_go_to_the_hypervisor_in_order)
{
    assert_true(parse("vmscape=on guest=g\ntracer memory=1 guest", ""));
    assert_string_equal(first->options, "vmscape=on tracer memory=1 guest");
    assert_false(first->trace);
}

TEST(keys_take_any_letter_case_and_values_keep_theirs)
{
    assert_true(parse("FORMAT=1 [Scenario] GUEST=Big.ELF Mem=8 TRACE", ""));
    assert_string_equal(first->guest, "Big.ELF");
    assert_int_equal(first->ram_mib, 8);
    assert_true(first->trace);
}

TEST(scenarios_inherit_from_the_top_but_not_from_each_other)
{
    assert_true(parse("guest=g initrd=i mem=8 a=1\n"
                      "[scenario] guest=h initrd= mem=9 b=2 trace\n"
                      "[scenario] c=3",
                      ""));
    assert_int_equal(config.count, 2);
    assert_string_equal(first->guest, "h");
    assert_string_equal(first->initrd, "");
    assert_string_equal(first->options, "a=1 b=2");
    assert_int_equal(first->ram_mib, 9);
    assert_string_equal(second->guest, "g");
    assert_string_equal(second->initrd, "i");
    assert_string_equal(second->options, "a=1 c=3");
    assert_int_equal(second->ram_mib, 8);
    assert_false(second->trace);
}

TEST(load_options_win_in_every_scenario)
{
    assert_true(parse("[scenario] guest=g vmscape=off [scenario] mem=8", "guest=h vmscape=on"));
    assert_string_equal(first->guest, "h");
    assert_string_equal(first->options, "vmscape=off vmscape=on");
    assert_string_equal(second->guest, "h");
    assert_string_equal(second->options, "vmscape=on");
    assert_int_equal(second->ram_mib, 8);
}

TEST(load_options_need_no_file_and_may_name_the_program)
{
    assert_true(parse("", "fs0:\\EFI\\BOOT\\BOOTX64.EFI guest=g.efi"));
    assert_int_equal(config.count, 1);
    assert_string_equal(first->guest, "g.efi");
    assert_string_equal(first->options, "");
}

TEST(a_second_parse_starts_afresh)
{
    assert_true(parse("guest=g a=1 [scenario] [scenario]", ""));
    assert_true(parse("guest=h", ""));
    assert_int_equal(config.count, 1);
    assert_string_equal(first->options, "");
}

TEST(a_scenario_without_a_guest_is_named)
{
    assert_contains(error_of("", ""), "scenario 1 has no guest");
    assert_contains(error_of("[scenario] guest=g [scenario]", ""), "scenario 2 has no guest");
}

TEST(memory_is_a_whole_number_within_its_limits)
{
    static const char *const bad[] = {
        "mem=", "mem=1", "mem=3073", "mem=-4", "mem=64M", "mem=0x8", "mem=18446744073709551680"};

    assert_true(parse("guest=g [scenario] mem=2 [scenario] mem=3072", ""));
    assert_int_equal(first->ram_mib, 2);
    assert_int_equal(second->ram_mib, 3072);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_contains(error_of(bad[i], "guest=g"), "is not a number of MiB from 2 to 3072");
        assert_contains(config.error, bad[i]);
    }
}

TEST(texts_fit_up_to_their_limits)
{
    assert_true(parse(repeated("guest=", "x", 255), ""));
    assert_int_equal(strlen(first->guest), 255);
    assert_contains(error_of(repeated("guest=", "x", 256), ""), "guest= takes at most 255 bytes");

    assert_true(parse(repeated("cmdline=", "x", VMM_CMDLINE_SIZE - 1), "guest=g"));
    assert_int_equal(strlen(first->cmdline), VMM_CMDLINE_SIZE - 1);
    assert_contains(error_of(repeated("cmdline=", "x", VMM_CMDLINE_SIZE), "guest=g"),
                    "cmdline= takes at most");
}

TEST(boot_options_fit_up_to_their_limit)
{
    assert_true(parse(repeated("a ", "x", CONFIG_OPTIONS_SIZE - 3), "guest=g"));
    assert_int_equal(strlen(first->options), CONFIG_OPTIONS_SIZE - 1);
    assert_contains(error_of(repeated("a ", "x", CONFIG_OPTIONS_SIZE - 2), "guest=g"),
                    "the boot options take more than 1023 bytes");
}

TEST(scenarios_fit_up_to_their_limit)
{
    assert_true(parse(repeated("", "[scenario]\n", BOOT_MAX_SCENARIOS), "guest=g"));
    assert_int_equal(config.count, BOOT_MAX_SCENARIOS);
    assert_contains(error_of(repeated("", "[scenario]\n", BOOT_MAX_SCENARIOS + 1), "guest=g"),
                    "line 65: there are more than 64 scenarios");
}

TEST(errors_name_their_source_and_line)
{
    assert_contains(error_of("# a\r\n\r\nformat=2", ""),
                    "airlock.cfg, line 3: format=2 is unknown");
    assert_contains(error_of("guest=g\n\"a\nb\"", ""), "airlock.cfg, line 2: a quotation mark");
    assert_contains(error_of("\n\nguest=g", "mem=0"), "load options, line 1: mem=0");
    assert_contains(error_of("guest=g", "\"a"), "load options, line 1: a quotation mark");
}

TEST(slips_that_would_change_the_meaning_are_refused)
{
    assert_contains(error_of("guest=g flush = ibpb", ""), "no space around the =");
    assert_contains(error_of("guest=g [scenarios]", ""), "[scenarios] does not belong here");
    assert_contains(error_of("guest=g", "[scenario]"), "[scenario] does not belong here");
    assert_contains(error_of("guest=g format=10", ""), "format=10 is unknown");
}

TEST(a_space_after_the_sign_is_refused_unless_the_value_is_meant_to_be_empty)
{
    assert_contains(error_of("guest=g\nvmscape= ibpb", ""), "line 2: write key=value with no");
    assert_contains(error_of("guest= g", ""), "line 1: write key=value with no");
    assert_contains(error_of("guest=g", "cmdline= quiet"), "no space around the =");

    assert_true(parse("guest=g initrd= mem=4 disk= trace cmdline=\"\" a initrd=\nb", "c"));
    assert_string_equal(first->options, "a b c");
}

TEST(the_log_is_named_in_any_letter_case)
{
    assert_true(parse("GUEST=G INITRD=@LOG", ""));
    assert_string_equal(first->initrd, CONFIG_LOG_FILE);
}

TEST(guests_with_a_disk_fit_up_to_their_limit)
{
    assert_true(parse(repeated("guest=g disk=d cpus=64", " [scenario]", 4), ""));
    assert_contains(error_of(repeated("guest=g disk=d cpus=64", " [scenario]", 5), ""),
                    "scenario 5 brings the guests with a disk to more than 256");
}

TEST(an_error_about_a_long_word_is_cut_to_fit)
{
    assert_int_equal(strlen(error_of(repeated("mem=", "x", 1000), "")), CONFIG_ERROR_SIZE - 1);
}

TEST(a_guest_section_starts_from_its_scenario)
{
    assert_true(parse("guest=a [scenario] mem=8 control cpus=2 [guest] guest=b cpu=2 control=off "
                      "[GUEST] [scenario]",
                      ""));
    assert_int_equal(config.count, 4);
    assert_false(first->joins);
    assert_true(first->control && second->joins && !second->control);
    assert_int_equal(second->ram_mib, 8);
    assert_int_equal(second->cpu, 2);
    assert_string_equal(config.scenarios[2].guest, "a");
    assert_false(config.scenarios[3].joins);
    assert_int_equal(config.scenarios[3].cpus, 1);
}

TEST(guests_and_cpus_that_cannot_be_are_refused)
{
    assert_contains(error_of("guest=a [guest]", ""), "must come after one");
    assert_contains(error_of("guest=a [scenario] [guest] flush=none", ""),
                    "flush=none is for the whole scenario");
    assert_contains(error_of("guest=a cpus=0", ""), "cpus=0 is not a number of CPUs from 1 to 64");
    assert_contains(error_of("guest=a cpu=", ""), "cpu= is not a CPU's number");
    assert_contains(error_of("guest=a cpu=63 cpus=2", ""), "scenario 1 needs more CPUs");
    assert_contains(error_of("guest=a cpus=2", "maxcpus=1"), "maxcpus=");
    assert_true(parse(repeated("guest=a [scenario]", " [guest]", 7), "flush=none"));
    assert_contains(error_of(repeated("guest=a [scenario]", " [guest]", 8), ""),
                    "more than 8 guests");
}
