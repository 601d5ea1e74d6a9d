#include "hv/x86/defence.h"

#include "hv/log.h"
#include "hv/x86/host.h"

struct defences defences;
struct cpu_facts host_facts;

static bool wants_ibpb(const struct decision *decision)
{
    return decision->defence == DEFENCE_IBPB || decision->rsb_step == RSB_STEP_IBPB;
}

/*
 * CPUID and the MSR can disagree either way, so the barrier is tried once. One that CPUID does not
 * list is tried only on request (flush= or profile=): an emulator may accept it in silence.
 */
static uint32_t choose_ibpb_command(const struct decision *decision)
{
    uint32_t command = decision->sbpb && cpu_has_sbpb(&host_facts) ? PRED_CMD_SBPB : PRED_CMD_IBPB;
    bool listed = cpu_has_ibpb(&host_facts);

    if ((!listed && !wants_ibpb(decision)) || !wrmsr_checked(MSR_PRED_CMD, command))
        return 0;
    if (!listed)
        log_line("CPUID does not list IBPB: it is issued as asked, but may do nothing here");
    return command;
}

static void give_up_ibpb(struct decision *decision)
{
    if (decision->defence == DEFENCE_IBPB)
        decision->defence = DEFENCE_NONE;
    if (decision->rsb_step == RSB_STEP_IBPB)
        decision->rsb_step = RSB_STEP_FILL;
    decision->status = "Vulnerable";
    decision->reason = "IBPB was chosen, but this CPU refuses it: the VMM runs unmitigated.";
}

/* These stay on for the whole scenario, as far as this CPU really has them. */
static void set_controls(const struct decision *decision)
{
    uint64_t offered = cpu_spec_ctrl_bits(&host_facts);
    uint64_t wanted = (decision->eibrs && cpu_has_eibrs(&host_facts) ? SPEC_CTRL_IBRS : 0) |
                      (decision->stibp ? SPEC_CTRL_STIBP : 0);

    defences.spec_ctrl = wanted & offered;
    if (offered != 0 && !wrmsr_checked(MSR_SPEC_CTRL, defences.spec_ctrl))
        defences.spec_ctrl = 0;

    if (cpu_has_auto_ibrs(&host_facts)) {
        uint64_t efer = rdmsr(MSR_EFER) & ~EFER_AUTOIBRS;
        wrmsr(MSR_EFER, efer | (decision->auto_ibrs ? EFER_AUTOIBRS : 0));
    }
}

void defence_apply(struct decision *decision)
{
    defences.ibpb_command = choose_ibpb_command(decision);
    if (defences.ibpb_command == 0 && wants_ibpb(decision))
        give_up_ibpb(decision);

    bool is_long = decision->defence == DEFENCE_BHB_LONG;
    defences.bhb_outer = is_long ? BHB_LONG_OUTER : BHB_SHORT_OUTER;
    defences.bhb_inner = is_long ? BHB_LONG_INNER : BHB_SHORT_INNER;
    defences.ibpb_fill = decision->ibpb_fill;
    defences.flush = (uint8_t)decision->defence;
    defences.rsb_step = (uint8_t)decision->rsb_step;
    set_controls(decision);
}

void defence_change_guest(void)
{
    if (defences.ibpb_command != 0)
        write_ibpb();
}
