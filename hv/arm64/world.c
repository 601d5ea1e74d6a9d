/*
 * Turning from the VMM to the guest and back. Without the host extensions, which Cortex-A72 lacks,
 * EL2 has no EL0 of its own. So the VMM borrows the guest's, with EL1 and stage 1 switched off: its
 * whole address space is a stage-2 table.
 */
#include "hv/arm64/switch.h"
#include "hv/cpu.h"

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

void world_reset_guest(struct vcpu *vcpu)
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
