/*
 * The host runs with virtualisation on, and executes some instructions on the guest's behalf. The
 * guest must still meet the faults of a CPU that has no virtualisation, and a value that would make
 * the host fault must be refused before the host uses it.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/traps.h"

#define CR8_MAX 15

#define CHECK_UNDEFINED(text) check(text, TRY(text, (uintptr_t)operand, 0, 0), VECTOR_UD)

#define CHECK_REFUSED(name, register_name, value)                                                  \
    do {                                                                                           \
        uint64_t before_ = READ_REGISTER(register_name);                                           \
        check_group("%s", name);                                                                   \
        check_protection_fault(TRY_WRITE_REGISTER(register_name, value));                          \
        check("value afterwards", READ_REGISTER(register_name), before_);                          \
        WRITE_REGISTER(register_name, before_);                                                    \
    } while (0)

const char guest_name[] = "cpu-faults";

static _Alignas(PAGE_SIZE) uint8_t operand[PAGE_SIZE];

static void check_protection_fault(uint64_t vector)
{
    check("exception", vector, VECTOR_GP);
    if (vector == VECTOR_GP)
        check("error code", traps.error_code, 0);
}

static void undefined_instructions(void)
{
    CHECK_UNDEFINED("vmcall");
    CHECK_UNDEFINED("vmxon (%%rax)");
    CHECK_UNDEFINED("vmxoff");
    CHECK_UNDEFINED("vmclear (%%rax)");
    CHECK_UNDEFINED("vmptrld (%%rax)");
    CHECK_UNDEFINED("vmptrst (%%rax)");
    CHECK_UNDEFINED("vmread %%rcx, %%rdx");
    CHECK_UNDEFINED("vmwrite %%rcx, %%rdx");
    CHECK_UNDEFINED("vmlaunch");
    CHECK_UNDEFINED("vmresume");
    CHECK_UNDEFINED("vmfunc");
    CHECK_UNDEFINED("invept (%%rax), %%rcx");
    CHECK_UNDEFINED("invvpid (%%rax), %%rcx");

    CHECK_UNDEFINED("vmmcall");
    CHECK_UNDEFINED("vmrun");
    CHECK_UNDEFINED("vmload");
    CHECK_UNDEFINED("vmsave");
    CHECK_UNDEFINED("clgi");
    CHECK_UNDEFINED("stgi");
    CHECK_UNDEFINED("skinit");
    CHECK_UNDEFINED("invlpga");

    CHECK_UNDEFINED(".byte 0x0f, 0x01, 0xfd"); /* RDPRU */
    CHECK_UNDEFINED("mwait");
    CHECK_UNDEFINED("monitor");
}

static void refused_cr0_values(const char *cmdline)
{
    const uint64_t cr0 = READ_REGISTER(cr0) & ~(CR0_CD | CR0_NW);

    CHECK_REFUSED("CR0.NW without CD", cr0, cr0 | CR0_NW);
    CHECK_REFUSED("CR0 bit 32", cr0, cr0 | BIT(32));

    /* A change of NE traps to the hypervisor, and it must still check the rest. */
    CHECK_REFUSED("CR0.NW without CD, NE changing", cr0, (cr0 ^ CR0_NE) | CR0_NW);
    CHECK_REFUSED("CR0.PG cleared in 64-bit code, NE changing", cr0, (cr0 ^ CR0_NE) & ~CR0_PG);
    if (cpu_is_bochs_svm(cmdline)) {
        skip("CR0.PG without PE", "Bochs's SVM lets a MOV enter paged real mode");
        return;
    }
    CHECK_REFUSED("CR0.PG without PE", cr0, cr0 & ~CR0_PE);
    CHECK_REFUSED("CR0.PG without PE, NE changing", cr0, (cr0 ^ CR0_NE) & ~CR0_PE);
}

static void refused_cr4_and_cr8_values(void)
{
    const uint64_t cr4 = READ_REGISTER(cr4);

    CHECK_REFUSED("CR4.VMXE", cr4, cr4 | CR4_VMXE);
    CHECK_REFUSED("CR4 bit 15", cr4, cr4 | BIT(15));
    CHECK_REFUSED("CR4 bit 63", cr4, cr4 | BIT(63));
    CHECK_REFUSED("CR4 without PAE in long mode", cr4, cr4 & ~CR4_PAE);
    CHECK_REFUSED("CR4 without PAE, MCE changing", cr4, (cr4 ^ CR4_MCE) & ~CR4_PAE);
    CHECK_REFUSED("CR8 above 15", cr8, CR8_MAX + 1);
}

/* VMX forces NE on and shares CD with the host, but the guest must see its own values. */
static void kept_control_values(void)
{
    static const uint64_t choices[] = {CR0_NE, 0, CR0_CD, CR0_CD | CR0_NW | CR0_NE, 0};
    const uint64_t others = READ_REGISTER(cr0) & ~(CR0_NE | CR0_CD | CR0_NW);

    check_group("kept");
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        check("CR0 write", TRY_WRITE_REGISTER(cr0, others | choices[i]), NO_TRAP);
        cpuid(0, 0);
        check("CR0", READ_REGISTER(cr0), others | choices[i]);
    }
    check("CR4.VMXE reads clear", READ_REGISTER(cr4) & CR4_VMXE, 0);
    check("CR8 write", TRY_WRITE_REGISTER(cr8, CR8_MAX), NO_TRAP);
    check("CR8", READ_REGISTER(cr8), CR8_MAX);
}

static void refuse_xcr(const char *name, uint32_t index, uint64_t value)
{
    uint64_t before = read_xcr0();

    check_group("XSETBV, %s", name);
    check_protection_fault(TRY("xsetbv", value, index, value >> 32));
    check("XCR0 afterwards", read_xcr0(), before);
}

static void refused_xcr_values(void)
{
    if (!cpu_has(FEATURE_XSAVE)) {
        skip("XSETBV", "the CPU has no XSAVE");
        return;
    }

    struct cpuid leaf = cpuid(LEAF_XSAVE, 0);
    uint64_t offered = (uint64_t)leaf.edx << 32 | leaf.eax;

    check_group("XSETBV");
    check("without CR4.OSXSAVE", TRY("xsetbv", XCR0_X87, 0, 0), VECTOR_UD);
    SET_BITS(cr4, CR4_OSXSAVE);
    check("upper halves are ignored", TRY("xsetbv", BIT(32) | XCR0_X87, BIT(32), BIT(32)), NO_TRAP);

    refuse_xcr("nothing", 0, 0);
    refuse_xcr("no x87", 0, XCR0_SSE);
    refuse_xcr("AVX without SSE", 0, XCR0_X87 | XCR0_AVX);
    refuse_xcr("register 1", 1, XCR0_X87);
    if (cpu_is_qemu_tcg()) {
        skip("XCR0 bits that are not advertised", "QEMU's emulated CPU does not intercept XSETBV");
        return;
    }
    for (unsigned bit = 0; bit < 64; bit++) {
        if (!(offered & BIT(bit)))
            refuse_xcr("a bit that is not advertised", 0, offered | BIT(bit));
    }
}

int guest_main(const char *cmdline)
{
    traps_init();
    check_running_on_airlock();
    undefined_instructions();
    if (cpu_is_qemu_tcg())
        skip("bad values for CR0", "QEMU's emulated CPU does not raise #GP for them");
    else
        refused_cr0_values(cmdline);
    refused_cr4_and_cr8_values();
    kept_control_values();
    refused_xcr_values();
    return check_report();
}
