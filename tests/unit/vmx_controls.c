/* The choice of VMX controls, on made-up CPUs. Bit numbers are those of the Intel SDM, volume 3. */
#include "hv/x86/vmx/vmcs.h"
#include "tests/unit/unit.h"

#define EVERYTHING (~UINT64_C(0) << 32)
#define MAY(bit)   BIT(32 + (bit))

static const struct {
    enum vmx_control_word word;
    unsigned bit;
    const char *name; /* part of the refusal, or NULL if Airlock can do without */
} used[] = {
    {VMX_PIN, 0, "interrupts"},
    {VMX_PIN, 3, "NMI"},
    {VMX_PIN, 5, "virtual NMIs"},
    {VMX_PIN, 6, NULL},   /* the preemption timer */
    {VMX_EXIT, 22, NULL}, /* and saving it */
    {VMX_PRIMARY, 2, "can take an interrupt"},
    {VMX_PRIMARY, 3, "TSC offset"},
    {VMX_PRIMARY, 7, "HLT"},
    {VMX_PRIMARY, 10, "MWAIT"},
    {VMX_PRIMARY, 11, "RDPMC"},
    {VMX_PRIMARY, 19, "CR8"},
    {VMX_PRIMARY, 20, "CR8"},
    {VMX_PRIMARY, 22, "can take an NMI"},
    {VMX_PRIMARY, 24, "port I/O"},
    {VMX_PRIMARY, 28, "MSR bitmaps"},
    {VMX_PRIMARY, 29, "MONITOR"},
    {VMX_PRIMARY, 31, "secondary controls"},
    {VMX_SECONDARY, 1, "EPT"},
    {VMX_SECONDARY, 3, NULL}, /* RDTSCP */
    {VMX_SECONDARY, 5, NULL}, /* VPID */
    {VMX_SECONDARY, 6, NULL}, /* exits on WBINVD */
    {VMX_SECONDARY, 7, "unrestricted guest"},
    {VMX_SECONDARY, 12, NULL}, /* INVPCID */
    {VMX_EXIT, 2, "debug controls"},
    {VMX_EXIT, 9, "64-bit host"},
    {VMX_EXIT, 19, "host's PAT"},
    {VMX_EXIT, 20, "EFER"},
    {VMX_EXIT, 21, "EFER"},
    {VMX_ENTRY, 2, "debug controls"},
    {VMX_ENTRY, 14, "guest's PAT"},
    {VMX_ENTRY, 15, "guest's EFER"},
    {VMX_EPT, 6, "four-level"},
    {VMX_EPT, 14, "write-back"},
    {VMX_EPT, 16, "2 MiB"},
    {VMX_EPT, 20, "INVEPT"},
    {VMX_EPT, 26, "INVEPT"},
};

static uint32_t controls[VMX_WORD_COUNT];

/* The CPU offers everything, but for one word. */
static const char *choose(size_t word, uint64_t capability)
{
    uint64_t offered[VMX_WORD_COUNT];

    for (size_t i = 0; i < VMX_WORD_COUNT; i++)
        offered[i] = i == word ? capability : EVERYTHING;
    memset(controls, 0xff, sizeof(controls));
    return vmx_choose_controls(offered, controls);
}

static uint64_t used_in(size_t word)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < COUNT_OF(used); i++)
        bits |= used[i].word == word ? BIT(used[i].bit) : 0;
    return bits;
}

TEST(nothing_else_is_turned_on_or_needed)
{
    for (size_t word = 0; word < VMX_WORD_COUNT; word++) {
        assert_null(choose(word, EVERYTHING));
        assert_int_equal(controls[word], used_in(word));
        assert_null(choose(word, used_in(word) << 32));
        assert_int_equal(controls[word], used_in(word));
    }
}

TEST(each_missing_capability_is_named)
{
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        if (used[i].name != NULL)
            assert_contains(choose(used[i].word, EVERYTHING & ~MAY(used[i].bit)), used[i].name);
    }
}

TEST(each_missing_option_is_left_off)
{
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        if (used[i].name != NULL)
            continue;
        assert_null(choose(used[i].word, EVERYTHING & ~MAY(used[i].bit)));
        assert_int_equal(controls[used[i].word], used_in(used[i].word) & ~BIT(used[i].bit));
    }
}

TEST(bits_that_must_be_1_are_set)
{
    const uint64_t reserved = 0x04006172;

    assert_null(choose(VMX_PRIMARY, EVERYTHING | reserved));
    assert_int_equal(controls[VMX_PRIMARY], used_in(VMX_PRIMARY) | reserved);
}
