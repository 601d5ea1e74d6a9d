/* Three page-aligned parts, so that each gets its own permissions (hv/memory.c). */
ENTRY(start)

PHDRS {
    code PT_LOAD FLAGS(5);
    constants PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = DEFINED(arena) ? arena : 0xffffffff80000000; /* BOOT_ARENA */
    code_start = .;
    .text : { *(.text .text.*) } :code

    . = ALIGN(4096);
    constants_start = .;
    .rodata : { *(.rodata .rodata.*) } :constants

    . = ALIGN(4096);
    data_start = .;
    .data : { *(.data .data.*) } :data
    .bss : { *(.bss .bss.*) *(COMMON) } :data

    /DISCARD/ : { *(.note.* .eh_frame) }
}
