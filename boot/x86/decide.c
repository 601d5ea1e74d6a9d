#include "boot/decide.h"

#include "lib/format.h"
#include "lib/policy/cpu.h"
#include "lib/speculation.h"

struct boot_cpu decide_cpu(const struct cpu_facts *real)
{
    struct boot_cpu cpu = {
        .lists_ibpb = cpu_has_ibpb(real),
        .spec_ctrl_bits = cpu_spec_ctrl_bits(real),
    };

    format(cpu.name, sizeof(cpu.name), "%s, signature 0x%x", real->vendor, real->leaf1_eax);
    return cpu;
}

static void explain(struct boot_decision *to, const struct decision *from, bool smt_active)
{
    size_t length =
        format(to->verdict, sizeof(to->verdict), "VMSCAPE: %s\n%s\n", from->status, from->reason);
    if (from->bhb_outer != 0)
        length += format(to->verdict + length, sizeof(to->verdict) - length,
                         "bhb_counts= changes the BHB clear, which may then be too short.\n");
    if (from->smt_warning != NULL && smt_active)
        length +=
            format(to->verdict + length, sizeof(to->verdict) - length, "%s\n", from->smt_warning);
    if (from->ring0_note != NULL)
        length +=
            format(to->verdict + length, sizeof(to->verdict) - length, "%s\n", from->ring0_note);
    format(to->verdict + length, sizeof(to->verdict) - length, "Spectre v2 in ring 0: %s%s\n",
           from->ring0, from->stibp ? ", STIBP" : "");
}

void decide_scenario(struct boot_decision *to, const struct decision *from,
                     const struct cpu_facts *real)
{
    uint64_t spec_ctrl = (from->eibrs && cpu_has_eibrs(real) ? SPEC_CTRL_IBRS : 0) |
                         (from->stibp ? SPEC_CTRL_STIBP : 0);

    *to = (struct boot_decision){
        .defence = from->defence,
        .rsb_step = from->rsb_step,
        .spec_ctrl = (uint32_t)((spec_ctrl & cpu_spec_ctrl_bits(real)) |
                                (from->legacy_ibrs ? SPEC_CTRL_IBRS : 0)),
        .legacy_ibrs = from->legacy_ibrs,
        .guest_barrier = from->guest_barrier,
        .bhb_outer = from->bhb_outer,
        .bhb_inner = from->bhb_inner,
        .auto_ibrs = from->auto_ibrs && cpu_has_auto_ibrs(real),
        .ibpb_command = from->sbpb && cpu_has_sbpb(real) ? PRED_CMD_SBPB : PRED_CMD_IBPB,
        .ibpb_fill = from->ibpb_fill || cpu_ibpb_keeps_returns(real),
    };
    policy_idle(to->idle, &from->idle, real);
    decide_names(to, from);
    explain(to, from, real->smt_active);
}
