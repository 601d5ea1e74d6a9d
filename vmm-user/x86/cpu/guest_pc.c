#include "vmm-user/guest_pc.h"

#include "vmm-user/x86/cpu/state.h"

const char guest_pc_name[] = "RIP";

uint64_t guest_pc(void)
{
    return vmm_get_state()->rip;
}
