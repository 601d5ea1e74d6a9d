/* Code and constants stay in the flash. There are no variables with a first value. */
ENTRY(reset)

SECTIONS {
    . = 0;
    .text : { *(.text.reset) *(.text .text.*) *(.rodata .rodata.*) }

    . = 0x0e000000; /* VIRT_SECURE_RAM */
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) . = ALIGN(16) + 4K; stack_top = .; }
    .data : { *(.data .data.*) }

    /DISCARD/ : { *(.note.* .eh_frame) }
}

ASSERT(SIZEOF(.data) == 0, "nothing would copy .data from the flash")
