/* Puts a virtio device on the PCI bus. */
#ifndef VMM_USER_X86_PC_VIRTIO_PCI_H
#define VMM_USER_X86_PC_VIRTIO_PCI_H

#include "vmm-user/virtio/device.h"
#include "vmm-user/x86/pc/layout.h"

void virtio_pci_plug(struct virtio_device *device, enum pci_slot slot);

#endif
