; For `airlock try`, a second hypervisor is linked with this in the place of hv/x86/bhb.asm. The lab
; finds the slot in the EFI file by its first bytes, and writes the user's routine over it.

global clear_bhb, clear_bhb_end

SLOT_SIZE       equ 0x8000

section .text align=4096

clear_bhb:
        db      "Airlock's slot:", 0
        dq      clear_bhb, SLOT_SIZE
        times   SLOT_SIZE - ($ - clear_bhb) int3
clear_bhb_end:
        int3

section .note.GNU-stack noalloc noexec nowrite progbits
