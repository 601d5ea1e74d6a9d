; The victim's indirect branch and its three harmless targets. It is in assembly so that the branch
; has a name and a known form, whatever the compiler.

global victim_branch, victim_t0, victim_t1, victim_neutral

section .text align=64

; void victim_branch(void (*const *slot)(void))
victim_branch:
        jmp     [rdi]

align 64, int3
victim_t0:
        ret

align 64, int3
victim_t1:
        ret

align 64, int3
victim_neutral:
        ret
