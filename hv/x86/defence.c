#include "hv/x86/defence.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/x86/host.h"
#include "lib/string.h"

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

/*
 * Entries and exits write SPEC_CTRL where a fault would be fatal, so every bit that they may set is
 * tried here. As with IBPB, legacy IBRS is tried on request even if CPUID does not list it.
 */
static void choose_spec_ctrl(const struct boot_decision *decision)
{
    uint32_t bits = (uint32_t)host_cpu.spec_ctrl_bits | decision->spec_ctrl;

    if (bits != 0 && spec_ctrl_write(bits)) {
        defences.has_spec_ctrl = true;
        defences.guest_spec_ctrl_bits = host_cpu.spec_ctrl_bits;
        defences.spec_ctrl = decision->spec_ctrl;
        defences.legacy_ibrs = decision->legacy_ibrs;
        if (host_cpu.spec_ctrl_bits == 0)
            log_line("CPUID does not list IBRS: it is set as asked, but may do nothing here");
        return;
    }
    this_cpu()->arch.spec_ctrl = 0;
    if (decision->spec_ctrl != 0) {
        log_line(
            "this CPU refuses SPEC_CTRL: IBRS and STIBP are off, and a BHB clear is not enough");
        defences.rsb_step = MAX(defences.rsb_step, RSB_STEP_FILL);
    }
}

/* False if the decision needs IBPB and the CPU refuses it. Then no flush is in force. */
static bool choose_barrier(const struct boot_decision *decision)
{
    bool wants_ibpb = decision->defence == DEFENCE_IBPB || decision->rsb_step == RSB_STEP_IBPB;

    if (ibpb_works(decision->ibpb_command, wants_ibpb)) {
        defences.ibpb_command = decision->ibpb_command;
        defences.guest_barrier = decision->guest_barrier;
    } else if (wants_ibpb) {
        defences.flush = DEFENCE_NONE;
        defences.rsb_step = RSB_STEP_FILL;
        return false;
    }
    return true;
}

void defence_choose(const struct boot_decision *decision, uint64_t ram_start, uint64_t ram_end)
{
    bool is_long = decision->defence == DEFENCE_BHB_LONG;

    defences = (struct defences){
        .flush = (uint8_t)decision->defence,
        .rsb_step = (uint8_t)decision->rsb_step,
        .bhb_outer = is_long ? BHB_LONG_OUTER : BHB_SHORT_OUTER,
        .bhb_inner = is_long ? BHB_LONG_INNER : BHB_SHORT_INNER,
        .ibpb_fill = decision->ibpb_fill,
        .auto_ibrs = decision->auto_ibrs,
    };
    if (decision->bhb_outer != 0) {
        defences.bhb_outer = decision->bhb_outer;
        defences.bhb_inner = decision->bhb_inner;
    }
    memcpy(defences.idle, decision->idle, sizeof(defences.idle));

    log_lines(decision->notes);
    choose_spec_ctrl(decision);
    bool in_force = choose_barrier(decision);
    log_lines(in_force ? decision->verdict
                       : "VMSCAPE: Vulnerable\n"
                         "IBPB was chosen, but this CPU refuses it: the VMM runs unmitigated.\n");
    log_record(LAB_LOG_SCENARIO "defence=%s profile=%s clear=%lx-%lx ram=%lx-%lx counts=%u,%u "
                                "legacy-ibrs=%u guest-barrier=%u traps=%lx-%lx",
               in_force ? decision->defence_name : "none", decision->profile_name,
               (uint64_t)clear_bhb, (uint64_t)clear_bhb_end, ram_start, ram_end,
               decision->bhb_outer, decision->bhb_inner, defences.legacy_ibrs,
               defences.guest_barrier, (uint64_t)trap_stubs, (uint64_t)trap_stubs_end);
}

void defence_begin(void)
{
    wrmsr(MSR_EFER, (rdmsr(MSR_EFER) & ~EFER_AUTOIBRS) | (defences.auto_ibrs ? EFER_AUTOIBRS : 0));
    if (defences.has_spec_ctrl)
        spec_ctrl_write(defences.spec_ctrl);
}

/* The next scenario may have another defence, so nothing may be left owing. */
void defence_end(struct cpu *cpu)
{
    if (cpu->flush_pending && defences.flush != DEFENCE_IBPB)
        clear_bhb();
    if (defences.ibpb_command != 0)
        write_ibpb();
    cpu->flush_pending = false;
    if (defences.has_spec_ctrl)
        spec_ctrl_write(0);
}

void defence_change_guest(void)
{
    if (defences.guest_barrier)
        write_ibpb();
}

/* Out of line, so that a debugger can stop here and compare. */
OUT_OF_LINE int64_t defence_report(const struct cpu *cpu)
{
    return cpu->arch.spec_ctrl;
}

/* With no sibling to slow, the two writes would only delay the wake-up. */
void cpu_sleep(enum idle_depth depth, bool sibling_online)
{
    const struct idle_state *state = &defences.idle[depth];
    bool worth_it = sibling_online || depth == IDLE_OFFLINE;

    sleep_until_interrupt(state->hint, state->mwait,
                          defences.legacy_ibrs && state->drops_ibrs && worth_it);
}
