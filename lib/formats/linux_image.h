/*
 * Checks a file in the format of the Linux/x86 Boot Protocol, and plans where it goes in guest RAM.
 * It has no effects, so the lab uses it too, to refuse a bad file before anything boots.
 */
#ifndef LIB_FORMATS_LINUX_IMAGE_H
#define LIB_FORMATS_LINUX_IMAGE_H

#include "abi/vmm.h"
#include "lib/base.h"

#define LINUX_HEADER_OFFSET 0x1f1

/* As far as version 2.10, with the protocol's own names. */
struct PACKED linux_header {
    uint8_t setup_sects;
    uint16_t root_flags;
    uint32_t syssize;
    uint16_t ram_size, vid_mode, root_dev, boot_flag;
    uint8_t jump, jump_distance; /* over the rest of the header */
    uint32_t header;
    uint16_t version;
    uint32_t realmode_swtch;
    uint16_t start_sys_seg, kernel_version;
    uint8_t type_of_loader, loadflags;
    uint16_t setup_move_size;
    uint32_t code32_start, ramdisk_image, ramdisk_size, bootsect_kludge;
    uint16_t heap_end_ptr;
    uint8_t ext_loader_ver, ext_loader_type;
    uint32_t cmd_line_ptr, initrd_addr_max, kernel_alignment;
    uint8_t relocatable_kernel, min_alignment;
    uint16_t xloadflags;
    uint32_t cmdline_size, hardware_subarch;
    uint64_t hardware_subarch_data;
    uint32_t payload_offset, payload_length;
    uint64_t setup_data, pref_address;
    uint32_t init_size;
};

/* All addresses are guest-physical, and below 4 GiB. */
struct linux_image {
    uint64_t header_size;            /* in the file, from LINUX_HEADER_OFFSET */
    uint64_t file_offset, file_size; /* of the protected-mode part */
    uint64_t address, entry;
    uint64_t initrd_address;
    uint64_t cmdline_limit;
    bool is_recent_linux; /* and not some other program in its format */
    char problem[VMM_TEXT_SIZE];
};

bool linux_image_recognise(const uint8_t *file, uint64_t size);

/* For a file that was recognised. Returns NULL, or why it cannot boot with those three. */
const char *linux_image_read(struct linux_image *image, const uint8_t *file, uint64_t size,
                             uint64_t ram_size, uint64_t initrd_size, const char *cmdline);

#endif
