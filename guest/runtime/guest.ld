/* A guest lies between 1 MiB and 3 MiB. All memory above that is its own to use. */
ENTRY(start)

PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 1M;
    image_start = .;
    .text : { KEEP(*(.multiboot)) *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.*) } :code

    . = ALIGN(4K);
    .data : { *(.data .data.*) } :data
    .bss : { *(.bss .bss.* COMMON) } :data
    image_end = .;

    /DISCARD/ : { *(.note.* .comment .eh_frame) }
}

ASSERT(image_end <= 3M, "the guest must end below 3 MiB")
