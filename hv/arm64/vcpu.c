/*
 * Turning from the VMM to the guest and back. Without the host extensions, which Cortex-A72 lacks,
 * EL2 has no EL0 of its own. So the VMM borrows the guest's, with EL1 and stage 1 switched off: its
 * whole address space is a stage-2 table.
 */
#include "hv/arm64/el2.h"
#include "hv/memory.h"
#include "hv/vmm_space.h"
#include "lib/string.h"

_Static_assert(offsetof(struct frame, x[18]) == FRAME_X18 &&
                   offsetof(struct frame, pc) == FRAME_PC &&
                   offsetof(struct frame, sp) == FRAME_SP && sizeof(struct frame) == FRAME_SIZE,
               "layout.h is wrong");

#define HCR_BOTH                                                                                   \
    (HCR_EL1_IS_64_BIT | HCR_STAGE_2 | HCR_INTERRUPTS | HCR_KEEP_DIRTY | HCR_TRAP_WFI |            \
     HCR_TRAP_SMC | HCR_TRAP_PRIVATE)

#define CNTKCTL_EL0_COUNTER BIT(1)

static const struct el0_controls vmm_controls = {
    .sctlr = SCTLR_EL1_RESET | SCTLR_CACHES | SCTLR_EL0_CLEANS,
    .cntkctl = CNTKCTL_EL0_COUNTER,
};

/* The ERET that follows makes all of it take effect. */
static void load(const void *vectors, uint64_t hcr, uint64_t cptr, uint64_t vttbr,
                 struct el0_controls controls)
{
    WRITE_SYSTEM(vbar_el2, vectors);
    WRITE_SYSTEM(hcr_el2, hcr);
    WRITE_SYSTEM(cptr_el2, cptr);
    WRITE_SYSTEM(vttbr_el2, vttbr);
    WRITE_SYSTEM(sctlr_el1, controls.sctlr);
    WRITE_SYSTEM(cntkctl_el1, controls.cntkctl);
    WRITE_SYSTEM(tpidr_el0, controls.tpidr);
}

void world_use_vmm(void)
{
    load(vmm_vectors, HCR_BOTH | HCR_NO_EL1 | HCR_CACHEABLE, CPTR_EL2_RESET | CPTR_TRAP_FLOAT,
         this_cpu()->arch.vmm_vttbr, vmm_controls);
}

uint64_t world_run_guest(struct vcpu *vcpu)
{
    load(guest_vectors, HCR_BOTH, CPTR_EL2_RESET, vcpu->vttbr, vcpu->controls);
    WRITE_SYSTEM(sp_el0, vcpu->sp_el0);
    WRITE_SYSTEM(elr_el2, vcpu->state.pc);
    WRITE_SYSTEM(spsr_el2, vcpu->state.pstate);

    uint64_t cause = guest_enter(vcpu->record->gpr);

    vcpu->state = (struct arm64_state){READ_SYSTEM(elr_el2), READ_SYSTEM(spsr_el2)};
    vcpu->sp_el0 = READ_SYSTEM(sp_el0);
    vcpu->controls = (struct el0_controls){READ_SYSTEM(sctlr_el1), READ_SYSTEM(cntkctl_el1),
                                           READ_SYSTEM(tpidr_el0)};
    world_use_vmm();
    return cause;
}

/* Leaves nothing of the guest before in the processor. */
static void world_reset_guest(struct vcpu *vcpu)
{
    vcpu->controls.sctlr = SCTLR_EL1_RESET;
    __asm__ volatile(".irp name, ttbr0_el1, ttbr1_el1, tcr_el1, mair_el1, amair_el1, vbar_el1, "
                     "cpacr_el1, contextidr_el1, tpidr_el1, tpidrro_el0, sp_el1, "
                     "elr_el1, spsr_el1, esr_el1, far_el1, afsr0_el1, afsr1_el1, par_el1, "
                     "csselr_el1, mdscr_el1, cntv_ctl_el0, cntv_cval_el0\n"
                     "msr \\name, xzr\n"
                     ".endr");
    WRITE_SYSTEM(cptr_el2, CPTR_EL2_RESET);
    __asm__ volatile("isb");
    float_registers_clear();
}

#define OWN     (ENTRY_IN_USE | ENTRY_NO_EL0)
#define STAGE_2 (ENTRY_IN_USE | STAGE_2_NORMAL | STAGE_2_READ)

/*
 * The hypervisor's own tables are EL2's stage 1. The VMM's and the guest's are stage 2. No host
 * page is both writable and executable.
 */
