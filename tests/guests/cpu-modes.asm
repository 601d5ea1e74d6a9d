; Long mode may be entered and left in any order, with exits in between. A write to a control
; register that is refused changes no bit of it, not even one that VMX keeps in a shadow.

%define NAME "cpu-modes"
%include "tests/guests/support/flat.inc"

MSR_EFER        equ 0xc0000080
EFER_LME        equ 1 << 8
EFER_LMA        equ 1 << 10
CR4_MCE         equ 1 << 6
CR4_PGE         equ 1 << 7
CR4_PCIDE       equ 1 << 17
PLAIN           equ CR0_ET | CR0_PE
TOP             equ FREE_RAM
POINTERS        equ TOP + 0x1000
DIRECTORY       equ TOP + 0x2000
RESERVED_BIT    equ 1 << 1                      ; in PAE's top entries

%macro leave_guest 0
        in      al, 0x80
%endmacro

%macro set_efer 1
        mov     ecx, MSR_EFER
        mov     eax, %1
        xor     edx, edx
        wrmsr
        leave_guest
%endmacro

%macro check_efer 2
        mov     ecx, MSR_EFER
        rdmsr
        check   %1, eax, %2
%endmacro

; refused NAME, REGISTER, VALUE
%macro refused 3
        mov     ebx, %2
        mov     eax, %3
        try     mov %2, eax
        check   %1, eax, VECTOR_GP
        check   {%1, " changes nothing"}, %2, ebx
%endmacro

        multiboot_header
        flat_runtime

main:   mov     dword [TOP], POINTERS + 3
        mov     dword [POINTERS], DIRECTORY + 3
        mov     dword [DIRECTORY], 0x83
        mov     dword [DIRECTORY + 8], 0x200083
        set     cr3, TOP
        set     cr0, PLAIN

        set_efer EFER_LME
        check_efer "LME before PAE", EFER_LME
        set     cr0, PLAIN | CR0_NE
        leave_guest
        check   "CR0 changes meanwhile", cr0, PLAIN | CR0_NE
        refused "paging with LME but no PAE", cr0, PLAIN | CR0_PG | CR0_CD
        check_efer "EFER after that", EFER_LME
        set     cr4, CR4_PAE
        leave_guest
        call    visit_long_mode

        set     cr4, 0                          ; LME outlives PAE
        leave_guest
        check_efer "PAE cleared before LME", EFER_LME
        check   "CR4", cr4, 0
        set_efer 0
        set     cr4, CR4_PAE
        set_efer EFER_LME
        call    visit_long_mode
        refused "PCIDE outside long mode", cr4, CR4_PAE | CR4_MCE | CR4_PCIDE
        set_efer 0

        xor     eax, eax
        cpuid
        cmp     ebx, "Genu"                     ; in a guest, AMD's CPUs check top entries at their use
        jne     .no_copy
        mov     dword [POINTERS], DIRECTORY + 1 + RESERVED_BIT
        set     cr3, POINTERS
        refused "paging on a bad top entry", cr0, PLAIN | CR0_PG | CR0_NE
        mov     dword [POINTERS], DIRECTORY + 1
        set     cr0, PLAIN | CR0_PG | CR0_NE
        leave_guest
        check   "PAE paging", cr0, PLAIN | CR0_PG | CR0_NE
        mov     dword [POINTERS + 24], 1 + RESERVED_BIT
        refused "reading a bad top entry anew", cr4, CR4_PAE | CR4_PGE | CR4_MCE
.no_copy:
        set     cr0, PLAIN | CR0_NE             ; a KVM underneath shows NE after an LMSW anyway

        mov     ax, CR0_TS
        lmsw    ax
        check   "LMSW cannot clear PE", cr0, PLAIN | CR0_NE | CR0_TS
        lmsw    [emulate_fpu]
        check   "LMSW from memory", cr0, PLAIN | CR0_NE | 4
        ret

visit_long_mode:
        set     cr0, PLAIN | CR0_PG | CR0_NE
        leave_guest
        check_efer "in long mode", EFER_LME | EFER_LMA
        jmp     CODE_64:.wide
bits 64
.wide:  leave_guest
        mov     rbx, 0x1234 << 32
        shr     rbx, 32
        jmp     far dword [rel .back]
.back:  dd      .narrow, CODE_32
bits 32
.narrow:
        check   "64-bit code ran", ebx, 0x1234
        set     cr0, PLAIN
        leave_guest
        check_efer "out of long mode", EFER_LME
        ret

emulate_fpu:
        dw      4
