#include "hv/x86/guest_fpu.h"

#include "hv/x86/backend.h"
#include "lib/x86.h"

static void set_xcr0(uint64_t value)
{
    __asm__ volatile("xsetbv" : : "a"((uint32_t)value), "d"((uint32_t)(value >> 32)), "c"(0));
}

static uint64_t get_xcr0(void)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

/* CPUID hides protection keys, but SVM cannot always keep a guest from turning them on. */
static uint32_t exchange_protection_keys(uint32_t keys)
{
    uint64_t cr4 = READ_REGISTER(cr4);
    uint32_t old = 0;

    if (!(cpuid(7, 0).ecx & CPUID_7_ECX_PKU))
        return old;
    WRITE_REGISTER(cr4, cr4 | CR4_PKE);
    __asm__ volatile("rdpkru" : "=a"(old) : "c"(0) : "rdx");
    __asm__ volatile("wrpkru" : : "a"(keys), "c"(0), "d"(0) : "memory");
    WRITE_REGISTER(cr4, cr4);
    return old;
}

/* Gives ring 0 every register that a guest may have used, whatever it has enabled just now. */
static void open_fpu(void)
{
    WRITE_REGISTER(cr0, READ_REGISTER(cr0) & ~CR0_TS);
    set_xcr0(guest_features.xcr0);
}

static void close_fpu(uint64_t xcr0)
{
    set_xcr0(xcr0);
    WRITE_REGISTER(cr0, READ_REGISTER(cr0) | CR0_TS);
}

void guest_fpu_save(struct guest_fpu *fpu)
{
    fpu->xcr0 = get_xcr0();
    open_fpu();
    __asm__ volatile("xsave64 %0" : "+m"(*fpu) : "a"(UINT32_MAX), "d"(UINT32_MAX));
    close_fpu(XCR0_X87);
    fpu->pkru = exchange_protection_keys(0);
}

void guest_fpu_load(const struct guest_fpu *fpu)
{
    open_fpu();
    __asm__ volatile("xrstor64 %0" : : "m"(*fpu), "a"(UINT32_MAX), "d"(UINT32_MAX));
    close_fpu(fpu->xcr0);
    exchange_protection_keys(fpu->pkru);
}

/* The host executes this with the guest's value, so whatever would fault is refused first. */
OUT_OF_LINE bool guest_xsetbv(struct vcpu *vcpu)
{
    const uint64_t *gpr = vcpu->record->gpr;
    uint64_t value = vcpu_edx_eax(vcpu);
    struct x86_state state;

    backend_get_state(vcpu, &state);
    bool in_ring0 = (state.segment[X86_SS].attributes >> SEGMENT_DPL_SHIFT) % 4 == 0;
    if (!in_ring0 || (uint32_t)gpr[X86_RCX] != 0 || (value & ~guest_features.xcr0) ||
        !(value & XCR0_X87) || ((value & XCR0_AVX) && !(value & XCR0_SSE)))
        return false;
    set_xcr0(value);
    return true;
}
