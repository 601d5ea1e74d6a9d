%include "tests/fuzz/seeds/image/elf.inc"
        elf     32, 3, 0x100000
