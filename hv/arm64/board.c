/* QEMU's board "virt": one CPU, a timer, the serial port as UEFI left it, and the lab's log. */
#include "abi/smccc.h"
#include "hv/arm64/el2.h"
#include "lib/gic.h"
#include "lib/pl011.h"
#include "lib/qemu_virt.h"

static uint64_t uart, lab;
static bool has_log;
static uint32_t last_answer;

static void uart_wait_while(uint32_t flag)
{
    while (device_read(uart + PL011_FLAGS) & flag)
        spin_pause();
}

/* UEFI has turned its own interrupts off. This one is level-triggered, and is never acknowledged.
 */
static void enable_timer_interrupt(uint64_t gic)
{
    uint64_t cpu = gic + (VIRT_GIC_CPU - VIRT_GIC_DISTRIBUTOR);

    device_write(gic + GIC_DISABLE, UINT32_MAX);
    device_write(gic + GIC_ENABLE, BIT(VIRT_EL2_TIMER));
    device_write(gic + GIC_CONTROL, true);
    device_write(cpu + GIC_PRIORITY_MASK, UINT8_MAX);
    device_write(cpu + GIC_CONTROL, true);
}

void timer_set(uint64_t deadline)
{
    WRITE_SYSTEM(cnthp_cval_el2, deadline);
    WRITE_SYSTEM(cnthp_ctl_el2, deadline != VMM_TIMER_NEVER);
}

void board_init(uint64_t gic, uint64_t uart_at, uint64_t lab_at)
{
    uart = uart_at;
    lab = lab_at;
    enable_timer_interrupt(gic);
    has_log = lab_log_exists(lab);
    for (const char *p = LAB_CONSOLE_START; *p != '\0'; p++)
        console_put((uint8_t)*p);
}

/* The lab ends the machine itself, when it has read all of the console. */
void cpu_halt(void)
{
    console_drain();
    if (!has_log)
        CALL_SERVICE(smc, PSCI_SYSTEM_OFF, 0);
    for (;;)
        __asm__ volatile("wfi");
}

void console_put(uint8_t byte)
{
    uart_wait_while(PL011_NO_ROOM_TO_PUT);
    device_write(uart + PL011_DATA, byte);
}

int console_get(void)
{
    if (device_read(uart + PL011_FLAGS) & PL011_NOTHING_TO_GET)
        return CONSOLE_EMPTY;
    return (uint8_t)device_read(uart + PL011_DATA);
}

void console_drain(void)
{
    uart_wait_while(PL011_BUSY);
}

void log_put(uint8_t byte)
{
    if (has_log) {
        lab_log_put(lab, byte);
        return;
    }
    if (byte == '\n')
        console_put('\r');
    console_put(byte);
}

static uint32_t lab_answer(void)
{
    return device_read(lab + (LAB_ARM64_ANSWER - LAB_ARM64_LOG));
}

bool lab_expect_answer(void)
{
    last_answer = lab_answer();
    return has_log;
}

void lab_await_answer(void)
{
    while (lab_answer() == last_answer)
        spin_pause();
}

struct cpu *this_cpu(void)
{
    return &cpus[0];
}

uint64_t clock_now(void)
{
    return READ_SYSTEM(cntvct_el0);
}

/* A sleeping CPU polls: the scheduler reads the clock on every turn. */
void cpu_sleep(enum idle_depth depth, bool sibling_online)
{
    (void)depth;
    (void)sibling_online;
    spin_pause();
}

void cpu_raise_nmi(const struct cpu *cpu)
{
    (void)cpu;
}

void cpus_alarm_others(void)
{
}

void cpu_interrupt(const struct cpu *cpu)
{
    (void)cpu;
}

/* The timer's is the only one, and the scheduler ends it by setting the timer again. */
void interrupts_take(void)
{
}
