; All the firmware that Linux gets under Bochs, which cannot load a kernel by itself. It copies the
; whole disk to memory and enters the kernel as "The Linux/x86 Boot Protocol" says under "32-bit
; Boot Protocol". linux_disk.c lays the disk out.

ROM_SIZE        equ 4096
ROM_AT          equ 0x100000000 - ROM_SIZE
RESET_CS_BASE   equ 0xffff0000
RESET_VECTOR    equ ROM_SIZE - 16

DISK_AT         equ 0x1000000           ; as in linux_disk.c; the boot parameters come first
CODE32_START    equ 0x214               ; the kernel's entry, in the boot parameters
BOOT_CS         equ 0x10
BOOT_DS         equ 0x18
CR0_PE_ET       equ 0x11                ; protected mode, with the caches on

ATA_DATA        equ 0x1f0
ATA_COUNT       equ 0x1f2               ; followed by the four bytes of the sector's number
ATA_COMMAND     equ 0x1f7               ; reads as the status
ATA_MASTER_LBA  equ 0xe0000000
ATA_READ        equ 0x20
STATUS_BUSY     equ 0x80
STATUS_ERROR    equ 0x01
SECTOR_SIZE     equ 512
TRACK_SECTORS   equ 63

        org ROM_AT

        bits 16
start:
        o32 lgdt [cs:gdt_pointer - $$ + ROM_AT - RESET_CS_BASE]
        mov eax, CR0_PE_ET
        mov cr0, eax
        jmp dword BOOT_CS:protected

        bits 32
protected:
        mov eax, BOOT_DS
        mov ds, eax
        mov es, eax
        mov ss, eax
        mov edi, DISK_AT
        mov esi, ATA_MASTER_LBA

.next_track:
        mov edx, ATA_COUNT
        mov al, TRACK_SECTORS
        out dx, al
        mov eax, esi
%rep 4
        inc edx
        out dx, al
        shr eax, 8
%endrep
        mov edx, ATA_COMMAND
        mov al, ATA_READ
        out dx, al
        mov ebx, TRACK_SECTORS

.next_sector:
        mov edx, ATA_COMMAND
        in al, dx
        test al, STATUS_BUSY
        jnz .next_sector
        test al, STATUS_ERROR           ; the drive refuses to read past its end
        jnz .enter_kernel
        mov edx, ATA_DATA
        mov ecx, SECTOR_SIZE / 4
        rep insd
        inc esi
        dec ebx
        jnz .next_sector
        jmp .next_track

.enter_kernel:
        mov esi, DISK_AT
        xor ebp, ebp
        xor edi, edi
        xor ebx, ebx
        jmp [esi + CODE32_START]

        align 8
gdt:
        dq 0, 0
        dq 0x00cf9b000000ffff           ; BOOT_CS: flat 32-bit code
        dq 0x00cf93000000ffff           ; BOOT_DS: flat data
gdt_pointer:
        dw gdt_pointer - gdt - 1
        dd gdt

        times RESET_VECTOR - ($ - $$) db 0
        bits 16
        jmp near start
        times ROM_SIZE - ($ - $$) db 0
