/* Picks the vendor. A table of function pointers would put indirect branches into ring 0. */
#include "hv/x86/vendors.h"
#include "lib/x86.h"

#define VENDOR(name, ...) (use_svm ? svm_##name(__VA_ARGS__) : vmx_##name(__VA_ARGS__))

uint64_t backend_ram_flags;
static bool use_svm;

/* The loader has made sure that there is one of the two. */
struct backend_features backend_enable(void)
{
    use_svm = !(cpuid(1, 0).ecx & CPUID_1_ECX_VMX);
    return VENDOR(enable);
}

void backend_create(struct vcpu *vcpu, uint64_t ram_tables)
{
    VENDOR(create, vcpu, ram_tables);
}

void backend_load(struct vcpu *vcpu)
{
    VENDOR(load, vcpu);
}

void backend_destroy(struct vcpu *vcpu)
{
    VENDOR(destroy, vcpu);
}

void backend_preempt_after(uint64_t ticks)
{
    if (!use_svm)
        vmx_preempt_after(ticks);
}

enum exit_kind backend_run(struct vcpu *vcpu)
{
    return VENDOR(run, vcpu);
}

void backend_retire(struct vcpu *vcpu)
{
    VENDOR(retire, vcpu);
}

void backend_skip(struct vcpu *vcpu, uint64_t length)
{
    VENDOR(skip, vcpu, length);
}

void backend_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address)
{
    VENDOR(raise, vcpu, vector, error_code, address);
}

bool backend_interrupt(struct vcpu *vcpu, uint8_t vector)
{
    return VENDOR(interrupt, vcpu, vector);
}

void backend_get_state(const struct vcpu *vcpu, struct x86_state *state)
{
    VENDOR(get_state, vcpu, state);
}

void backend_set_state(struct vcpu *vcpu, const struct x86_state *state)
{
    VENDOR(set_state, vcpu, state);
}

uint64_t backend_cr4(const struct vcpu *vcpu)
{
    return VENDOR(cr4, vcpu);
}

void backend_load_msrs(struct vcpu *vcpu)
{
    VENDOR(load_msrs, vcpu);
}
