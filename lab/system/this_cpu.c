#include "lab/system/this_cpu.h"

#include "lib/speculation.h"

#include <stdio.h>
#include <string.h>

#define LINE_SIZE 512

bool file_says(const char *path, const char *word)
{
    char line[LINE_SIZE];
    FILE *file = fopen(path, "re");

    if (file == NULL)
        return false;
    bool found = fgets(line, sizeof(line), file) != NULL && strstr(line, word) != NULL;
    fclose(file);
    return found;
}

/* Ring 3 cannot read ARCH_CAPABILITIES, so its two bits that matter come from the kernel. */
struct cpu_facts this_cpu_facts(void)
{
    static const char spectre_v2[] = "/sys/devices/system/cpu/vulnerabilities/spectre_v2";
    struct cpu_facts facts = {.smt_active = false};

    cpu_facts_read(&facts);
    facts.smt_active = file_says("/sys/devices/system/cpu/smt/active", "1");
    if (cpu_has_arch_capabilities(&facts) && !cpu_has_auto_ibrs(&facts) &&
        file_says(spectre_v2, "Enhanced"))
        facts.arch_capabilities |= ARCH_CAP_IBRS_ALL;
    if (file_says(spectre_v2, "PBRSB-eIBRS: Not affected"))
        facts.arch_capabilities |= ARCH_CAP_PBRSB_NO;
    return facts;
}
