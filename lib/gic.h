/* The interrupt controller of QEMU's machine "virt": a GICv2. */
#ifndef LIB_GIC_H
#define LIB_GIC_H

#define VIRT_GIC_DISTRIBUTOR 0x08000000
#define VIRT_GIC_CPU         0x08010000
#define VIRT_GIC_SIZE        0x20000 /* of both */
#define VIRT_EL2_TIMER       26      /* its interrupt's number */

#define GIC_CONTROL 0x000 /* each of the two has one */

/* The distributor's. */
#define GIC_TYPE       0x004
#define GIC_TYPE_BANKS 0x1f
#define GIC_GROUPS     0x080
#define GIC_ENABLE     0x100
#define GIC_DISABLE    0x180

/* The CPU's. */
#define GIC_PRIORITY_MASK 0x004

#endif
