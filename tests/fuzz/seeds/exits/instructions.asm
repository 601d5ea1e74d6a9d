%include "tests/fuzz/seeds/exits/steps.inc"

        bits    32
        gpr     1, 3
        memory_exit READ, LAPIC, 0x30, movzx eax, byte [fs:edi + 4 * ecx + 8]
        breakpoint 0xff000000, 0x30001
        memory_exit WRITE, TESTDEV, 0, lock xadd [edi], ax
        memory_exit READ, TESTDEV, 0, idiv byte [edi]
        memory_exit READ, TESTDEV, 0, repne scasb
        state   1, 0x7000                       ; RSP
        memory_exit READ, TESTDEV, 0, call [edi]
        memory_exit WRITE, TESTDEV, 0, pop dword [edi]
        string_exit WRITE, 0x3f8, rep outsb
        mode    2                               ; 32-bit paging, by one large page
        poke    0, 4
        dd      0x83
        string_exit READ, 0x40, rep insb
        mode    4                               ; long mode
        poke    0, 8
        dq      0x1007
        poke    0x1000, 8
        dq      0x87
        poke    0x1018, 8
        dq      0xc0000087
        bits    64
        memory_exit WRITE, LAPIC, 0x80, mov dword [rdi + r9 + 0x100], 1
        state   2, 0x602                        ; RFLAGS
        string_exit 2 + READ, 0x3f8, insw
