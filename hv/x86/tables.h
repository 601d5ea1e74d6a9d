/* The host's GDT, IDT and TSS. */
#ifndef HV_X86_TABLES_H
#define HV_X86_TABLES_H

#include "lib/base.h"

#define RING_3               3
#define SELECTOR_KERNEL_CODE 0x08
#define SELECTOR_USER_DATA   (0x10 | RING_3)
#define SELECTOR_USER_CODE   (0x18 | RING_3)
#define SELECTOR_TSS         0x20

struct tss {
    uint32_t reserved0;
    uint64_t rsp[3];
    uint64_t reserved1;
    uint64_t interrupt_stack[7];
    uint8_t reserved2[10];
    uint16_t io_map_offset;
} PACKED;

struct cpu;

void tables_init(struct cpu *cpu);
uint64_t tables_gdt(void);
uint64_t tables_idt(void);

#endif
