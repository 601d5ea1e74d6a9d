%include "tests/fuzz/seeds/exits/steps.inc"

        bits    32
        gpr     1, 0x1b
        register_exit rdmsr
        register_exit wrmsr
        gpr     0, 0x20
        register_exit mov cr4, eax
        register_exit lmsw ax
        register_exit mov cr0, eax

        poke    0x1008, 24                      ; a GDT with code, data and a TSS
        dq      0x00cf9a000000ffff, 0x00cf92000000ffff, 0x0000890020000067
        poke    0x2048, 16                      ; the TSS's ES, CS, SS and DS
        dd      0x10, 0x08, 0x10, 0x10
        state   23, 0x1000                      ; the GDT's base and limit
        state   24, 0x1f
        task_exit 0x18, 3, 0x80000b0d
        task_exit 0x18, 1, 0
