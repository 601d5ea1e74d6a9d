/* Code, constants and data each get pages of their own, so that each has only its own rights. */
ENTRY(probe_main)

PHDRS {
    code PT_LOAD FLAGS(5);
    constants PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 0x400000;
    .text : { *(.text .text.*) } :code

    . = ALIGN(4K);
    .rodata : { *(.rodata .rodata.*) } :constants

    . = ALIGN(4K);
    .data : { *(.data .data.*) } :data
    .bss : { *(.bss .bss.* COMMON) } :data

    /DISCARD/ : { *(.note.* .comment .eh_frame) }
}
