/* QEMU's firmware configuration ports, from which a guest learns its CPUs and memory. */
#ifndef VMM_USER_X86_PC_FW_CFG_H
#define VMM_USER_X86_PC_FW_CFG_H

#include "lib/base.h"

void fw_cfg_attach(uint64_t ram_size);

#endif
