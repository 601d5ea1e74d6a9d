/*
 * Each CPU's identity, clock and local APIC: its timer, and interrupts between CPUs.
 * Intel SDM volume 3, "Advanced Programmable Interrupt Controller" and "MP Initialization".
 */
#include "hv/x86/host.h"

#define MSR_X2APIC 0x800

/* In memory, the registers are 16 bytes apart. */
enum apic_register {
    APIC_END_OF_INTERRUPT = 0x0b,
    APIC_SPURIOUS = 0x0f,
    APIC_COMMAND = 0x30,
    APIC_DESTINATION = 0x31,
    APIC_TIMER = 0x32,
    APIC_LEGACY_INTERRUPT = 0x35,
    APIC_TIMER_START = 0x38,
    APIC_TIMER_COUNT = 0x39,
    APIC_TIMER_DIVIDER = 0x3e,
};

#define WORDS_PER_REGISTER 4
#define SOFTWARE_ENABLED   (1U << 8)
#define MASKED             (1U << 16)
#define DIVIDE_BY_1        0xb
#define COMMAND_NMI        0x4400U
#define COMMAND_INIT       0x4500U
#define COMMAND_START      0x4600U
#define COMMAND_INTERRUPT  0x4000U
#define COMMAND_PENDING    (1U << 12)
#define DESTINATION_SHIFT  24

/* Timers and other CPUs share a vector. The task priority blocks what UEFI left on. */
#define OUR_VECTOR      0xf0
#define SPURIOUS_VECTOR 0xff
#define TASK_PRIORITY   14

#define PAUSES_PER_SECOND 100 /* 10 ms: for calibration, and after INIT */
#define RATE_SHIFT        24

static volatile uint32_t *registers; /* NULL if UEFI chose x2APIC, which uses MSRs */
static uint64_t counts_per_tick;     /* times 1 << RATE_SHIFT */

/*
 * Not wrmsr(), since this file lies below the log. A refusal is fatal like any other fault. Out of
 * line, because each WRMSR in the binary takes one of Bochs's few breakpoints.
 */
static OUT_OF_LINE void write_msr(uint32_t msr, uint64_t value)
{
    __asm__ volatile("wrmsr"
                     :
                     : "c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32))
                     : "memory");
}

static uint32_t read(enum apic_register number)
{
    return registers != NULL ? registers[(size_t)number * WORDS_PER_REGISTER]
                             : (uint32_t)rdmsr(MSR_X2APIC + number);
}

static void write(enum apic_register number, uint32_t value)
{
    if (registers != NULL)
        registers[(size_t)number * WORDS_PER_REGISTER] = value;
    else
        write_msr(MSR_X2APIC + number, value);
}

static void send(const struct cpu *cpu, uint32_t command)
{
    uint32_t id = processors->cpus[cpu_number(cpu)].id;

    /* An x2APIC write may overtake the stores that it is meant to announce. */
    __asm__ volatile("mfence; lfence" : : : "memory");
    if (registers == NULL) {
        write_msr(MSR_X2APIC + APIC_COMMAND, (uint64_t)id << 32 | command);
        return;
    }
    while (read(APIC_COMMAND) & COMMAND_PENDING)
        spin_pause();
    write(APIC_DESTINATION, id << DESTINATION_SHIFT);
    write(APIC_COMMAND, command);
}

static void pause_briefly(void)
{
    uint64_t end = clock_now() + processors->ticks_per_second / PAUSES_PER_SECOND;
    while (clock_now() < end)
        spin_pause();
}

void apic_enable(void)
{
    write_msr(MSR_APIC_BASE, rdmsr(MSR_APIC_BASE) | APIC_BASE_ENABLED |
                                 (registers == NULL ? APIC_BASE_X2APIC : 0));
    WRITE_REGISTER(cr8, TASK_PRIORITY);
    write(APIC_SPURIOUS, SOFTWARE_ENABLED | SPURIOUS_VECTOR);
    write(APIC_LEGACY_INTERRUPT, MASKED);
    write(APIC_TIMER_START, 0);
    write(APIC_TIMER_DIVIDER, DIVIDE_BY_1);
    write(APIC_TIMER, OUR_VECTOR);
    this_cpu()->arch.is_up = true;
}

/* The clock is read outside the count, so any error makes timers early, which does no harm. */
void apic_init(volatile uint32_t *mapped)
{
    registers = mapped;
    apic_enable();

    uint64_t start = clock_now();
    write(APIC_TIMER_START, UINT32_MAX);
    pause_briefly();
    uint64_t counts = UINT32_MAX - read(APIC_TIMER_COUNT);
    counts_per_tick = (counts << RATE_SHIFT) / (clock_now() - start);
    write(APIC_TIMER_START, 0);
}

/* A CPU that has already started ignores the second start message. */
void apic_start_cpu(const struct cpu *cpu)
{
    send(cpu, COMMAND_INIT);
    for (unsigned i = 0; i < 2; i++) {
        pause_briefly();
        send(cpu, COMMAND_START | (uint32_t)(processors->start_page / PAGE_SIZE));
    }
}

void apic_end_interrupt(void)
{
    write(APIC_END_OF_INTERRUPT, 0);
}

/* Each CPU has a TSS of its own, and reading TR is quicker than asking the APIC. */
struct cpu *this_cpu(void)
{
    return &cpus[(tables_tss_selector() - SELECTOR_FIRST_TSS) / TSS_DESCRIPTOR_SIZE];
}

void cpu_interrupt(const struct cpu *cpu)
{
    send(cpu, COMMAND_INTERRUPT | OUR_VECTOR);
}

void cpu_raise_nmi(const struct cpu *cpu)
{
    send(cpu, COMMAND_NMI);
}

void cpus_alarm_others(void)
{
    const struct cpu *self = this_cpu();

    for (uint32_t i = 0; self->arch.is_up && i < processors->cpu_count; i++) {
        if (&cpus[i] != self && cpus[i].arch.is_up)
            cpu_raise_nmi(&cpus[i]);
    }
}

uint64_t clock_now(void)
{
    return rdtsc();
}

uint64_t apic_set_timer(uint64_t deadline)
{
    uint64_t now = clock_now();
    uint64_t ticks = MIN(deadline - MIN(deadline, now), UINT32_MAX);
    uint64_t counts = MIN((ticks * counts_per_tick >> RATE_SHIFT) + 1, UINT32_MAX);

    write(APIC_TIMER_START, deadline == VMM_TIMER_NEVER ? 0 : (uint32_t)counts);
    return ticks;
}
