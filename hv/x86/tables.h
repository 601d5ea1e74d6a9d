/* The host's GDT, IDT and TSS. */
#ifndef HV_X86_TABLES_H
#define HV_X86_TABLES_H

#include "abi/boot.h"
#include "lib/base.h"

#define RING_3               3
#define SELECTOR_KERNEL_CODE BOOT_KERNEL_CODE
#define SELECTOR_USER_DATA   (0x10 | RING_3)
#define SELECTOR_USER_CODE   (0x18 | RING_3)
#define SELECTOR_FIRST_TSS   0x20 /* then one for each further CPU */
#define TSS_DESCRIPTOR_SIZE  16

struct tss {
    uint32_t reserved0;
    uint64_t rsp[3];
    uint64_t reserved1;
    uint64_t interrupt_stack[7];
    uint8_t reserved2[10];
    uint16_t io_map_offset;
} PACKED;

struct cpu;

/* The GDT and IDT are built once, and then every CPU loads them. */
void tables_build(void);
void tables_load(struct cpu *cpu);

/* Nulls every selector that ring 3 or the firmware may have loaded. */
void load_segments(void);

uint16_t tables_tss_selector(void);
uint64_t tables_gdt(void);
uint64_t tables_idt(void);

#endif
