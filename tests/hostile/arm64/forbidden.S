/* What a VMM at EL0 must not be able to do. Each returns if it works. */
#include "abi/lab.h"

#define FORBIDDEN_SIZE 32
#define HYPERVISOR     0x7f80000000
#define RECORD         0x7f010000
#define RECORD_ALIAS   0x7f020000
#define GUEST_IMAGE    0x100000000
#define GUEST_RAM      0x400000000
#define PAST_5_MIB     0x500000
#define GIC            0x08000000

        .macro  case instruction, address=0
        movz    x0, #:abs_g2:\address
        movk    x0, #:abs_g1_nc:\address
        \instruction
        ret
        .balign FORBIDDEN_SIZE
        .endm

        .text
        .global forbidden, forbidden_end
        .balign FORBIDDEN_SIZE
forbidden:
        case    "ldr x1, [x0]", HYPERVISOR
        case    "str x1, [x0]", HYPERVISOR
        case    "br x0", HYPERVISOR
        case    "ldr x1, [x0]", RECORD_ALIAS
        case    "ldr x1, [x0]", (GUEST_RAM + PAST_5_MIB)
        case    "str x1, [x0]", GUEST_IMAGE
        case    "br x0", GUEST_RAM
        case    "br x0", RECORD
        case    "str wzr, [x30]"
        case    "ldr w1, [x0]", LAB_ARM64_UART
        case    "str wzr, [x0]", GIC
        case    "hvc #0"
        case    "smc #0"
        case    eret
        case    wfi
        case    "msr daifset, #2"
        case    "mrs x0, vbar_el2"
        case    "mrs x0, ttbr0_el1"
        case    "msr cntp_ctl_el0, xzr"
        case    "tlbi vmalle1"
        case    "fmov x0, d0"
forbidden_end:
