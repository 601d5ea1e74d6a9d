#include "hv/x86/defence.h"

#include "abi/lab.h"
#include "hv/log.h"
#include "hv/x86/host.h"

struct defences defences;
struct spec_ctrl_msr spec_ctrl_msr;

/*
 * CPUID and the MSR can disagree either way, so the barrier is tried once. One that CPUID does not
 * list is tried only on request (flush= or profile=): an emulator may accept it in silence.
 */
static bool ibpb_works(uint32_t command, bool wanted)
{
    if (command == 0 || (!boot_record->cpu.lists_ibpb && !wanted) ||
        !wrmsr_checked(MSR_PRED_CMD, command))
        return false;
    if (!boot_record->cpu.lists_ibpb)
        log_line("CPUID does not list IBPB: it is issued as asked, but may do nothing here");
    return true;
}

/*
 * Entries and exits write SPEC_CTRL where a fault would be fatal, so every bit that they may set is
 * tried here. As with IBPB, legacy IBRS is tried on request even if CPUID does not list it.
 */
static void try_spec_ctrl(void)
{
    uint32_t bits = (uint32_t)boot_record->cpu.spec_ctrl_bits | defences.spec_ctrl;

    spec_ctrl_msr.works = bits != 0 && spec_ctrl_write(bits);
    spec_ctrl_msr.guest_bits = spec_ctrl_msr.works ? boot_record->cpu.spec_ctrl_bits : 0;
    if (spec_ctrl_msr.works) {
        if (boot_record->cpu.spec_ctrl_bits == 0)
            log_line("CPUID does not list IBRS: it is set as asked, but may do nothing here");
        return;
    }
    this_cpu()->arch.spec_ctrl = 0;
    if (defences.spec_ctrl != 0) {
        log_line(
            "this CPU refuses SPEC_CTRL: IBRS and STIBP are off, and a BHB clear is not enough");
        defences.rsb_step = MAX(defences.rsb_step, RSB_STEP_FILL);
    }
    defences.spec_ctrl = 0;
    defences.legacy_ibrs = false;
}

/* False if the decision needs IBPB and the CPU refuses it. Then no flush is in force. */
static bool try_barrier(void)
{
    bool wanted = defences.flush == DEFENCE_IBPB || defences.rsb_step == RSB_STEP_IBPB;

    if (ibpb_works(defences.ibpb_command, wanted))
        return true;
    defences.ibpb_command = 0;
    defences.guest_barrier = false;
    if (wanted) {
        defences.flush = DEFENCE_NONE;
        defences.rsb_step = RSB_STEP_FILL;
    }
    return !wanted;
}

void defence_choose(const struct boot_scenario *scenario, uint64_t ram)
{
    const struct boot_words *words = &scenario->words;

    defences = scenario->defences;
    log_lines(words->notes);
    try_spec_ctrl();
    bool in_force = try_barrier();
    log_lines(in_force ? words->verdict
                       : "VMSCAPE: Vulnerable\n"
                         "IBPB was chosen, but this CPU refuses it: the VMM runs unmitigated.\n");
    log_record(LAB_LOG_SCENARIO "defence=%s %s clear=%lx-%lx ram=%lx-%lx traps=%lx-%lx "
                                "legacy-ibrs=%u guest-barrier=%u exit-barrier=%u sbpb=%u stibp=%u",
               in_force ? words->defence : "none", words->names, (uint64_t)clear_bhb,
               (uint64_t)clear_bhb_end, ram, ram + scenario->ram_size, (uint64_t)trap_stubs,
               (uint64_t)trap_stubs_end, defences.legacy_ibrs, defences.guest_barrier,
               defences.rsb_step == RSB_STEP_IBPB, defences.ibpb_command == PRED_CMD_SBPB,
               (defences.spec_ctrl & SPEC_CTRL_STIBP) != 0);
}

/* It reads one byte, as to_ring3 does. The whole word costs each trip another instruction. */
bool flush_is_selected(void)
{
    return (uint8_t)defences.flush != DEFENCE_NONE;
}

void defence_begin(void)
{
    wrmsr(MSR_EFER, (rdmsr(MSR_EFER) & ~EFER_AUTOIBRS) | (defences.auto_ibrs ? EFER_AUTOIBRS : 0));
    if (spec_ctrl_msr.works)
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
    if (spec_ctrl_msr.works)
        spec_ctrl_write(0);
}

void defence_change_guest(void)
{
    if (defences.guest_barrier)
        write_ibpb();
}

/* Out of line, so that a debugger can stop here and compare. */
OUT_OF_LINE int64_t defence_read_spec_ctrl(const struct cpu *cpu)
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
