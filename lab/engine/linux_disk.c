#include "lab/engine/linux_disk.h"

#include "lab/engine/disk.h"
#include "lab/system/fail.h"

#include <asm/bootparam.h>
#include <stdlib.h>
#include <string.h>

#define SECTOR_SIZE UINT64_C(512)

/* The kernel comes last, since it unpacks itself into the memory above it. */
#define DISK_AT          (16 * MIB) /* as in rom.asm */
#define OPTIONS_OFFSET   sizeof(struct boot_params)
#define INITRAMFS_OFFSET (OPTIONS_OFFSET + PAGE_SIZE)

#define HEADER_MAGIC   0x53726448 /* "HdrS" */
#define UNKNOWN_LOADER 0xff
#define MEMORY_USABLE  1
#define LOW_MEMORY_END (640 * KIB)

/* Copies the kernel's header, and returns the part of its file that runs in protected mode. */
static struct bytes read_header(struct setup_header *header, struct bytes file, const char *path)
{
    if (file.size >= sizeof(struct boot_params))
        memcpy(header, file.data + offsetof(struct boot_params, hdr), sizeof(*header));
    size_t setup_size = (header->setup_sects + 1U) * SECTOR_SIZE;

    if (header->header != HEADER_MAGIC || !header->relocatable_kernel || setup_size >= file.size)
        fail(STATUS_BAD_CALL, "%s is not a relocatable Linux image, which Bochs needs", path);
    return (struct bytes){file.data + setup_size, file.size - setup_size};
}

uint64_t linux_disk_build(const char *path, const char *kernel_path, struct bytes initramfs,
                          const char *options, uint64_t memory_mib)
{
    struct boot_params parameters = {
        .e820_entries = 2,
        .e820_table = {{0, LOW_MEMORY_END, MEMORY_USABLE},
                       {MIB, (memory_mib - 1) * MIB, MEMORY_USABLE}},
    };
    struct bytes file = read_file(kernel_path, MAX_INPUT_SIZE);
    struct bytes kernel = read_header(&parameters.hdr, file, kernel_path);
    uint64_t kernel_offset = round_up(INITRAMFS_OFFSET + initramfs.size, LARGE_PAGE_SIZE);
    uint64_t cylinders = (kernel_offset + kernel.size) / DISK_CYLINDER_SIZE + 1;

    parameters.hdr.type_of_loader = UNKNOWN_LOADER;
    parameters.hdr.cmd_line_ptr = DISK_AT + OPTIONS_OFFSET;
    parameters.hdr.ramdisk_image = DISK_AT + INITRAMFS_OFFSET;
    parameters.hdr.ramdisk_size = (uint32_t)initramfs.size;
    parameters.hdr.code32_start = (uint32_t)(DISK_AT + kernel_offset);

    uint8_t *disk = must_grow(NULL, cylinders * DISK_CYLINDER_SIZE);
    memset(disk, 0, cylinders * DISK_CYLINDER_SIZE);
    memcpy(disk, &parameters, sizeof(parameters));
    snprintf((char *)disk + OPTIONS_OFFSET, PAGE_SIZE, "%s", options);
    memcpy(disk + INITRAMFS_OFFSET, initramfs.data, initramfs.size);
    memcpy(disk + kernel_offset, kernel.data, kernel.size);
    write_file(path, disk, cylinders * DISK_CYLINDER_SIZE);
    free(disk);
    free(file.data);
    return cylinders;
}
