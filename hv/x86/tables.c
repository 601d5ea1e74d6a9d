#include "hv/x86/tables.h"

#include "hv/cpu.h"
#include "lib/x86.h"

#define VECTOR_COUNT          256
#define GATE_INTERRUPT        0xe
#define DESCRIPTOR_TYPE_SHIFT 40
#define DOUBLE_FAULT_STACK    1

#define DPL_3 (RING_3 << SEGMENT_DPL_SHIFT)
#define DATA  (SEGMENT_PRESENT | SEGMENT_NOT_SYSTEM | SEGMENT_READ_WRITE | SEGMENT_ACCESSED)
#define CODE  (DATA | SEGMENT_CODE | SEGMENT_LONG)

struct gate {
    uint16_t offset_low;
    uint16_t selector;
    uint8_t stack;
    uint8_t attributes;
    uint64_t offset_high;
    uint16_t reserved;
} PACKED;

struct table_pointer {
    uint16_t limit;
    const void *base;
} PACKED;

/*
 * Every VMX exit sets the GDT's limit to 0xffff. Rather than reload it each time, the table is
 * really that long, so a stray selector from ring 3 finds only zeros.
 */
static uint64_t gdt[(UINT16_MAX + 1) / sizeof(uint64_t)];
static struct gate idt[VECTOR_COUNT];

static uint64_t *descriptor(uint16_t selector)
{
    return &gdt[selector / sizeof(uint64_t)];
}

static void set_tss(uint16_t selector, const struct tss *tss)
{
    uint64_t base = (uint64_t)tss;

    descriptor(selector)[0] = (sizeof(*tss) - 1) | (base & 0xffffff) << 16 |
                              (SEGMENT_PRESENT | SEGMENT_TYPE_TSS) << DESCRIPTOR_TYPE_SHIFT |
                              (base >> 24 & 0xff) << 56;
    descriptor(selector)[1] = base >> 32;
}

static void set_gate(size_t vector, const uint8_t *handler, uint8_t privilege)
{
    idt[vector] = (struct gate){
        .offset_low = (uint16_t)(uint64_t)handler,
        .offset_high = (uint64_t)handler >> 16,
        .selector = SELECTOR_KERNEL_CODE,
        .stack = vector == VECTOR_DF ? DOUBLE_FAULT_STACK : 0,
        .attributes = (uint8_t)(SEGMENT_PRESENT | privilege | GATE_INTERRUPT),
    };
}

void tables_build(void)
{
    *descriptor(SELECTOR_KERNEL_CODE) = CODE << DESCRIPTOR_TYPE_SHIFT;
    *descriptor(SELECTOR_USER_DATA) = (DATA | DPL_3) << DESCRIPTOR_TYPE_SHIFT;
    *descriptor(SELECTOR_USER_CODE) = (CODE | DPL_3) << DESCRIPTOR_TYPE_SHIFT;
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++)
        set_gate(vector, trap_stubs + MIN(vector, TRAP_INTERRUPT) * TRAP_STUB_SIZE, 0);
    set_gate(VMM_CALL_VECTOR, call_entry, DPL_3);
}

void tables_load(struct cpu *cpu)
{
    struct table_pointer gdt_pointer = {sizeof(gdt) - 1, gdt};
    struct table_pointer idt_pointer = {sizeof(idt) - 1, idt};
    struct tss *tss = &cpu->arch.tss;
    uint16_t selector = (uint16_t)(SELECTOR_FIRST_TSS + cpu_number(cpu) * TSS_DESCRIPTOR_SIZE);

    tss->interrupt_stack[DOUBLE_FAULT_STACK - 1] = (uint64_t)(&cpu->arch.double_fault_stack + 1);
    tss->io_map_offset = sizeof(*tss); /* past the limit: ring 3 has no ports */
    set_tss(selector, tss);

    __asm__ volatile("lgdt %0" : : "m"(gdt_pointer) : "memory");
    load_segments();
    __asm__ volatile("ltr %w0; lidt %1" : : "r"(selector), "m"(idt_pointer) : "memory");
}

uint16_t tables_tss_selector(void)
{
    uint16_t selector;
    __asm__ volatile("str %0" : "=r"(selector));
    return selector;
}

struct cpu *this_cpu(void)
{
    return &cpus[(tables_tss_selector() - SELECTOR_FIRST_TSS) / TSS_DESCRIPTOR_SIZE];
}

uint64_t tables_gdt(void)
{
    return (uint64_t)gdt;
}

uint64_t tables_idt(void)
{
    return (uint64_t)idt;
}