struct paging_format paging_format = {
    .top_span = GIB,
    .table_flags = ENTRY_TABLE,
    .address_mask = ENTRY_ADDRESS,
    .leaf_flags[PAGE_KERNEL_CODE] = OWN | ENTRY_READ_ONLY,
    .leaf_flags[PAGE_KERNEL_CONSTANTS] = OWN | ENTRY_NO_EXECUTE | ENTRY_READ_ONLY,
    .leaf_flags[PAGE_KERNEL_DATA] = OWN | ENTRY_NO_EXECUTE,
    .leaf_flags[PAGE_KERNEL_DEVICE] = OWN | ENTRY_NO_EXECUTE | ENTRY_DEVICE,
    .leaf_flags[PAGE_USER_CODE] = STAGE_2,
    .leaf_flags[PAGE_USER_CONSTANTS] = STAGE_2 | ENTRY_NO_EXECUTE,
    .leaf_flags[PAGE_USER_DATA] = STAGE_2 | ENTRY_NO_EXECUTE | STAGE_2_WRITE,
    .leaf_flags[PAGE_GUEST_RAM] = STAGE_2 | STAGE_2_WRITE,
    .small_leaf = ENTRY_TABLE,
    .large_leaf = ENTRY_BLOCK,
};

uint64_t *paging_new_space(void)
{
    return pages_take(PAGE_SIZE);
}

/* The VMM has VMID 0. This is rare, so it drops every translation, the last guest's too. */
void paging_switch(const uint64_t *space)
{
    __asm__ volatile("dsb sy" : : : "memory");
    WRITE_SYSTEM(ttbr0_el2, to_physical(kernel_space));
    if (space != NULL) {
        this_cpu()->arch.vmm_vttbr = to_physical(space);
        world_use_vmm();
    }
    __asm__ volatile("isb; tlbi alle2; tlbi alle1; dsb sy; isb" : : : "memory");
}

void paging_clear_user(uint64_t address, uint64_t size)
{
    memset((void *)address, 0, size);
}

#define GUEST_VMID BIT(48)

/* What stack_switch pops. */
struct parked {
    uint64_t x19_to_x29[11];
    const void *resume;
};

_Static_assert(sizeof(struct parked) == PARKED_SIZE, "layout.h is wrong");

void thread_prepare(struct thread *thread, uint64_t entry, uint64_t stack, uint64_t argument)
{
    struct parked *parked = (struct parked *)&thread->frame - 1;

    thread->frame = (struct frame){
        .x = {argument},
        .pc = entry,
        .pstate = PSTATE_EL0 | PSTATE_MASKED,
        .sp = stack,
    };
    parked->resume = to_vmm;
    thread->stack_pointer = (uint64_t)parked;
}

/* The VMM's code has just been copied into the pool, as data. */
void thread_create_state(struct thread *thread)
{
    if (thread != thread->guest->thread)
        return;
    cache_clean(boot_record->pool_start, boot_record->pool_end - boot_record->pool_start);
    thread->vcpu.vttbr = thread->guest->ram_tables | GUEST_VMID;
    world_reset_guest(&thread->vcpu);
    world_use_vmm();
}

/* A scenario has one guest, whose registers stay loaded whichever thread of its VMM runs. */
void thread_save_state(struct thread *thread)
{
    (void)thread;
}

void thread_load_state(struct thread *thread)
{
    (void)thread;
}

void thread_destroy_state(struct thread *thread)
{
    (void)thread;
}

/* ERET would go to any level that PSTATE names, so this check is all that keeps the VMM from EL2.
 */
static int64_t set_state(struct thread *thread)
{
    struct arm64_state state = thread->vcpu.record->state.arm64;
    uint64_t mode = state.pstate & PSTATE_MODE;

    if (mode != PSTATE_EL0 && mode != PSTATE_EL1T && mode != PSTATE_EL1H)
        return VMM_ERROR_INVALID;
    thread->vcpu.state = state;

    /* The guest starts with its caches off, and must see what the VMM has loaded through them. */
    if (thread->holds & HOLD_NO_STATE)
        cache_clean(VMM_RAM_AT, thread->guest->plan->ram_size);
    return VMM_OK;
}

int64_t vcpu_call(struct vcpu *vcpu, uint64_t call, uint64_t first, uint64_t second, uint64_t third)
{
    (void)second;
    (void)third;
    switch (call) {
    case VMM_CALL_GET_STATE:
        vcpu->record->state.arm64 = vcpu->state;
        return VMM_OK;
    case VMM_CALL_SET_STATE:
        return set_state((struct thread *)vcpu);
    case VMM_CALL_SKIP:
        if (first != INSTRUCTION_SIZE)
            return VMM_ERROR_INVALID;
        vcpu->state.pc += first;
        return VMM_OK;
    default:
        return VMM_ERROR_NO_CALL;
    }
}
