; The victim's indirect branch and its three harmless targets. It is in assembly so that the branch
; has a name and a known form, whatever the compiler.

global victim_branch, victim_t0, victim_t1, victim_neutral, victim_line_0, victim_line_1
global victim_jump

PAGE_SIZE       equ 4096
LINE_SIZE       equ 64

default rel
section .text align=64

; void victim_branch(void (*const *slot)(void))
victim_branch:
victim_jump:
        jmp     [rdi]

; Each marker reads one fixed line. If it runs only speculatively, that line is its one trace.
align 64, int3
victim_t0:
        movzx   eax, byte [victim_line_0]
        ret

align 64, int3
victim_t1:
        movzx   eax, byte [victim_line_1]
        ret

align 64, int3
victim_neutral:
        ret
        int3

; Prefetchers fetch near what was read, so each line has a page to itself, between unused pages.
; This is .data because an operating system backs all unwritten .bss with one page of zeroes.
section .data align=PAGE_SIZE
        times   PAGE_SIZE + 19 * LINE_SIZE db 0
victim_line_0:
        db      0
        align   PAGE_SIZE, db 0
        times   PAGE_SIZE + 42 * LINE_SIZE db 0
victim_line_1:
        db      1
        align   PAGE_SIZE, db 0
        times   PAGE_SIZE db 0

section .note.GNU-stack noalloc noexec nowrite progbits
