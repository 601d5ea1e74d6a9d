#include "hv/x86/defence.h"

#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/x86/host.h"

struct defences defences;

/*
 * CPUID and the MSR can disagree either way, so the barrier is tried once. One that CPUID does not
 * list is tried only on request (flush= or profile=): an emulator may accept it in silence.
 */
static bool ibpb_works(uint32_t command, bool wanted)
{
    if ((!host_cpu.lists_ibpb && !wanted) || !wrmsr_checked(MSR_PRED_CMD, command))
        return false;
    if (!host_cpu.lists_ibpb)
        log_line("CPUID does not list IBPB: it is issued as asked, but may do nothing here");
    return true;
}

/* These stay on for the whole scenario. */
static void set_controls(const struct boot_decision *decision)
{
    uint64_t efer = rdmsr(MSR_EFER) & ~EFER_AUTOIBRS;

    wrmsr(MSR_EFER, efer | (decision->auto_ibrs ? EFER_AUTOIBRS : 0));
    if (host_cpu.spec_ctrl_bits != 0 && wrmsr_checked(MSR_SPEC_CTRL, decision->spec_ctrl)) {
        defences.spec_ctrl = decision->spec_ctrl;
    } else if (decision->spec_ctrl != 0) {
        log_line(
            "this CPU refuses SPEC_CTRL: eIBRS and STIBP are off, and a BHB clear is not enough");
        defences.rsb_step = MAX(defences.rsb_step, RSB_STEP_FILL);
    }
}

bool defence_apply(const struct boot_decision *decision)
{
    bool is_long = decision->defence == DEFENCE_BHB_LONG;
    bool wants_ibpb = decision->defence == DEFENCE_IBPB || decision->rsb_step == RSB_STEP_IBPB;

    defences = (struct defences){
        .flush = (uint8_t)decision->defence,
        .rsb_step = (uint8_t)decision->rsb_step,
        .bhb_outer = is_long ? BHB_LONG_OUTER : BHB_SHORT_OUTER,
        .bhb_inner = is_long ? BHB_LONG_INNER : BHB_SHORT_INNER,
        .ibpb_fill = decision->ibpb_fill,
    };
    set_controls(decision);

    if (ibpb_works(decision->ibpb_command, wants_ibpb)) {
        defences.ibpb_command = decision->ibpb_command;
    } else if (wants_ibpb) {
        defences.flush = DEFENCE_NONE;
        defences.rsb_step = RSB_STEP_FILL;
        return false;
    }
    return true;
}

void defence_change_guest(struct cpu *cpu)
{
    if (cpu->flush_pending && defences.flush != DEFENCE_IBPB)
        clear_bhb();
    if (defences.ibpb_command != 0)
        write_ibpb();
    cpu->flush_pending = false;
}
