/*
 * When a hypervisor finishes an instruction for its guest, the CPU does not raise the single-step
 * trap that should follow. A debugger in the guest then sees one instruction too few, or, if the
 * trap is made up carelessly, one too many.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/traps.h"
#include "tests/guests/support/uart.h"

/* Three instructions are stepped: the one given, a NOP, and the POPF that clears TF again. */
#define STEP_OVER(name, text, rcx)                                                                 \
    do {                                                                                           \
        uint64_t rax_ = 0;                                                                         \
        uint64_t rcx_ = (rcx);                                                                     \
        uint64_t rdx_ = UART_SCRATCH;                                                              \
        uint8_t buffer_ = 0;                                                                       \
        uint8_t *rsi_ = &buffer_;                                                                  \
        uint8_t *rdi_ = &buffer_;                                                                  \
        uint64_t next_;                                                                            \
        begin_steps(name);                                                                         \
        __asm__ volatile(                                                                          \
            "movq $1f, %[next]; pushf; pushf; orq %[tf], (%%rsp); popf; " text "; 1: nop; popf"    \
            : "+a"(rax_), "+c"(rcx_), "+d"(rdx_), "+S"(rsi_), "+D"(rdi_), [next] "=&r"(next_)      \
            : [tf] "i"(RFLAGS_TF)                                                                  \
            : "rbx", "memory", "cc");                                                              \
        check_steps(next_);                                                                        \
    } while (0)

const char guest_name[] = "step";

static bool dr6_is_set = true;

static void begin_steps(const char *instruction)
{
    check_group("%s", instruction);
    traps.step_count = 0;
    WRITE_REGISTER(dr6, DR6_CLEAR);
}

static void check_steps(uint64_t next)
{
    check("traps", traps.step_count, 3);
    check("first trap", traps.step_rip[0], next);
    check("second trap", traps.step_rip[1], next + 1);
    if (dr6_is_set)
        check("DR6 at the first trap", traps.first_step_dr6, DR6_CLEAR | DR6_SINGLE_STEP);
    else
        skip("DR6 after the CPU's own step", "Bochs takes SVM's #DB intercept before it sets DR6");
}

/* The hypervisor sees every #DB first, and must hand it on as the CPU would have. */
static void other_debug_traps(void)
{
    begin_steps("INT1");
    if (TRY(".byte 0xf1", 0, 0, 0) == VECTOR_UD) {
        skip("INT1", "QEMU's emulated CPU does not have it");
        return;
    }
    check("traps", traps.step_count, 1);
    check("it returns past the instruction", ((const uint8_t *)traps.step_rip[0])[-1], 0xf1);
    check("DR6", traps.first_step_dr6, DR6_CLEAR);

    begin_steps("INT1 while stepping");
    __asm__ volatile("pushf; pushf; orq %0, (%%rsp); popf; .byte 0xf1; popf"
                     :
                     : "i"(RFLAGS_TF)
                     : "memory", "cc");
    check("DR6", traps.first_step_dr6, DR6_CLEAR);
}

int guest_main(const char *cmdline)
{
    traps_init();
    dr6_is_set = !cpu_is_bochs_svm(cmdline);
    STEP_OVER("NOP", "nop", 0);
    dr6_is_set = true;
    STEP_OVER("OUTB", "outb %%al, %%dx", 0);
    STEP_OVER("INB", "inb %%dx, %%al", 0);
    STEP_OVER("OUTSB", "outsb", 0);
    STEP_OVER("INSB", "insb", 0);
    STEP_OVER("CPUID", "cpuid", 0);
    STEP_OVER("RDMSR", "rdmsr", MSR_EFER);
    other_debug_traps();
    return check_report();
}
