/* Each segment starts a page, so that each can be mapped with no more rights than it needs. */
ENTRY(vmm_main)

PHDRS {
    code      PT_LOAD FLAGS(5); /* R-X */
    constants PT_LOAD FLAGS(4); /* R-- */
    variables PT_LOAD FLAGS(6); /* RW- */
}

SECTIONS {
    . = 0x400000;
    .text : { *(.text .text.*) } :code

    . = ALIGN(4096);
    .rodata : { *(.rodata .rodata.*) } :constants

    . = ALIGN(4096);
    .data : { *(.data .data.*) } :variables
    .bss : { *(.bss .bss.* COMMON) } :variables

    /DISCARD/ : { *(.note.* .eh_frame) }
}
