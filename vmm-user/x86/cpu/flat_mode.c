#include "vmm-user/x86/cpu/flat_mode.h"

#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/state.h"

#define FLAT_DATA                                                                                  \
    (SEGMENT_PRESENT | SEGMENT_NOT_SYSTEM | SEGMENT_READ_WRITE | SEGMENT_ACCESSED | SEGMENT_BIG |  \
     SEGMENT_GRANULAR)
#define FLAT_CODE (FLAT_DATA | SEGMENT_CODE)
/* Base 0 and the highest limit. */
#define FLAT_DESCRIPTOR(attributes) (UINT64_C(0x000f00000000ffff) | (attributes) << 40)

#define REAL_MODE_IDT_LIMIT 0x3ff

/* VM entry demands a busy TSS, though the guest must load its own before it uses one. */
void flat_mode_enter(uint64_t entry, uint64_t stack, uint64_t gdt, uint16_t code_selector)
{
    const uint64_t descriptors[] = {FLAT_DESCRIPTOR(FLAT_CODE), FLAT_DESCRIPTOR(FLAT_DATA)};
    const uint16_t data_selector = (uint16_t)(code_selector + sizeof(descriptors[0]));
    const struct x86_segment code = {0, UINT32_MAX, code_selector, FLAT_CODE};
    const struct x86_segment data = {0, UINT32_MAX, data_selector, FLAT_DATA};
    const struct x86_segment task = {0, UINT16_MAX, 0,
                                     SEGMENT_PRESENT | SEGMENT_TYPE_TSS | SEGMENT_TSS_BUSY};
    const struct x86_state state = {
        .rip = entry,
        .rsp = stack,
        .rflags = RFLAGS_ALWAYS,
        .cr0 = CR0_PE | CR0_ET,
        .segment = {[X86_CS] = code,
                    [X86_SS] = data,
                    [X86_DS] = data,
                    [X86_ES] = data,
                    [X86_FS] = data,
                    [X86_GS] = data,
                    [X86_TR] = task},
        .gdt = {gdt, code_selector + sizeof(descriptors) - 1},
        .idt = {0, REAL_MODE_IDT_LIMIT},
    };

    guest_memory_write(gdt + code_selector, descriptors, sizeof(descriptors));
    vmm_set_state(&state);
}
