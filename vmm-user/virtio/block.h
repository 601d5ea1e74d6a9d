/* A virtio block device on a disk in the VMM's memory. */
#ifndef VMM_USER_VIRTIO_BLOCK_H
#define VMM_USER_VIRTIO_BLOCK_H

#include "vmm-user/virtio/device.h"

/* If `size` ends inside a sector, the rest of that sector starts out as zeros. */
struct virtio_device *block_create(uint8_t *bytes, uint64_t size);

/* Read and written so far. */
uint64_t block_bytes_moved(void);

#endif
