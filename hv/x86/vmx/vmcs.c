/* Turns VMX on, builds each guest's VMCS, and moves guest state into and out of it. */
#include "hv/x86/vmx/vmcs.h"

#include "hv/memory.h"
#include "hv/x86/backend.h"
#include "lib/string.h"

enum {
    MSR_VMX_BASIC = 0x480,
    MSR_VMX_MISC = 0x485,
    MSR_VMX_SECONDARY = 0x48b,
    MSR_VMX_EPT_VPID = 0x48c,
    MSR_VMX_TRUE_PIN = 0x48d,
    MSR_VMX_TRUE_PRIMARY = 0x48e,
    MSR_VMX_TRUE_EXIT = 0x48f,
    MSR_VMX_TRUE_ENTRY = 0x490,
};

#define BASIC_REVISION      0x7fffffff
#define BASIC_TRUE_CONTROLS BIT(55)
#define MISC_TIMER_SHIFT    0x1f
#define INVVPID_ALL_OFFERED (BIT(32) | BIT(42))
#define INVALIDATE_ALL      UINT64_C(2)
#define GUEST_VPID          1

#define EPT_READ_WRITE_EXECUTE 0x7
#define EPT_LEAF_WRITE_BACK    (6 << 3)
#define EPT_LEAF_IGNORES_PAT   (1 << 6) /* or guest and VMM could disagree on caching */
#define EPT_TABLES_WRITE_BACK  6
#define EPT_FOUR_LEVELS        (3 << 3)

/* The MSR bitmap has a half for reads and then one for writes. */
#define BITMAP_WRITES (PAGE_SIZE / 2)

/* Runs VMXON, VMCLEAR or VMPTRLD on the region at a physical address. */
#define ON_REGION(instruction, physical)                                                           \
    do {                                                                                           \
        bool failed;                                                                               \
        __asm__ volatile(instruction " %1" : "=@ccbe"(failed) : "m"(physical) : "memory");         \
        if (failed)                                                                                \
            fatal("the CPU refused " instruction);                                                 \
    } while (0)

/* A new VMCS's content is not defined, however clean its page was. */
static const uint16_t zero_fields[] = {
    0x0c00, 0x0c04, 0x0c06, 0x0c08, 0x0c0a, /* host ES, SS, DS, FS and GS */
    0x6c06, 0x6c08,                         /* host FS and GS bases */
    0x4c00, 0x6c10, 0x6c12,                 /* host SYSENTER MSRs */
    0x482a, 0x6824, 0x6826,                 /* guest SYSENTER MSRs */
    0x4006, 0x4008,                         /* page-fault filter */
    0x400a, 0x400e, 0x4010, 0x4014,         /* counts of CR3 targets and of listed MSRs */
    0x4826, 0x2802,                         /* activity state, DEBUGCTL */
};

static uint32_t controls[VMX_WORD_COUNT];

/* Each capability MSR exists only if the one before it says so. */
static void read_offer(uint64_t offered[VMX_WORD_COUNT])
{
    if (!(rdmsr(MSR_VMX_BASIC) & BASIC_TRUE_CONTROLS))
        fatal("this CPU's VT-x is too old: its default controls cannot be turned off");
    offered[VMX_PIN] = rdmsr(MSR_VMX_TRUE_PIN);
    offered[VMX_PRIMARY] = rdmsr(MSR_VMX_TRUE_PRIMARY);
    offered[VMX_EXIT] = rdmsr(MSR_VMX_TRUE_EXIT);
    offered[VMX_ENTRY] = rdmsr(MSR_VMX_TRUE_ENTRY);
    if (cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR) { /* it would emulate that at every entry */
        offered[VMX_PIN] &= ~(VMX_PIN_TIMER << 32);
        offered[VMX_EXIT] &= ~(VMX_EXIT_SAVE_TIMER << 32);
    }
    if (offered[VMX_PRIMARY] >> 32 & VMX_PRIMARY_SECONDARY)
        offered[VMX_SECONDARY] = rdmsr(MSR_VMX_SECONDARY);
    if (offered[VMX_SECONDARY] >> 32 & VMX_SECONDARY_EPT) {
        uint64_t ept_vpid = rdmsr(MSR_VMX_EPT_VPID);
        offered[VMX_EPT] = ept_vpid << 32;
        if ((ept_vpid & INVVPID_ALL_OFFERED) != INVVPID_ALL_OFFERED)
            offered[VMX_SECONDARY] &= ~(VMX_SECONDARY_VPID << 32);
    }
}

static uint64_t new_region(void)
{
    uint32_t *region = pages_take(PAGE_SIZE);
    *region = rdmsr(MSR_VMX_BASIC) & BASIC_REVISION;
    return to_physical(region);
}

struct backend_features vmx_enable(void)
{
    uint64_t offered[VMX_WORD_COUNT] = {0};

    read_offer(offered);
    const char *missing = vmx_choose_controls(offered, controls);
    if (missing != NULL)
        fatal("this CPU's VT-x lacks a feature that Airlock needs: %s", missing);

    uint64_t feature_control = rdmsr(MSR_FEATURE_CONTROL);
    if (!(feature_control & FEATURE_CONTROL_LOCKED))
        wrmsr(MSR_FEATURE_CONTROL, feature_control | FEATURE_CONTROL_VMX | FEATURE_CONTROL_LOCKED);
    WRITE_REGISTER(cr4, READ_REGISTER(cr4) | CR4_VMXE);
    uint64_t region = new_region();
    ON_REGION("vmxon", region);

    return (struct backend_features){
        .description = "VMX is on, with EPT and unrestricted guests",
        .ram_flags = EPT_READ_WRITE_EXECUTE | EPT_LEAF_WRITE_BACK | EPT_LEAF_IGNORES_PAT,
        .rdtscp = controls[VMX_SECONDARY] & VMX_SECONDARY_RDTSCP,
        .invpcid = controls[VMX_SECONDARY] & VMX_SECONDARY_INVPCID,
    };
}

/* The descriptor for an invalidation of all contexts. */
static const uint64_t any[2];

/* Drops the guest's cached translations. Without a VPID, every entry does that anyway. */
static void flush_tlb(void)
{
    if (controls[VMX_SECONDARY] & VMX_SECONDARY_VPID)
        __asm__ volatile("invvpid %0, %1" : : "m"(any), "r"(INVALIDATE_ALL) : "cc", "memory");
}

static void flush_ept(void)
{
    __asm__ volatile("invept %0, %1" : : "m"(any), "r"(INVALIDATE_ALL) : "cc", "memory");
}

static uint64_t new_msr_bitmap(void)
{
    uint8_t *bitmap = memset(pages_take(PAGE_SIZE), UINT8_MAX, PAGE_SIZE);
    uint32_t msr;

    for (size_t i = 0; guest_msr_owned(i, &msr); i++) {
        size_t at = guest_msr_place(msr) / 8;
        bitmap[at] &= (uint8_t)~BIT(msr % 8);
        bitmap[at + BITMAP_WRITES] = bitmap[at];
    }
    return to_physical(bitmap);
}

static void write_controls(uint64_t ram_tables)
{
    vmwrite(VMCS_PIN_CONTROLS, controls[VMX_PIN]);
    vmwrite(VMCS_PRIMARY_CONTROLS, controls[VMX_PRIMARY] & ~VMX_PRIMARY_WINDOWS);
    vmwrite(VMCS_SECONDARY_CONTROLS, controls[VMX_SECONDARY]);
    vmwrite(VMCS_EXIT_CONTROLS, controls[VMX_EXIT]);
    vmwrite(VMCS_ENTRY_CONTROLS, controls[VMX_ENTRY]);
    vmwrite(VMCS_EXCEPTION_BITMAP, INTERCEPTED_EXCEPTIONS);
    vmwrite(VMCS_MSR_BITMAP, new_msr_bitmap());
    vmwrite(VMCS_EPT_POINTER, ram_tables | EPT_FOUR_LEVELS | EPT_TABLES_WRITE_BACK);
    vmwrite(VMCS_CR0_MASK, CR0_SHADOWED);
    vmwrite(VMCS_CR4_MASK, CR4_FORCED | ~guest_features.cr4);
    vmwrite(VMCS_LINK_POINTER, UINT64_MAX);
    if (controls[VMX_SECONDARY] & VMX_SECONDARY_VPID)
        vmwrite(VMCS_VPID, GUEST_VPID);
}

/* An exit lands directly in the VMM's address space, so no trip to ring 3 writes CR3. */
static void write_host_state(void)
{
    vmwrite(VMCS_HOST_CR0, READ_REGISTER(cr0));
    vmwrite(VMCS_HOST_CR3, READ_REGISTER(cr3));
    vmwrite(VMCS_HOST_CR4, READ_REGISTER(cr4));
    vmwrite(VMCS_HOST_EFER, rdmsr(MSR_EFER));
    vmwrite(VMCS_HOST_PAT, rdmsr(MSR_PAT));
    vmwrite(VMCS_HOST_CS, SELECTOR_KERNEL_CODE);
    vmwrite(VMCS_HOST_TR, tables_tss_selector());
    vmwrite(VMCS_HOST_TR_BASE, (uint64_t)&this_cpu()->arch.tss);
    vmwrite(VMCS_HOST_GDT_BASE, tables_gdt());
    vmwrite(VMCS_HOST_IDT_BASE, tables_idt());
    vmwrite(VMCS_HOST_RIP, (uint64_t)vmx_exit);
}

/* Bochs holds the host's interrupts back from a guest that is entered with its own turned off. */
void vmx_preempt_after(uint64_t ticks)
{
    if (controls[VMX_PIN] & VMX_PIN_TIMER)
        vmwrite(VMCS_TIMER, ticks >> (rdmsr(MSR_VMX_MISC) & MISC_TIMER_SHIFT));
}

/* Guests on one CPU share a VPID. */
void vmx_load(struct vcpu *vcpu)
{
    ON_REGION("vmptrld", vcpu->vmx.vmcs);
    flush_tlb();
}

void vmx_create(struct vcpu *vcpu, uint64_t ram_tables)
{
    vcpu->vmx.vmcs = new_region();
    ON_REGION("vmclear", vcpu->vmx.vmcs);
    vmx_load(vcpu);

    for (size_t i = 0; i < COUNT_OF(zero_fields); i++)
        vmwrite(zero_fields[i], 0);
    write_controls(ram_tables);
    write_host_state();
    vmwrite(VMCS_ENTRY_EVENT, 0);
    vmwrite(VMCS_GUEST_BLOCKING, 0);
    vmwrite(VMCS_GUEST_PENDING_DEBUG, 0);
    vmwrite(VMCS_GUEST_DR7, DR7_AT_RESET);
    flush_ept(); /* the last guest's tables may have been on the same pages */
}

/* The CPU may hold parts of the VMCS back, and write them to its page at any time until this. */
void vmx_destroy(struct vcpu *vcpu)
{
    ON_REGION("vmclear", vcpu->vmx.vmcs);
}

#define ATTRIBUTES_UNUSABLE BIT(16)
#define DR7_LOCAL_ENABLES   UINT64_C(0x155)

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

uint64_t vmx_dr7(const struct vcpu *vcpu)
{
    (void)vcpu;
    return vmread(VMCS_GUEST_DR7);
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

    /* After that exit this is the new task's state, and the VMM cannot write DR7 itself. */
    if (vmread(VMCS_EXIT_REASON) == VMX_REASON_TASK_SWITCH)
        vmwrite(VMCS_GUEST_DR7, vmx_dr7(vcpu) & ~DR7_LOCAL_ENABLES);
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
    flush_tlb();
}

void vmx_load_msrs(struct vcpu *vcpu)
{
    vmwrite(VMCS_GUEST_PAT, vcpu->pat);
    vmwrite(VMCS_TSC_OFFSET, vcpu->tsc_offset);
}

/* The remainder keeps the field among the four even if the caller's test was mispredicted. */
void vmx_load_pae_entry(uint64_t index, uint64_t entry)
{
    vmwrite(VMCS_GUEST_PAE_ENTRY + hide_from_compiler(index) % PAE_TOP_ENTRIES * 2, entry);
    flush_tlb();
}

void vmx_serve(struct vcpu *vcpu, uint8_t serves)
{
    vcpu->serves = serves;
}
