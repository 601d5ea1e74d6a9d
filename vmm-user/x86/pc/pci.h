/* One PCI bus. Each slot has one function, with at most one memory BAR and INTA. */
#ifndef VMM_USER_X86_PC_PCI_H
#define VMM_USER_X86_PC_PCI_H

#include "lib/base.h"
#include "vmm-user/x86/pc/layout.h"

#define PCI_CONFIG_SIZE      256
#define PCI_BAR_SIZE         PAGE_SIZE
#define PCI_FIRST_CAPABILITY 0x40

struct PACKED pci_header {
    uint16_t vendor, device, command, status;
    uint8_t revision, interface;
    uint16_t class;
    uint8_t cache_line, latency, header_type, self_test;
    uint32_t bars[6];
    uint32_t cardbus;
    uint16_t subsystem_vendor, subsystem;
    uint32_t rom;
    uint8_t capabilities, reserved[7];
    uint8_t interrupt_line, interrupt_pin, min_grant, max_latency;
};

union pci_config {
    struct pci_header header;
    uint8_t bytes[PCI_CONFIG_SIZE];
};

struct pci_function {
    union pci_config config;
    union pci_config writable; /* the bits that the guest can change */
    enum pci_slot slot;

    /* Inside the BAR. */
    uint64_t (*read)(struct pci_function *function, uint64_t offset, uint8_t size);
    void (*write)(struct pci_function *function, uint64_t offset, uint8_t size, uint64_t value);

    /* Called before the guest reads a byte of its capabilities, and after it has written one. */
    void (*touch)(struct pci_function *function, uint8_t offset, bool written);
};

void pci_attach(void);

/* The owner has filled in the identity and the capabilities. This does the rest, as firmware would.
 */
void pci_plug(struct pci_function *function, enum pci_slot slot);

void pci_set_interrupt(struct pci_function *function, bool asserted);

#endif
