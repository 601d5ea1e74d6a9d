/* A virtio network card, whose cable leads to far_end.h. */
#ifndef VMM_USER_VIRTIO_NET_H
#define VMM_USER_VIRTIO_NET_H

#include "vmm-user/virtio/device.h"

struct virtio_device *net_create(void);

#endif
