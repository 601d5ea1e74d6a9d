#include "boot/decide.h"

#include "lib/format.h"
#include "lib/speculation.h"
#include "policy/cpu.h"

struct boot_cpu decide_cpu(const struct cpu_facts *real)
{
    struct boot_cpu cpu = {
        .lists_ibpb = cpu_has_ibpb(real),
        .spec_ctrl_bits = cpu_spec_ctrl_bits(real),
    };

    format(cpu.name, sizeof(cpu.name), "%s, signature 0x%x", real->vendor, real->leaf1_eax);
    return cpu;
}

static void explain(struct boot_decision *to, const struct decision *from)
{
    const char *profile = from->profile != NULL ? from->profile->name : "none";
    size_t length = format(to->notes, sizeof(to->notes), "%s", from->ignored);

    if (from->profile != NULL)
        format(to->notes + length, sizeof(to->notes) - length, "deciding as if this CPU were %s\n",
               profile);
    format(to->verdict, sizeof(to->verdict), "VMSCAPE: %s\n%s\n", from->status, from->reason);
    format(to->defence_name, sizeof(to->defence_name), "%s", defence_names[from->defence]);
    format(to->profile_name, sizeof(to->profile_name), "%s", profile);
}

void decide_scenario(struct boot_decision *to, const struct decision *from,
                     const struct cpu_facts *real)
{
    uint64_t spec_ctrl = (from->eibrs && cpu_has_eibrs(real) ? SPEC_CTRL_IBRS : 0) |
                         (from->stibp ? SPEC_CTRL_STIBP : 0);

    *to = (struct boot_decision){
        .defence = from->defence,
        .rsb_step = from->rsb_step,
        .spec_ctrl = spec_ctrl & cpu_spec_ctrl_bits(real),
        .auto_ibrs = from->auto_ibrs && cpu_has_auto_ibrs(real),
        .ibpb_command = from->sbpb && cpu_has_sbpb(real) ? PRED_CMD_SBPB : PRED_CMD_IBPB,
        .ibpb_fill = from->ibpb_fill || cpu_ibpb_keeps_returns(real),
    };
    explain(to, from);
}
