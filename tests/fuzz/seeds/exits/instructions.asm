%include "tests/fuzz/seeds/exits/steps.inc"

        bits    32
        gpr     1, 3
        memory_exit READ, LAPIC, 0x30, movzx eax, byte [fs:ebx + 4 * ecx + 8]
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
        bits    64
        memory_exit WRITE, LAPIC, 0x80, mov dword [r9 + 0x100], 1
        state   2, 0x602                        ; RFLAGS
        string_exit 2 + READ, 0x3f8, insw
