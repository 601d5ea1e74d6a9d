/* The lab's log on QEMU's arm64 machine; see abi/lab.h. `console` is where LAB_ARM64_LOG is mapped.
 */
#ifndef LIB_QEMU_VIRT_H
#define LIB_QEMU_VIRT_H

#include "abi/lab.h"
#include "lib/arm64.h"

#define VIRTIO_DEVICE_KIND     0x8
#define VIRTIO_EMERGENCY_WRITE 0x108
#define VIRTIO_CONSOLE         3

static inline bool lab_log_exists(uint64_t console)
{
    return device_read(console + VIRTIO_DEVICE_KIND) == VIRTIO_CONSOLE;
}

/* No compiler emits STTR, so a trace's reader knows by it that a byte of the log follows. */
static inline void lab_log_put(uint64_t console, uint32_t byte)
{
    __asm__ volatile("sttr %w0, [%1]" : : "r"(byte), "r"(console + VIRTIO_EMERGENCY_WRITE));
}

#endif
