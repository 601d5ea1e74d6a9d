/* A64 instructions to events. The words are GNU as's. */
#include "abi/lab.h"
#include "abi/smccc.h"
#include "tests/unit/decode_events.h"

#define NOP 0xd503201f

static struct decoder decoder;

static void execute(enum mode mode, uint64_t address, uint32_t word, uint64_t operand)
{
    struct instruction instruction = {
        .mode = mode, .address = address, .length = 4, .operand = operand};
    memcpy(instruction.bytes, &word, sizeof(word));
    decoder_add(&decoder, &instruction);
}

/* Returns how many events the instruction made, besides the mode that opens a trace. */
static size_t decode(enum mode mode, uint32_t word, uint64_t operand, uint64_t next)
{
    decoder = collecting_decoder();
    decoder.architecture = ARCHITECTURE_ARM64;
    execute(mode, 0x1000, word, operand);
    execute(mode, next, NOP, 0);
    return event_count - 1;
}

TEST(every_kind_of_branch_is_told_apart)
{
    static const struct {
        uint32_t word;
        enum branch_kind kind;
    } branches[] = {
        {0x14000001, BRANCH_JUMP},          /* b */
        {0x97ffffff, BRANCH_CALL},          /* bl */
        {0x54ffffc1, BRANCH_CONDITIONAL},   /* b.ne */
        {0xb400009f, BRANCH_CONDITIONAL},   /* cbz */
        {0x35000080, BRANCH_CONDITIONAL},   /* cbnz */
        {0xb7f80080, BRANCH_CONDITIONAL},   /* tbnz */
        {0xd61f0020, BRANCH_INDIRECT_JUMP}, /* br */
        {0xd71f0822, BRANCH_INDIRECT_JUMP}, /* braa */
        {0xd63f0020, BRANCH_INDIRECT_CALL}, /* blr */
        {0xd73f0822, BRANCH_INDIRECT_CALL}, /* blraa */
        {0xd65f03c0, BRANCH_RETURN},        /* ret */
        {0xd65f0bff, BRANCH_RETURN},        /* retaa */
    };

    for (size_t i = 0; i < COUNT_OF(branches); i++) {
        assert_int_equal(decode(MODE_HOST_USER, branches[i].word, 0, 0x2000), 1);
        assert_int_equal(latest(2, EVENT_BRANCH)->branch.kind, branches[i].kind);

        /* The loop's first branch goes to the very next instruction, and must count. */
        assert_int_equal(decode(MODE_HOST_USER, branches[i].word, 0, 0x1004),
                         branches[i].kind != BRANCH_CONDITIONAL);
    }
    assert_int_equal(decode(MODE_GUEST_KERNEL, 0xd69f03e0, 0, 0x2000), 0); /* eret */
}

TEST(only_the_hypervisors_smc_is_a_firmware_call)
{
    assert_int_equal(decode(MODE_GUEST_KERNEL, 0xd4000003, SMCCC_WORKAROUND_1, 0x1004), 0);
    assert_int_equal(decode(MODE_HOST_KERNEL, 0xd4000002, SMCCC_WORKAROUND_1, 0x1004), 0); /* hvc */
    decode(MODE_HOST_KERNEL, 0xd4000003, SMCCC_WORKAROUND_1, 0x1004);
    assert_int_equal(latest(2, EVENT_FIRMWARE_CALL)->function, SMCCC_WORKAROUND_1);
}

TEST(only_a_write_that_clears_the_mmu_bit_turns_it_off)
{
    assert_int_equal(decode(MODE_FIRMWARE, 0xd51e1003, 0x30c51835, 0x1004), 0);
    assert_int_equal(decode(MODE_HOST_KERNEL, 0xd51c1003, 0x30c51834, 0x1004), 0); /* EL2's */
    decode(MODE_FIRMWARE, 0xd51e1003, 0x30c51834, 0x1004);
    assert_int_equal(latest(2, EVENT_OPERATION)->operation, OPERATION_MMU_OFF);
}

TEST(the_mmu_goes_off_or_on_only_when_it_changes)
{
    decode(MODE_FIRMWARE, 0xd51e1003, 0x30c51834, 0x1004);
    decoder_note(&decoder, (struct event){.kind = EVENT_SCENARIO});
    for (uint64_t i = 0; i < 4; i++)
        execute(MODE_FIRMWARE, 0x1000 + 4 * i, 0xd51e1003, i < 2 ? 0x30c51834 : 0x30c51835);
    execute(MODE_FIRMWARE, 0x1010, NOP, 0);
    assert_int_equal(latest(5, EVENT_OPERATION)->operation, OPERATION_MMU_ON);
}

TEST(only_whole_barriers_are_recorded)
{
    static const uint32_t words[] = {
        [OPERATION_DSB] = 0xd503379f, [OPERATION_ISB] = 0xd5033fdf, [OPERATION_SB] = 0xd50330ff};

    for (enum operation operation = OPERATION_DSB; operation <= OPERATION_SB; operation++) {
        decode(MODE_HOST_KERNEL, words[operation], 0, 0x1004);
        assert_int_equal(latest(2, EVENT_OPERATION)->operation, operation);
    }
    assert_int_equal(decode(MODE_HOST_KERNEL, 0xd503369f, 0, 0x1004), 0); /* dsb nshst */
    assert_int_equal(decode(MODE_HOST_KERNEL, 0xd503309f, 0, 0x1004), 0); /* ssbb */
    assert_int_equal(decode(MODE_HOST_KERNEL, 0xd5033fbf, 0, 0x1004), 0); /* dmb */
}

TEST(marks_move_to_the_zero_register)
{
    decode(MODE_GUEST_KERNEL, 0xd2e0003f, 0, 0x1004);
    assert_true(latest(2, EVENT_ROUND)->bit);
    decode(MODE_GUEST_KERNEL, 0xd2e0209f, 0, 0x1004);
    assert_int_equal(latest(2, EVENT_LAP)->lap, LAB_LAP_RING);
    assert_int_equal(decode(MODE_GUEST_KERNEL, 0xd2e00020, 0, 0x1004), 0); /* the same, to X0 */
}
