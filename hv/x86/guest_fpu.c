#include "hv/x86/guest_fpu.h"

#include "hv/x86/backend.h"
#include "lib/x86.h"

#define MXCSR_AT_RESET 0x1f80

/* An XSAVE area whose header is zero restores every register but MXCSR to its initial value. */
static const _Alignas(64) struct {
    uint8_t x87_control[24];
    uint32_t mxcsr;
    uint8_t rest[996];
} initial_state = {.mxcsr = MXCSR_AT_RESET};

static void set_xcr0(uint64_t value)
{
    __asm__ volatile("xsetbv" : : "a"((uint32_t)value), "d"((uint32_t)(value >> 32)), "c"(0));
}

/* CPUID hides protection keys, but SVM cannot always keep a guest from turning them on. */
static void reset_protection_keys(void)
{
    uint64_t cr4 = READ_REGISTER(cr4);

    if (!(cpuid(7, 0).ecx & CPUID_7_ECX_PKU))
        return;
    WRITE_REGISTER(cr4, cr4 | CR4_PKE);
    __asm__ volatile("wrpkru" : : "a"(0), "c"(0), "d"(0) : "memory");
    WRITE_REGISTER(cr4, cr4);
}

void guest_fpu_reset(void)
{
    uint64_t cr0 = READ_REGISTER(cr0);

    WRITE_REGISTER(cr0, cr0 & ~CR0_TS);
    set_xcr0(guest_features.xcr0);
    __asm__ volatile("xrstor64 %0" : : "m"(initial_state), "a"(UINT32_MAX), "d"(UINT32_MAX));
    set_xcr0(XCR0_X87);
    WRITE_REGISTER(cr0, cr0);
    reset_protection_keys();
}

/* The host executes this with the guest's value, so whatever would fault is refused first. */
OUT_OF_LINE bool guest_xsetbv(struct vcpu *vcpu)
{
    const uint64_t *gpr = vcpu->record->gpr;
    uint64_t value = gpr[X86_RDX] << 32 | (uint32_t)gpr[X86_RAX];
    struct x86_state state;

    backend_get_state(vcpu, &state);
    bool in_ring0 = (state.segment[X86_SS].attributes >> SEGMENT_DPL_SHIFT) % 4 == 0;
    if (!in_ring0 || (uint32_t)gpr[X86_RCX] != 0 || (value & ~guest_features.xcr0) ||
        !(value & XCR0_X87) || ((value & XCR0_AVX) && !(value & XCR0_SSE)))
        return false;
    set_xcr0(value);
    return true;
}
