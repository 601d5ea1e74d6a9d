#include "boot/decide.h"

#include "lib/format.h"

struct boot_cpu decide_cpu(const struct cpu_facts *real)
{
    struct boot_cpu cpu = {
        .workaround_1 = real->arm64.workaround_1,
        .workaround_3 = real->arm64.workaround_3,
    };

    format(cpu.name, sizeof(cpu.name), "MIDR 0x%x, CSV2 %u", real->arm64.midr, real->arm64.csv2);
    return cpu;
}

/* The policy has already left out a call that the real firmware lacks. */
void decide_scenario(struct boot_decision *to, const struct decision *from,
                     const struct cpu_facts *real)
{
    (void)real;
    *to = (struct boot_decision){
        .defence = from->defence,
        .bhb_outer = from->bhb_outer,
        .bhb_inner = from->bhb_inner,
        .loops = from->loops,
        .firmware_call = from->firmware_call,
    };
    decide_names(to, from);
    format(to->verdict, sizeof(to->verdict), "Spectre v2: %s\n%s\n%s", from->status, from->reason,
           from->bhb_outer != 0 ? "bhb_counts= changes the loop, which may then be too short.\n"
                                : "");
}
