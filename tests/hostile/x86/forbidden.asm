; Beyond those of tests/vmms/forbidden.c. Each returns if it works.

FORBIDDEN_SIZE  equ 32
CALL_VECTOR     equ 0x80
CALL_GET_STATE  equ 1
RFLAGS_TF       equ 1 << 8
RFLAGS_NT       equ 1 << 14

global forbidden, forbidden_end

; Each argument is an instruction.
%macro case 1-*
  %rep %0
        %1
    %rotate 1
  %endrep
        ret
        align   FORBIDDEN_SIZE
%endmacro

section .text align=FORBIDDEN_SIZE
forbidden:
        case    hlt
        case    {in al, 0x80}
        case    {mov rax, cr3}
        case    {mov dr7, rax}
        case    {mov ecx, 0x48}, {xor eax, eax}, {xor edx, edx}, wrmsr
        case    {lidt [rsp]}
        case    {xor ecx, ecx}, xgetbv, xsetbv
        case    swapgs
        case    wbinvd
        case    vmxoff
        case    vmresume
        case    vmrun
        case    clgi
        case    {wrfsbase rax}
        case    {push 8}, {push rax}, retfq                     ; to ring 0's code segment
        ; A single step that MOV SS holds over into ring 0, as in CVE-2018-8897.
        case    {mov eax, CALL_GET_STATE}, {mov ecx, ss}, {push RFLAGS_TF}, popfq, {mov ss, ecx}, \
                {int CALL_VECTOR}, nop
        ; Ring 0 must come back from a call with NT set and no stack; the RET then faults.
        case    {mov eax, CALL_GET_STATE}, {push RFLAGS_NT}, popfq, {bts rsp, 63}, {int CALL_VECTOR}
forbidden_end:
