/* Moves guest state into and out of the VMCB. */
#include "hv/x86/svm/vmcb.h"
#include "hv/x86/vendors.h"

#define ATTRIBUTES_LOW  0x00ff
#define ATTRIBUTES_HIGH 0x0f00 /* as the VMCB has them */
#define ATTRIBUTES_GAP  4
#define DPL_MASK        (3U << SEGMENT_DPL_SHIFT)

#define EVENT_ERROR_CODE_SHIFT 32

static struct vmcb_segment *segment_in(struct vmcb *vmcb, size_t name)
{
    return name == X86_LDTR ? &vmcb->ldt : name == X86_TR ? &vmcb->tr : &vmcb->segment[name];
}

uint64_t svm_cr4(const struct vcpu *vcpu)
{
    return vcpu->svm.vmcb->cr4;
}

void svm_get_state(const struct vcpu *vcpu, struct x86_state *state)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    state->rip = vmcb->rip;
    state->rsp = vmcb->rsp;
    state->rflags = vmcb->rflags;
    state->cr0 = vmcb->cr0;
    state->cr3 = vmcb->cr3;
    state->cr4 = vmcb->cr4;
    state->efer = vmcb->efer & ~EFER_SVME;
    state->gdt = (struct x86_table){vmcb->gdt.base, vmcb->gdt.limit};
    state->idt = (struct x86_table){vmcb->idt.base, vmcb->idt.limit};
    for (size_t name = 0; name < X86_SEGMENT_COUNT; name++) {
        const struct vmcb_segment *from = segment_in(vmcb, name);
        uint32_t attributes = (from->attributes & ATTRIBUTES_LOW) |
                              (uint32_t)(from->attributes & ATTRIBUTES_HIGH) << ATTRIBUTES_GAP;
        /* SVM keeps the privilege level in a field of its own. */
        if (name == X86_SS)
            attributes = (attributes & ~DPL_MASK) | (uint32_t)vmcb->cpl << SEGMENT_DPL_SHIFT;
        state->segment[name] =
            (struct x86_segment){from->base, from->limit, from->selector, (uint16_t)attributes};
    }
}

void svm_set_state(struct vcpu *vcpu, const struct x86_state *state)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    vmcb->rip = state->rip;
    vmcb->rsp = state->rsp;
    vmcb->rflags = state->rflags;
    vmcb->cr0 = state->cr0;
    vmcb->cr3 = state->cr3;
    vmcb->cr4 = state->cr4;
    vmcb->efer = state->efer | EFER_SVME; /* VMRUN demands it, and the guest never sees it */
    vmcb->cpl = (state->segment[X86_SS].attributes & DPL_MASK) >> SEGMENT_DPL_SHIFT;
    vmcb->gdt = (struct vmcb_segment){.base = state->gdt.base, .limit = (uint16_t)state->gdt.limit};
    vmcb->idt = (struct vmcb_segment){.base = state->idt.base, .limit = (uint16_t)state->idt.limit};
    for (size_t name = 0; name < X86_SEGMENT_COUNT; name++) {
        const struct x86_segment *from = &state->segment[name];
        uint16_t attributes = (from->attributes & ATTRIBUTES_LOW) |
                              (from->attributes >> ATTRIBUTES_GAP & ATTRIBUTES_HIGH);
        *segment_in(vmcb, name) =
            (struct vmcb_segment){from->selector, attributes, from->limit, from->base};
    }
    vmcb->tlb_control = TLB_FLUSH_ALL;
}

void svm_load_msrs(struct vcpu *vcpu)
{
    vcpu->svm.vmcb->pat = vcpu->pat;
    vcpu->svm.vmcb->tsc_offset = vcpu->tsc_offset;
}

void svm_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address)
{
    struct vmcb *vmcb = vcpu->svm.vmcb;

    if (vector == VECTOR_PF)
        vmcb->cr2 = address;
    vmcb->event =
        (uint64_t)error_code << EVENT_ERROR_CODE_SHIFT | exception_event(vector, vmcb->cr0);
}
