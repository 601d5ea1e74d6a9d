/*
 * The processor raises no debug trap for an instruction that the hypervisor runs in its place. So a
 * debugger in the guest would miss breakpoints on ports and devices, or stop twice at one on code.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/devices.h"
#include "tests/guests/support/traps.h"
#include "tests/guests/support/uart.h"

/* Values of DR7, for breakpoint 1. */
#define ON_CODE     0x000404
#define ON_WRITE    0x100404
#define ON_PORT     0x200404
#define ON_ACCESS   0x300404
#define FOUR_BYTES  0xc00000
#define NOT_ENABLED 0x000004 /* to take away */
#define HIT         BIT(1)

#define MSR_NOWHERE 0x12345
#define REPETITIONS 3

const char guest_name[] = "breakpoints";

static uint8_t buffer[2 * REPETITIONS];
static bool dr6_is_set;

static void disarm(void)
{
    WRITE_REGISTER(dr7, 0);
}

static void arm(const char *name, uint64_t control, uint64_t address)
{
    check_group("%s", name);
    traps.step_count = 0;
    WRITE_REGISTER(dr6, DR6_CLEAR);
    WRITE_REGISTER(dr1, address);
    WRITE_REGISTER(dr7, control);
}

/* `at` is where the one trap returns to, or 0 if there must be none. */
static void check_trap(uint64_t at, uint64_t causes)
{
    disarm();
    check("traps", traps.step_count, at != 0);
    if (at == 0)
        return;
    check("where", traps.step_rip[0], at);
    if (causes != 0)
        check("DR6", traps.first_step_dr6, DR6_CLEAR | causes);
}

/* The text may use the scratch port in DX, the buffer in RSI and RDI, and the device in RBX. */
#define RUN(text, rcx)                                                                             \
    __extension__({                                                                                \
        uint64_t rax_ = 0, rcx_ = (rcx), rdx_ = UART_SCRATCH, rbx_ = TEST_MEMORY_AT, end_;         \
        uint8_t *rsi_ = buffer, *rdi_ = buffer;                                                    \
        __asm__ volatile("movq $1f, %[end]; " text "; 1:"                                          \
                         : "+a"(rax_), "+b"(rbx_), "+c"(rcx_), "+d"(rdx_), "+S"(rsi_),             \
                           "+D"(rdi_), [end] "=&r"(end_)                                           \
                         :                                                                         \
                         : "memory", "cc");                                                        \
        end_;                                                                                      \
    })

#define TRAPS(control, address, text)                                                              \
    do {                                                                                           \
        arm(text, control, address);                                                               \
        check_trap(RUN(text, 0), HIT);                                                             \
    } while (0)

#define PASSES(control, address, text)                                                             \
    do {                                                                                           \
        arm(text, control, address);                                                               \
        RUN(text, 0);                                                                              \
        check_trap(0, 0);                                                                          \
    } while (0)

static void ports(void)
{
    SET_BITS(cr4, CR4_DE);
    TRAPS(ON_PORT, UART_SCRATCH, "out %%al, %%dx");
    TRAPS(ON_PORT, UART_SCRATCH + 1, "in %%dx, %%ax");
    TRAPS(ON_PORT | FOUR_BYTES, UART_SCRATCH - 3, "in %%dx, %%al");
    TRAPS(ON_PORT, UART_SCRATCH, "outsb");
    TRAPS(ON_PORT, UART_SCRATCH, "insb");
    PASSES(ON_PORT, UART_SCRATCH + 1, "out %%al, %%dx");
    PASSES(ON_PORT - NOT_ENABLED, UART_SCRATCH, "out %%al, %%dx");
    PASSES(ON_ACCESS, UART_SCRATCH, "in %%dx, %%al");
}

