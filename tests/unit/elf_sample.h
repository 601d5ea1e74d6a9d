/* A small ELF32 executable with a Multiboot header, laid out by the host's own <elf.h>. */
#ifndef TESTS_UNIT_ELF_SAMPLE_H
#define TESTS_UNIT_ELF_SAMPLE_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#define MULTIBOOT_MAGIC 0x1badb002U

struct sample {
    Elf32_Ehdr header;
    Elf32_Phdr segments[20];
    uint32_t magic, flags, checksum;
    uint32_t header_address, load_start, load_end, bss_end, entry;
    char code[16];
};

static inline struct sample elf_sample(void)
{
    return (struct sample){
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_EXEC,
                   .e_machine = EM_386,
                   .e_entry = 0x100004,
                   .e_phoff = offsetof(struct sample, segments),
                   .e_phentsize = sizeof(Elf32_Phdr),
                   .e_phnum = 1},
        .segments = {{.p_type = PT_LOAD,
                      .p_offset = offsetof(struct sample, code),
                      .p_vaddr = 0x100000,
                      .p_paddr = 0x100000,
                      .p_filesz = 16,
                      .p_memsz = 0x1800,
                      .p_flags = PF_R | PF_X}},
        .magic = MULTIBOOT_MAGIC,
        .checksum = -MULTIBOOT_MAGIC,
        .code = "the guest's code",
    };
}

#endif
