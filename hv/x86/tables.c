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
static _Alignas(16) uint8_t double_fault_stack[PAGE_SIZE];

/* In start.asm. */
void load_segments(void);

static uint64_t *descriptor(uint16_t selector)
{
    return &gdt[selector / sizeof(uint64_t)];
}

static void build_gdt(const struct tss *tss)
{
    uint64_t base = (uint64_t)tss;

    *descriptor(SELECTOR_KERNEL_CODE) = CODE << DESCRIPTOR_TYPE_SHIFT;
    *descriptor(SELECTOR_USER_DATA) = (DATA | DPL_3) << DESCRIPTOR_TYPE_SHIFT;
    *descriptor(SELECTOR_USER_CODE) = (CODE | DPL_3) << DESCRIPTOR_TYPE_SHIFT;
    descriptor(SELECTOR_TSS)[0] = (sizeof(*tss) - 1) | (base & 0xffffff) << 16 |
                                  (SEGMENT_PRESENT | SEGMENT_TYPE_TSS) << DESCRIPTOR_TYPE_SHIFT |
                                  (base >> 24 & 0xff) << 56;
    descriptor(SELECTOR_TSS)[1] = base >> 32;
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

/* Interrupts are never enabled, so exceptions, NMI and the VMM's calls are all there is. */
static void build_idt(void)
{
    for (size_t vector = 0; vector < VECTOR_EXCEPTION_COUNT; vector++)
        set_gate(vector, trap_stubs + vector * TRAP_STUB_SIZE, 0);
    set_gate(VMM_CALL_VECTOR, call_entry, DPL_3);
}

void tables_init(struct cpu *cpu)
{
    struct table_pointer gdt_pointer = {sizeof(gdt) - 1, gdt};
    struct table_pointer idt_pointer = {sizeof(idt) - 1, idt};

    cpu->tss.rsp[0] = (uint64_t)(&cpu->frame + 1);
    cpu->tss.interrupt_stack[DOUBLE_FAULT_STACK - 1] = (uint64_t)(&double_fault_stack + 1);
    cpu->tss.io_map_offset = sizeof(cpu->tss); /* past the limit: ring 3 has no ports */
    build_gdt(&cpu->tss);
    build_idt();

    __asm__ volatile("lgdt %0; lidt %1" : : "m"(gdt_pointer), "m"(idt_pointer) : "memory");
    load_segments();
    __asm__ volatile("ltr %w0" : : "r"(SELECTOR_TSS) : "memory");
}

uint64_t tables_gdt(void)
{
    return (uint64_t)gdt;
}

uint64_t tables_idt(void)
{
    return (uint64_t)idt;
}
