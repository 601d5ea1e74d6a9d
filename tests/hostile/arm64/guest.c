#include "tests/hostile/guest.h"

#include "abi/lab.h"
#include "abi/vmm.h"
#include "lib/arm64.h"

void prepare_guest(const char *cmdline)
{
    campaign_start(cmdline, 0, ARM64_GUEST_RAM);
}

/* A misaligned access to a device faults inside the guest, which has no vectors. */
#define ACCESS(instruction, size)                                                                  \
    __asm__ volatile(instruction ", [%1]" : "+r"(value) : "r"(round_down(address, size)))

void touch_port(uint16_t port, bool writes)
{
    uint64_t address = !is_calm() && one_in(8) ? LAB_ARM64_UART + port % PAGE_SIZE
                                               : LAB_ARM64_PORTS + (uint64_t)port;
    uint64_t value = odd_value();

    if (writes && one_in(2))
        ACCESS("str %w0", sizeof(uint32_t));
    else if (writes && one_in(2))
        ACCESS("strb %w0", sizeof(uint8_t));
    else if (writes)
        ACCESS("str %0", sizeof(uint64_t));
    else if (one_in(2))
        ACCESS("ldrsh %0", sizeof(uint16_t));
    else
        ACCESS("ldr %0", sizeof(uint64_t));
}

void touch_processor(void)
{
    if (one_in(2))
        CALL_SERVICE(hvc, (uint32_t)odd_value(), (uint32_t)odd_value());
    else
        CALL_SERVICE(smc, (uint32_t)odd_value(), (uint32_t)odd_value());
}
