/* Turns SVM on, and builds each guest's VMCB. */
#include "hv/log.h"
#include "hv/pages.h"
#include "hv/x86/guest_msr.h"
#include "hv/x86/svm/vmcb.h"
#include "hv/x86/vendors.h"
#include "lib/string.h"

#define MSR_HOST_SAVE_AREA 0xc0010117
#define MSR_DECODE_CONFIG  0xc0011029
#define LFENCE_SERIALISES  BIT(1)

#define LEAF_SVM           0x8000000a
#define HAS_NESTED_PAGING  BIT(0)
#define HAS_NEXT_RIP       BIT(3)
#define HAS_DECODE_ASSISTS BIT(7)

#define GUEST_ASID             1
#define NESTED_PAGING_ON       BIT(0)
#define VIRTUAL_INTERRUPT_MASK BIT(24) /* the guest's IF and CR8 do not touch the host's */

#define PORT_MAP_SIZE (3 * PAGE_SIZE)

/* The MSR map has two bits, read and write, for each MSR of a low range and then of a high one. */
#define MSR_MAP_SIZE   (2 * PAGE_SIZE)
#define MSRS_PER_BYTE  4
#define READ_AND_WRITE 3U

static const uint8_t intercepted[] = {
    SVM_INTERRUPT, SVM_NMI,     SVM_SHUTDOWN, SVM_PORT,    SVM_MSR,    SVM_CPUID,
    SVM_XSETBV,    SVM_HLT,     SVM_INVD,     SVM_WBINVD,  SVM_RDPMC,  SVM_MONITOR,
    SVM_MWAIT,     SVM_INVLPGA, SVM_VMRUN,    SVM_VMMCALL, SVM_VMLOAD, SVM_VMSAVE,
    SVM_STGI,      SVM_CLGI,    SVM_SKINIT,   SVM_WINDOW,
};

bool svm_saves_next_rip;
static bool checks_cr4;

/* The exit path relies on it. Not all firmware sets the bit; an outer hypervisor has done so. */
static void make_lfence_serialise(void)
{
    if (cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR)
        return;
    uint64_t config = rdmsr(MSR_DECODE_CONFIG);
    if (!(config & LFENCE_SERIALISES))
        wrmsr_checked(MSR_DECODE_CONFIG, config | LFENCE_SERIALISES);
}

struct backend_features svm_enable(void)
{
    uint32_t features = cpuid(LEAF_SVM, 0).edx;

    if (!(features & HAS_NESTED_PAGING))
        fatal("this CPU's AMD-V lacks a feature that Airlock needs: nested paging");
    svm_saves_next_rip = features & HAS_NEXT_RIP;
    checks_cr4 = svm_saves_next_rip && (features & HAS_DECODE_ASSISTS);

    make_lfence_serialise();
    wrmsr(MSR_EFER, rdmsr(MSR_EFER) | EFER_SVME);
    wrmsr(MSR_HOST_SAVE_AREA, to_physical(pages_take(PAGE_SIZE)));
    backend_ram_flags = PTE_PRESENT | PTE_WRITABLE | PTE_USER; /* nested walks count as a user's */
    return (struct backend_features){
        .description = checks_cr4 ? "SVM is on, with nested paging, next-RIP save, decode assists"
                       : svm_saves_next_rip ? "SVM is on, with nested paging, next-RIP save"
                                            : "SVM is on, with nested paging",
        .rdtscp = true,
        .invpcid = true,
    };
}

static uint64_t new_msr_map(void)
{
    uint8_t *map = memset(pages_take(MSR_MAP_SIZE), UINT8_MAX, MSR_MAP_SIZE);
    uint32_t msr;

    for (size_t i = 0; guest_msr_owned(i, &msr); i++) {
        size_t place = guest_msr_place(msr);
        map[place / MSRS_PER_BYTE] &= (uint8_t) ~(READ_AND_WRITE << 2 * (place % MSRS_PER_BYTE));
    }
    return to_physical(map);
}

static void intercept(struct vmcb *vmcb, uint8_t code)
{
    vmcb->intercepts[code / 8] |= (uint8_t)BIT(code % 8);
}

/*
 * Under nested paging the guest's control registers are its own, and the CPU checks them. CR4 is
 * intercepted only to refuse the features that CPUID hides, and only where the CPU decodes the
 * instruction for us.
 */
void svm_create(struct vcpu *vcpu, uint64_t ram_tables)
{
    struct vmcb *vmcb = pages_take(sizeof(*vmcb));

    for (size_t i = 0; i < COUNT_OF(intercepted); i++)
        intercept(vmcb, intercepted[i]);
    for (unsigned vector = 0; vector < VECTOR_EXCEPTION_COUNT; vector++) {
        if (INTERCEPTED_EXCEPTIONS & BIT(vector))
            intercept(vmcb, (uint8_t)(SVM_EXCEPTION + vector));
    }
    if (checks_cr4)
        intercept(vmcb, SVM_CR4_WRITE);
    vmcb->port_map = to_physical(memset(pages_take(PORT_MAP_SIZE), UINT8_MAX, PORT_MAP_SIZE));
    vmcb->msr_map = new_msr_map();
    vmcb->asid = GUEST_ASID;
    vmcb->interrupt_control = VIRTUAL_INTERRUPT_MASK;
    vmcb->nested_control = NESTED_PAGING_ON;
    vmcb->nested_cr3 = ram_tables;
    vmcb->dr6 = DR6_AT_RESET;
    vmcb->dr7 = DR7_AT_RESET;

    vcpu->svm.vmcb = vmcb;
    vcpu->svm.vmcb_physical = to_physical(vmcb);
    vcpu->svm.host_state = to_physical(pages_take(PAGE_SIZE));
    __asm__ volatile("vmsave" : : "a"(vcpu->svm.host_state) : "memory");
}

/* Guests on one CPU share an ASID. */
void svm_load(struct vcpu *vcpu)
{
    vcpu->svm.vmcb->tlb_control = TLB_FLUSH_ALL;
}

/* No clean bit is ever set, so the CPU keeps nothing of a VMCB. */
void svm_destroy(struct vcpu *vcpu)
{
    (void)vcpu;
}
