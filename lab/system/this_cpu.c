#include "lab/system/this_cpu.h"

#include "lab/system/files.h"
#include "lib/formats/text.h"
#include "lib/speculation.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_SMT "/sys/devices/system/cpu/smt/"

const char *system_root(void)
{
    const char *root = getenv("AIRLOCK_SYSROOT");
    return root != NULL ? root : "";
}

static char *first_line(const char *path)
{
    char *line = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "re");

    if (file == NULL)
        return NULL;
    bool found = getline(&line, &size, file) > 0;
    fclose(file);
    if (!found) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\n")] = '\0';
    return line;
}

char *kernel_says(const char *path)
{
    struct path rooted = path_of("%s%s", system_root(), path);
    return first_line(rooted.text);
}

char *cpuinfo_says(const char *name)
{
    struct path path = path_of("%s/proc/cpuinfo", system_root());
    FILE *file = fopen(path.text, "re");
    char *line = NULL, *value = NULL;
    size_t size = 0;

    if (file == NULL)
        return NULL;
    while (value == NULL && getline(&line, &size, file) > 0) {
        if (strncmp(line, name, strlen(name)) == 0)
            sscanf(line + strlen(name), " : %m[^\n]", &value);
    }
    fclose(file);
    free(line);
    return value;
}

bool file_says(const char *path, const char *word)
{
    char *line = first_line(path);
    bool found = line != NULL && strstr(line, word) != NULL;

    free(line);
    return found;
}

static bool cpuinfo_lists(const char *name, const char *word)
{
    char *list = cpuinfo_says(name);
    bool found = false;

    for (struct text rest = text_of(list != NULL ? list : ""); !found && text_length(rest) > 0;)
        found = text_is(text_next_word(&rest), word);
    free(list);
    return found;
}

/* Ring 3 cannot read the MSR, so its bits come from what the kernel has made of them. */
static uint64_t capabilities_by_kernel(void)
{
    struct path spectre_v2 = path_of("%s" KERNEL_VULNERABILITIES "spectre_v2", system_root());
    bool eibrs = cpuinfo_lists("flags", "ibrs_enhanced") || file_says(spectre_v2.text, "Enhanced");

    return (eibrs ? ARCH_CAP_IBRS_ALL : 0) |
           (file_says(spectre_v2.text, "PBRSB-eIBRS: Not affected") ? ARCH_CAP_PBRSB_NO : 0) |
           (cpuinfo_lists("bugs", "retbleed") ? ARCH_CAP_RSBA : 0) |
           (cpuinfo_lists("bugs", "l1tf") ? 0 : ARCH_CAP_RDCL_NO) |
           (cpuinfo_lists("bugs", "mds") ? 0 : ARCH_CAP_MDS_NO) |
           (cpuinfo_lists("bugs", "mmio_stale_data") ? 0 : ARCH_CAP_MMIO_NO);
}

struct cpu_facts this_cpu_facts(void)
{
    struct path active = path_of("%s" KERNEL_SMT "active", system_root());
    struct path control = path_of("%s" KERNEL_SMT "control", system_root());
    char *microcode = cpuinfo_says("microcode");
    struct cpu_facts facts = {
        .microcode = microcode != NULL ? (uint32_t)strtoul(microcode, NULL, 16) : 0,
        .smt_active = file_says(active.text, "1"),
        .smt_impossible =
            file_says(control.text, "notsupported") || file_says(control.text, "forceoff"),
    };

    free(microcode);
    cpu_facts_read(&facts);
    if (cpu_has_arch_capabilities(&facts) && !cpu_has_auto_ibrs(&facts))
        facts.arch_capabilities = capabilities_by_kernel();
    return facts;
}
