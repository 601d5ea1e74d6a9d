/* Guest state in the VMCB. The offsets are those of the AMD APM, volume 2, appendix B. */
#include "tests/unit/fake_svm.h"

#define SAVE_AREA 0x400

static uint64_t vmcb_at(size_t offset, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, (const uint8_t *)&vmcb + offset, size);
    return value;
}

/* No two fields are equal, so a mix-up shows. */
static struct x86_state load_sample(void)
{
    struct x86_state sample = {
        .rip = 0xffff800000000001,
        .rsp = 0xffff800000000002,
        .rflags = 0x203,
        .cr0 = 0x80000011,
        .cr3 = 0x123456000,
        .cr4 = 0xa0,
        .efer = 0xd01,
        .gdt = {0xffff800000000003, 0x7f},
        .idt = {0xffff800000000004, 0xfff},
    };

    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++)
        sample.segment[i] = (struct x86_segment){BIT(40) + i, 0xfffff000U + i, (uint16_t)(0x10 + i),
                                                 (uint16_t)(0x80f0 + 0x1001 * i)};
    fake_reset();
    svm_set_state(&guest, &sample);
    return sample;
}

TEST(a_state_comes_back_as_it_was_set)
{
    struct x86_state sample = load_sample();
    struct x86_state back;

    memset(&back, 0xff, sizeof(back));
    svm_get_state(&guest, &back);
    assert_memory_equal(&back, &sample, sizeof(back));
    assert_int_equal(svm_cr4(&guest), sample.cr4);
}

TEST(registers_lie_where_the_cpu_reads_them)
{
    struct x86_state sample = load_sample();

    assert_int_equal(vmcb_at(SAVE_AREA + 0x0d0, 8), sample.efer | EFER_SVME);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x148, 8), sample.cr4);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x150, 8), sample.cr3);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x158, 8), sample.cr0);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x170, 8), sample.rflags);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x178, 8), sample.rip);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x1d8, 8), sample.rsp);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x068, 8), sample.gdt.base);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x088, 8), sample.idt.base);
    assert_int_equal(vmcb_at(0x5c, 1), TLB_FLUSH_ALL);
}

TEST(segments_lie_there_too_with_their_attributes_packed)
{
    static const size_t offsets[X86_SEGMENT_COUNT] = {0x00, 0x10, 0x20, 0x30,
                                                      0x40, 0x50, 0x70, 0x90};
    struct x86_state sample = load_sample();

    for (size_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        size_t at = SAVE_AREA + offsets[i];
        assert_int_equal(vmcb_at(at, 2), sample.segment[i].selector);
        assert_int_equal(vmcb_at(at + 2, 2), 0x8f0 + 0x101 * i);
        assert_int_equal(vmcb_at(at + 4, 4), sample.segment[i].limit);
        assert_int_equal(vmcb_at(at + 8, 8), sample.segment[i].base);
    }
}

TEST(the_privilege_level_is_the_dpl_of_ss_in_both_directions)
{
    struct x86_state sample = load_sample();

    assert_int_equal(vmcb_at(SAVE_AREA + 0xcb, 1), 3);
    vmcb.cpl = 0;
    svm_get_state(&guest, &sample);
    assert_int_equal(sample.segment[X86_SS].attributes, 0xa092);
    assert_int_equal(sample.segment[X86_DS].attributes, 0xb0f3);
}

TEST(only_a_page_fault_sets_cr2)
{
    fake_reset();
    svm_raise(&guest, VECTOR_PF, 6, 0xabc000);
    assert_int_equal(vmcb_at(0xa8, 8), UINT64_C(6) << 32 | EVENT_VALID | VECTOR_PF);
    svm_raise(&guest, VECTOR_GP, 0x18, 0xdef000);
    assert_int_equal(vmcb_at(0xa8, 8), UINT64_C(0x18) << 32 | EVENT_VALID | VECTOR_GP);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x240, 8), 0xabc000);
}

TEST(the_pat_and_the_tsc_offset_reach_the_cpu)
{
    fake_reset();
    guest.pat = 0x0007040600070406;
    guest.tsc_offset = UINT64_MAX - 5;
    svm_load_msrs(&guest);
    assert_int_equal(vmcb_at(SAVE_AREA + 0x268, 8), guest.pat);
    assert_int_equal(vmcb_at(0x50, 8), guest.tsc_offset);
}
