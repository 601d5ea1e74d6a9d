#include "tests/hostile/guest.h"

#include "abi/lab.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/devices.h"
#include "tests/guests/support/forms.h"
#include "tests/guests/support/traps.h"
#include "tests/hostile/x86/msrs.h"

#define LONGEST_STRING 8

/* Runs one of an instruction's three widths. */
#define ANY_WIDTH(name, value, count, port)                                                        \
    (one_in(3)   ? TRY(name("b", "al"), value, count, port)                                        \
     : one_in(2) ? TRY(name("w", "ax"), value, count, port)                                        \
                 : TRY(name("l", "eax"), value, count, port))

#define IN(suffix, data)  "in %%dx, %%" data
#define OUT(suffix, data) "out %%" data ", %%dx"

/* With the address in RAX. If they fault, the registers are put back all the same. */
#define STRING(instruction, pointer)                                                               \
    "movq $2f, %[resume]; xchg %%rax, %%" pointer "; rep " instruction "; 2: mov %%rax, "          \
    "%%" pointer
#define INS(suffix, data)  STRING("ins" suffix, "rdi")
#define OUTS(suffix, data) STRING("outs" suffix, "rsi")

const char guest_name[] = "hostile";

static void ignore_interrupt(uint64_t vector, uint64_t rip)
{
    (void)vector;
    (void)rip;
}

void prepare_guest(const char *cmdline)
{
    traps_init();
    traps.on_interrupt = ignore_interrupt; /* it may send itself NMIs */
    map_devices();
    campaign_start(cmdline, inl(LAB_PORT_CPUS + CPUS_GUEST), 0);
}

static void touch_with_string(uint16_t port, bool writes)
{
    static uint32_t buffer[LONGEST_STRING];
    bool is_wild = !is_calm() && one_in(16);
    uint64_t address = is_wild ? odd_value() : (uint64_t)buffer;
    uint64_t count = is_wild ? odd_value() : 1 + random_below(LONGEST_STRING);

    if (writes)
        ANY_WIDTH(OUTS, address, count, port);
    else
        ANY_WIDTH(INS, address, count, port);
}

void touch_port(uint16_t port, bool writes)
{
    if (one_in(4))
        touch_with_string(port, writes);
    else if (writes)
        ANY_WIDTH(OUT, odd_value(), 0, port);
    else
        ANY_WIDTH(IN, 0, 0, port);
}

/* Any of the instruction forms, on or beside a register of a device in memory. */
static void touch_device(void)
{
    static const uint64_t places[] = {LAPIC_AT, IOAPIC_AT, HPET_AT, TEST_MEMORY_AT,
                                      SANDWICH + 2 * PAGE_SIZE - 0x200};
    const struct sample_form *form =
        &sample_forms[random_below((uint64_t)(sample_forms_end - sample_forms))];
    uint64_t offset = random_below(0x400) & (one_in(4)   ? UINT64_MAX
                                             : one_in(2) ? ~UINT64_C(0xf)
                                                         : 0x130);
    uint64_t address = PICK(places) + offset;

    if (is_calm() && offset < FORM_REACH) { /* a form may reach below it, where there is nothing */
        DEVICE_32(address) = (uint32_t)odd_value();
        return;
    }
    struct form_registers registers = {
        odd_value(), 1 + random_below(4), odd_value(),  odd_value(), address - FORM_REACH / 2,
        address,     random_below(256),   RFLAGS_ALWAYS};
    traps.resume = (uintptr_t)form->code + form->length;
    form_run(form->code, &registers);
    traps.resume = 0;
}

/* The MSRs that are the guest's own make no exit, so CPUID follows. */
void touch_processor(void)
{
    uint32_t msr = odd_msr();

    if (one_in(2))
        touch_device();
    else if (one_in(8))
        TRY_WRITE_REGISTER(cr8, odd_value());
    else if (one_in(2) || (is_calm() && msr == MSR_APIC_BASE))
        TRY("rdmsr", 0, msr, 0);
    else
        TRY("wrmsr", odd_value(), msr, one_in(2) ? odd_value() : 0);
    cpuid((uint32_t)odd_value(), (uint32_t)odd_value());
}
