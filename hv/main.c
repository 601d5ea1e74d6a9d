/* Start-up. The loader has left the firmware, and start.asm has moved to the boot CPU's stack. */
#include "hv/cpu.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "hv/scenario.h"
#include "hv/screen.h"
#include "hv/x86/backend.h"
#include "hv/x86/guest_cpuid.h"
#include "hv/x86/host.h"

noreturn void hv_main(const struct boot_record *boot);

struct cpu boot_cpu;

void hv_main(const struct boot_record *boot)
{
    tables_init(&boot_cpu);
    machine_init();
    host_init(&boot->cpu);
    pages_init(boot);
    paging_init(boot);
    screen_init(&boot->screen);
    host_describe();
    guest_cpuid_init(backend_enable());
    scenarios_run(&boot_cpu, boot);
}
