/* A flat image that is also a PE file: a page of header, then code, then data. */
ENTRY(start)

SECTIONS {
    . = 0;
    .header : { *(.header) }

    .text ALIGN(4096) : { *(.text .text.*) }
    .rela.dyn : { relocations = .; *(.rela .rela.*) relocations_end = .; }
    .rodata : { *(.rodata .rodata.*) }

    /* Zeroed variables are in the file too, so that it is as long as the image. */
    .data ALIGN(4096) : { *(.data .data.* .got .got.* .bss .bss.* COMMON) . = ALIGN(4096); }

    HIDDEN(data_offset = ABSOLUTE(ADDR(.data)));
    HIDDEN(code_size = ABSOLUTE(data_offset - 4096));
    HIDDEN(data_size = ABSOLUTE(SIZEOF(.data)));
    HIDDEN(image_size = ABSOLUTE(data_offset + data_size));

    /DISCARD/ : { *(.note.* .eh_frame .interp .dynamic .dynsym .dynstr .hash .gnu.hash) }
}
