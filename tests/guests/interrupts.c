/* The PC that other people's guests expect: CR8, NMIs, the APIC's MSR, fw_cfg, the HPET and tables.
 */
#include "tests/guests/support/check.h"
#include "tests/guests/support/devices.h"
#include "tests/guests/support/traps.h"

#define BASE_ENABLED BIT(11)

#define VECTOR       0x55
#define PORT_LINES   0x2000
#define PORT_FW_CFG  0x510
#define FREE_PIN     5
#define DELIVERY_NMI 0x400

const char guest_name[] = "interrupts";

static volatile uint64_t taken, nmis, last_rip, nmis_to_send, nmis_in_handler;

static void on_interrupt(uint64_t vector, uint64_t rip)
{
    last_rip = rip;
    if (vector != VECTOR_NMI) {
        taken += vector == VECTOR;
        APIC_EOI = 0;
        return;
    }
    uint64_t count = ++nmis;
    for (; nmis_to_send > 0; nmis_to_send--)
        APIC_COMMAND = APIC_NMI;
    cpuid(0, 0);
    nmis_in_handler += nmis - count;
}

/* An emulator may notice an interrupt only at a branch or an exit. */
static void pause(void)
{
    __asm__ volatile("sti; nop; jmp 1f; 1: cli" : : : "memory");
}

static void task_priority(void)
{
    check_group("CR8");
    WRITE_REGISTER(cr8, 9);
    check("shows in the TPR", APIC_TPR, 0x90);
    APIC_TPR = 0x5c;
    check("follows the TPR", READ_REGISTER(cr8), 5);

    APIC_COMMAND = APIC_TO_SELF | VECTOR;
    pause();
    check("holds an interrupt of its own class back", taken, 0);
    __asm__ volatile("sti; nop; mov %0, %%cr8; jmp 1f; 1: cli" : : "r"(UINT64_C(4)) : "memory");
    check("lets it in when lowered", taken, 1);

    APIC_COMMAND = APIC_TO_SELF | VECTOR;
    WRITE_REGISTER(cr8, 15);
    pause();
    check("holds back one that was waiting for STI", taken, 1);
    WRITE_REGISTER(cr8, 0);
    pause();
    check("and does not lose it", taken, 2);
}

static void shadow(void)
{
    uint64_t after;

    check_group("the shadow of STI");
    APIC_COMMAND = APIC_TO_SELF | VECTOR;
    __asm__ volatile("movq $1f, %0; sti; mov %%eax, (%1); 1: nop; cli"
                     : "=&r"(after)
                     : "r"(TEST_MEMORY_AT)
                     : "memory");
    check("ends with an emulated store", last_rip, after);
}

static void non_maskable(void)
{
    check_group("NMI");
    WRITE_REGISTER(dr6, DR6_CLEAR);
    APIC_COMMAND = APIC_NMI;
    pause();
    check("to self, with interrupts off", nmis, 1);

    nmis_to_send = 3;
    APIC_COMMAND = APIC_NMI;
    __asm__ volatile("jmp 1f; 1:" : : : "memory");
    check("three from its handler make one more", nmis, 3);
    check("which waits for IRET", nmis_in_handler, 0);
    check("debug traps", traps.step_count, 0);
    check("DR6", READ_REGISTER(dr6), DR6_CLEAR);
}

static void route(uint32_t pin, uint32_t entry)
{
    DEVICE_32(IOAPIC_AT) = 0x10 + 2 * pin;
    DEVICE_32(IOAPIC_AT + 0x10) = entry;
}

static void pulse(uint16_t pin)
{
    outb(PORT_LINES + pin, 1);
    outb(PORT_LINES + pin, 0);
    pause();
}

static void test_lines(void)
{
    check_group("the test device's lines");
    taken = nmis = 0;
    route(FREE_PIN, VECTOR);
    pulse(FREE_PIN);
    check("an interrupt", taken, 1);
    route(FREE_PIN, DELIVERY_NMI);
    pulse(FREE_PIN);
    check("an NMI", nmis, 1);
}

static void hpet(void)
{
    const uint64_t period = DEVICE_64(HPET_AT) >> 32;
    const uint64_t counts = UINT64_C(5000000000000) / period; /* 5 ms */
    const uint32_t pin = 63 - (uint32_t)__builtin_clzll(DEVICE_64(HPET_AT + 0x100) >> 32);

    check_group("HPET");
    DEVICE_64(HPET_AT + 0xf0) = 0;
    cpuid(0, 0);
    check("stands until it is enabled", DEVICE_64(HPET_AT + 0xf0), 0);
    route(pin, VECTOR);
    DEVICE_32(HPET_AT + 0x100) = pin << 9 | 0x104; /* 32 bits, enabled */
    DEVICE_32(HPET_AT + 0x108) = (uint32_t)counts;
    DEVICE_32(HPET_AT + 0x10) = 1;
    for (taken = 0; taken == 0;)
        __asm__ volatile("sti; hlt; cli" : : : "memory");
    check("ends a halt, and not early", DEVICE_64(HPET_AT + 0xf0) >= counts, true);
    DEVICE_32(HPET_AT + 0x10) = 0;
}

static uint64_t fw_cfg(uint16_t key, unsigned size)
{
    uint64_t value = 0;

    outw(PORT_FW_CFG, key);
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)inb(PORT_FW_CFG + 1) << 8 * i;
    return value;
}

static void firmware(void)
{
    const uint16_t *data_area = (const uint16_t *)hide_from_compiler(0x400);

    check_group("firmware");
    check("fw_cfg's signature", fw_cfg(0, 4), 0x554d4551);
    check("CPUs", fw_cfg(5, 2), 1);
    check("RAM", fw_cfg(3, 8), 64 * MIB);
    check("the first UART", data_area[0], 0x3f8);
    check("the extended data area", data_area[7], 0x9fc0);
}

static void apic_base(void)
{
    const uint64_t base = rdmsr(MSR_APIC_BASE);

    check_group("APIC_BASE");
    check("at first", base, LAPIC_AT | BASE_ENABLED | BIT(8));
    check("CPUID shows it", cpu_has(FEATURE_APIC), true);
    write_msr(MSR_APIC_BASE, base & ~BASE_ENABLED);
    check("turned off", rdmsr(MSR_APIC_BASE), base & ~BASE_ENABLED);
    check("CPUID follows", cpu_has(FEATURE_APIC), false);
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    traps_init();
    map_devices();
    outb(0x21, 0xff);
    outb(0xa1, 0xff);
    traps.on_interrupt = on_interrupt;
    APIC_SPURIOUS = APIC_ON;
    task_priority();
    shadow();
    non_maskable();
    test_lines();
    hpet();
    firmware();
    apic_base();
    return check_report();
}