static void data(void)
{
    TRAPS(ON_WRITE, (uintptr_t)buffer, "insb");
    TRAPS(ON_ACCESS, (uintptr_t)buffer, "outsb");
    PASSES(ON_WRITE, (uintptr_t)buffer, "outsb");
    TRAPS(ON_WRITE, TEST_MEMORY_AT + 3, "mov %%eax, (%%rbx)");
    TRAPS(ON_WRITE, TEST_MEMORY_AT, "orb $1, (%%rbx)");
    TRAPS(ON_ACCESS, TEST_MEMORY_AT, "cmp %%al, (%%rbx)");
    PASSES(ON_WRITE, TEST_MEMORY_AT, "mov (%%rbx), %%eax");
    PASSES(ON_ACCESS, TEST_MEMORY_AT + 4, "mov (%%rbx), %%eax");
    TRAPS(ON_ACCESS, (uintptr_t)buffer, "mov %%rbx, %%rdi; movsb");

    arm("the second of three elements", ON_WRITE, (uintptr_t)&buffer[1]);
    check_trap(RUN("rep insb", REPETITIONS) - 2, HIT);
}

#define STEPPED(text) "pushf; pushf; orq $0x100, (%%rsp); popf; " text "; popf"

#define STEPS(text, rcx, count)                                                                    \
    do {                                                                                           \
        arm("stepping " text, 0, 0);                                                               \
        uint64_t at_popf = RUN(STEPPED(text), rcx) - 1;                                            \
        check("traps", traps.step_count, (count) + 1);                                             \
        check("the last", traps.step_rip[(count)-1], at_popf);                                     \
        check("DR6", traps.first_step_dr6, DR6_CLEAR | DR6_SINGLE_STEP);                           \
    } while (0)

static void steps(void)
{
    STEPS("mov %%eax, (%%rbx)", 0, 1);
    STEPS("rdmsr", MSR_APIC_BASE, 1);
    STEPS("mov %%cr8, %%rax", 0, 1);
    STEPS("rep outsb", REPETITIONS, REPETITIONS);
    STEPS("rep insb", 1, 1);

    arm("a step and a port breakpoint at once", ON_PORT, UART_SCRATCH);
    RUN(STEPPED("out %%al, %%dx"), 0);
    check("traps", traps.step_count, 2);
    check("DR6", traps.first_step_dr6, DR6_CLEAR | DR6_SINGLE_STEP | HIT);
}

/* IRETQ sets RF for the instruction, and a code breakpoint waits on the one after it. */
#define RF_ENDS_WITH(text, rcx)                                                                    \
    do {                                                                                           \
        arm("RF and " text, ON_CODE, 0);                                                           \
        uint64_t end =                                                                             \
            RUN("movq $1f, %%rax; mov %%rax, %%dr1; mov %%rsp, %%rax; pushq $0; push %%rax;"       \
                "pushq $0x10002; mov %%cs, %%eax; push %%rax; pushq $2f; xor %%eax, %%eax;"        \
                "iretq; 2: " text,                                                                 \
                rcx);                                                                              \
        check_trap(end, dr6_is_set ? HIT : 0);                                                     \
    } while (0)

static void resume_flag(void)
{
    RF_ENDS_WITH("cpuid", 0);
    RF_ENDS_WITH("out %%al, %%dx", 0);
    RF_ENDS_WITH("insb", 0);
    RF_ENDS_WITH("mov %%eax, (%%rbx)", 0);
    RF_ENDS_WITH("rdmsr", MSR_EFER);
    RF_ENDS_WITH("rdmsr", MSR_APIC_BASE);

    check_group("a fault");
    check("from ring 0", TRY("wrmsr", BIT(9), MSR_EFER, 0), VECTOR_GP);
    check("pushes RF", traps.rflags & RFLAGS_RF, RFLAGS_RF);
    check("from the VMM", TRY("rdmsr", 0, MSR_NOWHERE, 0), VECTOR_GP);
    check("pushes RF", traps.rflags & RFLAGS_RF, RFLAGS_RF);
}

int guest_main(const char *cmdline)
{
    dr6_is_set = !cpu_is_bochs_svm(cmdline);
    traps_init();
    map_devices();
    traps.on_debug_trap = disarm;
    ports();
    data();
    steps();
    resume_flag();
    return check_report();
}
