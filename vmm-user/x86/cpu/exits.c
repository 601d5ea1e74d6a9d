#include "vmm-user/x86/cpu/exits.h"

void handle_collected(struct vmm_collected *collected)
{
    for (uint32_t i = 0; i < collected->count; i++)
        bus_write(COLLECTED_PORT, sizeof(uint32_t), collected->values[i]);
    collected->count = 0;
}
