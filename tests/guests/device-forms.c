/*
 * An instruction does the same to a device's memory as to RAM, and to an operand that lies half in
 * each. The processor runs the one, and so judges the hypervisor's emulation of the others.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/devices.h"
#include "tests/guests/support/forms.h"
#include "tests/guests/support/traps.h"

#define WORDS (2 * FORM_REACH / sizeof(uint64_t))

const char guest_name[] = "device-forms";

struct result {
    struct form_registers registers;
    uint64_t memory[WORDS];
};

/* The addresses in RSI and RDI are given relative to the middle. */
static struct result run_at(const struct sample_form *form, uint64_t seed, uint64_t middle)
{
    volatile uint64_t *words = (volatile uint64_t *)(middle - FORM_REACH);
    struct result result;

    result.registers = form_start(&seed, (uint8_t *)result.memory, middle);
    for (size_t i = 0; i < WORDS; i++)
        words[i] = result.memory[i];
    form_run(form->code, &result.registers);
    for (size_t i = 0; i < WORDS; i++)
        result.memory[i] = words[i];
    result.registers.rsi -= middle;
    result.registers.rdi -= middle;
    result.registers.rflags &= STATUS_FLAGS & ~form->undefined_flags;
    return result;
}

/* The low bytes of the three addresses are alike, since some forms store SIL. */
static void compare_forms(void)
{
    static _Alignas(PAGE_SIZE) uint8_t ram[2 * PAGE_SIZE];

    for (const struct sample_form *form = sample_forms; form < sample_forms_end; form++) {
        uint64_t seed = (uint64_t)(form - sample_forms);
        uint64_t in_page = seed % 3 == 0 ? PAGE_SIZE / 2 : PAGE_SIZE - 1;
        uint64_t place = SANDWICH + (seed % 3 == 1 ? 0 : PAGE_SIZE) + in_page;

        traps.vector = NO_TRAP;
        traps.resume = (uintptr_t)form->code + form->length;
        struct result wanted = run_at(form, seed, (uintptr_t)ram + in_page);
        traps.resume = 0;
        if (traps.vector == VECTOR_UD) {
            skip(form->text, "this CPU does not have it");
            continue;
        }
        struct result got = run_at(form, seed, place);

        check_group("%s at 0x%lx", form->text, place);
        check("registers", memcmp(&got.registers, &wanted.registers, sizeof(got.registers)) == 0,
              true);
        check("memory", memcmp(got.memory, wanted.memory, sizeof(got.memory)) == 0, true);
    }
}

static uint64_t answer(void)
{
    return 42;
}

static void stack_and_branches(void)
{
    volatile uint64_t *device = &DEVICE_64(TEST_MEMORY_AT);
    uint64_t value;

    check_group("stack");
    device[0] = 0x1122334455667788;
    __asm__ volatile("pushq (%0); popq 8(%0)" : : "r"(device) : "memory");
    check("push, then pop", device[1], 0x1122334455667788);
    __asm__ volatile("mov %%rsp, (%1); xchg %%rsp, 8(%1); mov %%rsp, %0; mov (%1), %%rsp"
                     : "=&r"(value)
                     : "r"(device)
                     : "memory");
    check("RSP as an operand", value, 0x1122334455667788);
    device[0] = (uintptr_t)answer;
    __asm__ volatile("call *(%1)"
                     : "=a"(value)
                     : "b"(device)
                     : "rcx", "rdx", "rsi", "rdi", "memory", "cc");
    check("call", value, answer());
}

static void faults(const char *cmdline)
{
    const uint64_t last = SANDWICH + 2 * PAGE_SIZE - sizeof(uint32_t);
    uint64_t *table = (uint64_t *)READ_REGISTER(cr3);

    check_group("faults");
    DEVICE_32(last) = 0;
    check("division by zero", TRY("divl (%%rcx)", 1, last, 0), VECTOR_DE);

    table = (uint64_t *)(((uint64_t *)(table[0] & PTE_ADDRESS))[3] & PTE_ADDRESS);
    ((volatile uint64_t *)(table[0] & PTE_ADDRESS))[2] = 0;
    WRITE_REGISTER(cr3, READ_REGISTER(cr3));
    check("a store that ends on no page", TRY("mov %%rax, (%%rcx)", UINT64_MAX, last, 0),
          VECTOR_PF);
    if (cpu_is_bochs_svm(cmdline))
        skip("CR2", "Bochs's SVM does not load it");
    else
        check("CR2", READ_REGISTER(cr2), SANDWICH + 2 * PAGE_SIZE);
    check("the device's half", DEVICE_32(last), 0);
}

int guest_main(const char *cmdline)
{
    traps_init();
    map_devices();
    compare_forms();
    stack_and_branches();
    faults(cmdline);
    return check_report();
}
