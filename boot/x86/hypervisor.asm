; Carries hv.elf inside the EFI file, so that loader and hypervisor always match.

section .rodata

global hypervisor_elf, hypervisor_elf_size

align 8
hypervisor_elf_size:    dq hypervisor_elf.end - hypervisor_elf
hypervisor_elf:         incbin "hv-stripped.elf"
.end:

section .note.GNU-stack noalloc noexec nowrite progbits
