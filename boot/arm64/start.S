/*
 * The loader's two ends. Debian's GNU-EFI for x86 has no start-up code for arm64, so the PE header
 * is written out here (Microsoft, "PE Format"), in front of a flat image that relocates itself.
 */
#include "abi/smccc.h"
#include "lib/arm64.h"

#define PAGE            4096
#define MACHINE_ARM64   0xaa64
#define EXECUTABLE      0x0226 /* with large addresses, and without line numbers or debug data */
#define PE32_PLUS       0x20b
#define EFI_APPLICATION 10
#define DIRECTORIES     6
#define SECTION_CODE    0x60000020
#define SECTION_DATA    0xc0000040
#define RELOCATION_SIZE 24

        .macro  section name, size, start, flags
        .ascii  "\name\0\0\0"
        .long   \size, \start, \size, \start, 0, 0, 0, \flags
        .endm

        .section .header, "a"
base:
        .ascii  "MZ"
        .org    0x3c
        .long   signature - base
signature:
        .ascii  "PE\0\0"
        .short  MACHINE_ARM64, 2
        .long   0, 0, 0                         /* time, and no symbols */
        .short  sections - optional, EXECUTABLE
optional:
        .short  PE32_PLUS, 0
        .long   code_size, data_size, 0
        .long   start - base, PAGE              /* the entry point, and where code begins */
        .quad   0                               /* the preferred address */
        .long   PAGE, PAGE                      /* alignment in memory and in the file */
        .long   0, 0, 0, 0                      /* versions */
        .long   image_size, PAGE, 0             /* the sizes of all and of the header; a checksum */
        .short  EFI_APPLICATION, 0
        .quad   0, 0, 0, 0                      /* stack and heap */
        .long   0, DIRECTORIES
        .fill   DIRECTORIES, 8, 0
sections:
        section .text, code_size, PAGE, SECTION_CODE
        section .data, data_size, data_offset, SECTION_DATA

/* The linker has resolved all but pointers in data, to each of which our address must be added. */
        .text
        .global start
start:
        adrp    x2, base
        adr     x3, relocations
        adr     x4, relocations_end
1:      cmp     x3, x4
        b.eq    efi_main
        ldr     x6, [x3, #16]                   /* the addend */
        ldr     x5, [x3], #RELOCATION_SIZE      /* the place */
        add     x6, x6, x2
        str     x6, [x2, x5]
        b       1b

/* UEFI maps memory one to one, so this goes on running while the MMU is off. */
        .balign 128
        .global bridge_jump
bridge_jump:
        msr     daifset, #0xf
        mov     x19, x0
        mov     x20, x1
        mov     x21, x2
        mov     x22, x3
        mrs     x0, currentel
        cmp     x0, #CURRENT_EL2
        b.eq    1f
        mov     w0, #SMCCC_TAKE_EL2
        smc     #0
1:      mov     w0, #SCTLR_EL2_RESET & 0xffff
        movk    w0, #SCTLR_EL2_RESET >> 16, lsl #16
        msr     sctlr_el2, x0
        isb
        mov     x1, #HCR_EL1_IS_64_BIT
        msr     hcr_el2, x1
        mov     x1, #MAIR_NORMAL_DEVICE
        msr     mair_el2, x1
        msr     ttbr0_el2, x21
        msr     tcr_el2, x22
        isb
        tlbi    alle2
        dsb     sy
        mov     x1, #SCTLR_MMU | SCTLR_CACHES
        orr     x0, x0, x1
        msr     sctlr_el2, x0
        isb
        mov     x0, x20
        br      x19

/* hv.elf travels inside the EFI file, so that loader and hypervisor always match. */
        .section .rodata
        .global hypervisor_elf, hypervisor_elf_size
        .balign 8
hypervisor_elf_size:
        .quad   1f - hypervisor_elf
hypervisor_elf:
        .incbin "hv-arm64-stripped.elf"
1:
