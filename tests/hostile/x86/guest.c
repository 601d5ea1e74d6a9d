#include "tests/hostile/guest.h"

#include "abi/lab.h"
#include "tests/guests/support/check.h"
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

void prepare_guest(const char *cmdline)
{
    traps_init();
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

/* The MSRs that are the guest's own make no exit, so CPUID follows. */
void touch_processor(void)
{
    if (one_in(2))
        TRY("rdmsr", 0, odd_msr(), 0);
    else
        TRY("wrmsr", odd_value(), odd_msr(), one_in(2) ? odd_value() : 0);
    cpuid((uint32_t)odd_value(), (uint32_t)odd_value());
}
