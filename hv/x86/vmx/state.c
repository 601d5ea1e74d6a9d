/* Moves guest state into and out of the VMCS. */
#include "hv/x86/vendors.h"
#include "hv/x86/vmx/vmcs.h"

#define ATTRIBUTES_UNUSABLE BIT(16)

static struct x86_segment read_segment(uint64_t name)
{
    uint64_t at = name * SEGMENT_STRIDE;
    uint64_t attributes = vmread(VMCS_GUEST_ATTRIBUTES + at);

    if (attributes & ATTRIBUTES_UNUSABLE)
        attributes &= ~SEGMENT_PRESENT;
    return (struct x86_segment){
        .base = vmread(VMCS_GUEST_BASE + at),
        .limit = (uint32_t)vmread(VMCS_GUEST_LIMIT + at),
        .selector = (uint16_t)vmread(VMCS_GUEST_SELECTOR + at),
        .attributes = (uint16_t)attributes,
    };
}

static void write_segment(uint64_t name, const struct x86_segment *segment)
{
    uint64_t at = name * SEGMENT_STRIDE;
    uint64_t unusable = segment->attributes & SEGMENT_PRESENT ? 0 : ATTRIBUTES_UNUSABLE;

    vmwrite(VMCS_GUEST_BASE + at, segment->base);
    vmwrite(VMCS_GUEST_LIMIT + at, segment->limit);
    vmwrite(VMCS_GUEST_SELECTOR + at, segment->selector);
    vmwrite(VMCS_GUEST_ATTRIBUTES + at, segment->attributes | unusable);
}

uint64_t vmx_cr4(const struct vcpu *vcpu)
{
    (void)vcpu;
    return (vmread(VMCS_GUEST_CR4) & ~CR4_FORCED) | (vmread(VMCS_CR4_SHADOW) & CR4_FORCED);
}

void vmx_get_state(const struct vcpu *vcpu, struct x86_state *state)
{
    state->rip = vmread(VMCS_GUEST_RIP);
    state->rsp = vmread(VMCS_GUEST_RSP);
    state->rflags = vmread(VMCS_GUEST_RFLAGS);
    state->cr0 =
        (vmread(VMCS_GUEST_CR0) & ~CR0_SHADOWED) | (vmread(VMCS_CR0_SHADOW) & CR0_SHADOWED);
    state->cr3 = vmread(VMCS_GUEST_CR3);
    state->cr4 = vmx_cr4(vcpu);
    state->efer = vmread(VMCS_GUEST_EFER);
    state->gdt = (struct x86_table){vmread(VMCS_GUEST_GDT_BASE), vmread(VMCS_GUEST_GDT_LIMIT)};
    state->idt = (struct x86_table){vmread(VMCS_GUEST_IDT_BASE), vmread(VMCS_GUEST_IDT_LIMIT)};
    for (size_t name = 0; name < X86_SEGMENT_COUNT; name++)
        state->segment[name] = read_segment(name);
}

void vmx_set_state(struct vcpu *vcpu, const struct x86_state *state)
{
    uint64_t entry = vmread(VMCS_ENTRY_CONTROLS) & ~ENTRY_LONG_MODE_GUEST;

    (void)vcpu;
    vmwrite(VMCS_GUEST_RIP, state->rip);
    vmwrite(VMCS_GUEST_RSP, state->rsp);
    vmwrite(VMCS_GUEST_RFLAGS, state->rflags);
    vmwrite(VMCS_GUEST_CR0, (state->cr0 & ~CR0_SHADOWED) | CR0_FORCED);
    vmwrite(VMCS_CR0_SHADOW, state->cr0);
    vmwrite(VMCS_GUEST_CR3, state->cr3);
    vmwrite(VMCS_GUEST_CR4, state->cr4 | CR4_FORCED);
    vmwrite(VMCS_CR4_SHADOW, state->cr4);
    vmwrite(VMCS_GUEST_EFER, state->efer);
    vmwrite(VMCS_ENTRY_CONTROLS, entry | (state->efer & EFER_LMA ? ENTRY_LONG_MODE_GUEST : 0));
    vmwrite(VMCS_GUEST_GDT_BASE, state->gdt.base);
    vmwrite(VMCS_GUEST_GDT_LIMIT, state->gdt.limit);
    vmwrite(VMCS_GUEST_IDT_BASE, state->idt.base);
    vmwrite(VMCS_GUEST_IDT_LIMIT, state->idt.limit);
    for (size_t name = 0; name < X86_SEGMENT_COUNT; name++)
        write_segment(name, &state->segment[name]);
    vmx_flush_tlb();
}

void vmx_load_msrs(struct vcpu *vcpu)
{
    vmwrite(VMCS_GUEST_PAT, vcpu->pat);
    vmwrite(VMCS_TSC_OFFSET, vcpu->tsc_offset);
}

/* VMX leaves CR2 alone, so the real register is the guest's. */
void vmx_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address)
{
    (void)vcpu;
    if (vector == VECTOR_PF)
        WRITE_REGISTER(cr2, address);
    vmwrite(VMCS_ENTRY_ERROR_CODE, error_code);
    vmwrite(VMCS_ENTRY_EVENT, exception_event(vector, vmread(VMCS_GUEST_CR0)));
}
