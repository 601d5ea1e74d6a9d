/* Every call but the two workarounds, which entry.S serves by itself. */
#include "boot/arm64/el3/el3.h"
#include "lib/arm64.h"
#include "lib/policy/arm64.h"
#include "lib/smccc.h"

#define TOGGLING_LOOPS 8 /* only Cortex-A57 and Cortex-A72 have this count */

#define GPIO_POWER_OFF      BIT(0)
#define GPIO_POWER_OFF_DATA (GPIO_POWER_OFF * sizeof(uint32_t)) /* the address selects the pin */
#define GPIO_DIRECTION      0x400

/* The toggle is all that this firmware can do, so it promises nothing where that does not work. */
static int64_t offer(uint32_t workaround)
{
    struct arm64_core core = arm64_core_of((uint32_t)READ_SYSTEM(midr_el1));
    uint8_t csv2 = id_field(READ_SYSTEM(id_aa64pfr0_el1), PFR0_CSV2);

    if (workaround == SMCCC_WORKAROUND_1 ? core.v2_safe || csv2 != 0
                                         : core.bhb_safe || csv2 == CSV2_WITH_BHB)
        return SMCCC_NOT_NEEDED;
    return core.loops == TOGGLING_LOOPS && csv2 == 0 ? SMCCC_PRESENT : SMCCC_UNSUPPORTED;
}

/* Only while EL2 has no owner: whoever has taken it has set its vectors. */
static int64_t take_el2(void)
{
    if (READ_SYSTEM(vbar_el2) != 0)
        return SMCCC_UNSUPPORTED;
    WRITE_SYSTEM(spsr_el3, PSTATE_EL2H | PSTATE_MASKED);
    return 0;
}

static noreturn void power_off(void)
{
    device_write(VIRT_SECURE_GPIO + GPIO_DIRECTION, GPIO_POWER_OFF);
    device_write(VIRT_SECURE_GPIO + GPIO_POWER_OFF_DATA, GPIO_POWER_OFF);
    for (;;)
        __asm__ volatile("wfi");
}

int64_t firmware_serve(uint32_t function, uint32_t argument)
{
    switch (function) {
    case SMCCC_ARCH_FEATURES:
        if (argument == SMCCC_WORKAROUND_1 || argument == SMCCC_WORKAROUND_3)
            return offer(argument);
        return argument == SMCCC_TAKE_EL2 ? SMCCC_PRESENT : smccc_discover(function, argument);
    case SMCCC_TAKE_EL2:
        return take_el2();
    case PSCI_SYSTEM_OFF:
        power_off();
    default:
        return smccc_discover(function, argument);
    }
}
