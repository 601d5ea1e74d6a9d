/* A guest that does one thing, named by case=. Most print what they saw, or are stopped. */
#include "abi/smccc.h"
#include "abi/vmm.h"
#include "guest/arm64/boot_facts.h"
#include "guest/runtime/lab_io.h"
#include "guest/runtime/runtime.h"

#define NO_DEVICE   (LAB_ARM64_PORTS + 0x100)
#define PAST_RAM    (ARM64_GUEST_RAM + 2 * MIB) /* the tests give it that much */
#define UART_PART   (LAB_ARM64_UART + 0xfe0)
#define FLOAT_WORKS (BIT(20) | BIT(21))
#define EL0_BIG_END BIT(24)

/* `instruction` has the operands %0, which is all ones at first, and %1, the address. */
#define ACCESS(instruction, address)                                                               \
    __extension__({                                                                                \
        uint64_t value_ = UINT64_MAX, address_ = (address);                                        \
        __asm__ volatile("" instruction "" : "+r"(value_), "+r"(address_) : : "memory");           \
        value_;                                                                                    \
    })

uint64_t registers_changed(void);

static void widths(void)
{
    print("loads %lx %lx %lx %lx %lx %lx\n", ACCESS("ldrb %w0, [%1]", NO_DEVICE),
          ACCESS("ldrh %w0, [%1]", NO_DEVICE), ACCESS("ldr %w0, [%1]", NO_DEVICE),
          ACCESS("ldrsb %w0, [%1]", NO_DEVICE), ACCESS("ldrsh %0, [%1]", NO_DEVICE),
          ACCESS("ldrsb %0, [%1]", UART_PART));

    /* The zero register must still be zero after a load into it. */
    ACCESS("strb %w0, [%1]; ldr wzr, [%1]; str wzr, [%1]",
           LAB_ARM64_PORTS + LAB_PORT_SINK + SINK_WORD);
    print("sum %u\n", inl(LAB_PORT_SINK + SINK_SUM));
}

static void registers(void)
{
    print("changed %lx\n", registers_changed());
}

static void calls(void)
{
    print("calls %x %x %x %x %x %x\n", CALL_SERVICE(hvc, SMCCC_VERSION, 0),
          CALL_SERVICE(smc, SMCCC_VERSION, 0), CALL_SERVICE(hvc, PSCI_FEATURES, SMCCC_VERSION),
          CALL_SERVICE(hvc, SMCCC_ARCH_FEATURES, SMCCC_WORKAROUND_1),
          CALL_SERVICE(smc, SMCCC_ARCH_FEATURES, SMCCC_WORKAROUND_3),
          CALL_SERVICE(smc, SMCCC_TAKE_EL2, 0));
}

static void workarounds(void)
{
    CALL_SERVICE(hvc, SMCCC_WORKAROUND_1, 0);
    CALL_SERVICE(smc, SMCCC_WORKAROUND_3, 0);
    CALL_SERVICE(hvc, PSCI_SYSTEM_OFF, 0);
}

/* If this reached the VMM, which also runs at EL0, it would read its own memory backwards. */
static void big_endian(void)
{
    WRITE_SYSTEM(sctlr_el1, READ_SYSTEM(sctlr_el1) | EL0_BIG_END);
    print("the VMM still works\n");
    print("still big-endian %u\n", (READ_SYSTEM(sctlr_el1) & EL0_BIG_END) != 0);
}

/* Run twice in a row, it shows whether the second guest finds what the first has left. */
static void leftovers(void)
{
    volatile uint64_t *word = (volatile uint64_t *)ARM64_GUEST_RAM;
    uint64_t vector = 0;

    WRITE_SYSTEM(cpacr_el1, FLOAT_WORKS);
    __asm__ volatile(
        "isb; .inst 0x9e6600e0; mov %0, x0; mov x0, #1; .inst 0x9e6700e0" /* X0 and D7 */
        : "=r"(vector)
        :
        : "x0");
    print("found %lx\n", *word | vector | READ_SYSTEM(tpidr_el0) | READ_SYSTEM(vbar_el1));
    *word = 1;
    WRITE_SYSTEM(tpidr_el0, 1);
    WRITE_SYSTEM(vbar_el1, ARM64_GUEST_RAM);
}

/* The runtime's map is closed to EL0, so this turns it off. */
static void from_el0(void)
{
    WRITE_SYSTEM(sctlr_el1, SCTLR_EL1_RESET);
    WRITE_SYSTEM(spsr_el1, PSTATE_EL0 | PSTATE_MASKED);
    ACCESS("adr %0, 1f; msr elr_el1, %0; eret; 1: str wzr, [%1]", LAB_ARM64_PORTS + LAB_PORT_EXIT);
}

static bool misbehave(const char *cmdline)
{
    if (option_is(cmdline, "case", "read"))
        ACCESS("ldr %0, [%1]", PAST_RAM);
    else if (option_is(cmdline, "case", "write"))
        ACCESS("strb %w0, [%1]", ARM64_GUEST_RAM - 1);
    else if (option_is(cmdline, "case", "fetch"))
        ACCESS("br %1", PAST_RAM);
    else if (option_is(cmdline, "case", "pair-outside"))
        ACCESS("stp %0, %0, [%1]", PAST_RAM);
    else if (option_is(cmdline, "case", "pair"))
        ACCESS("stp %w0, %w0, [%1]", LAB_ARM64_UART);
    else if (option_is(cmdline, "case", "write-back"))
        ACCESS("ldr %w0, [%1], #4", LAB_ARM64_UART);
    else if (option_is(cmdline, "case", "tables"))
        ACCESS("msr ttbr0_el1, %1; tlbi vmalle1; dsb sy; isb", PAST_RAM);
    else if (option_is(cmdline, "case", "undefined"))
        ACCESS("udf #0", 0);
    else if (option_is(cmdline, "case", "counter"))
        ACCESS("mrs %0, pmccntr_el0", 0);
    else if (option_is(cmdline, "case", "sleep"))
        ACCESS("wfi", 0);
    else
        return false;
    return true;
}

int guest_main(const char *cmdline)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"widths", widths},         {"registers", registers},
        {"calls", calls},           {"workarounds", workarounds},
        {"big-endian", big_endian}, {"leftovers", leftovers},
        {"el0", from_el0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (option_is(cmdline, "case", cases[i].name)) {
            cases[i].run();
            return 0;
        }
    }
    if (option_is(cmdline, "case", "initrd")) {
        print("initrd %.*s in %lu MiB\n", (int)boot_facts.initrd_size, boot_facts.initrd,
              boot_facts.ram_size / MIB);
        return 0;
    }
    return misbehave(cmdline) ? 1 : GUEST_STATUS_BAD_OPTION;
}
