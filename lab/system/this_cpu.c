#include "lab/system/this_cpu.h"

#include "lab/system/files.h"
#include "lib/speculation.h"

#include <stdlib.h>
#include <string.h>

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

/* Ring 3 cannot read ARCH_CAPABILITIES, so its two bits that matter come from the kernel. */
struct cpu_facts this_cpu_facts(void)
{
    struct path spectre_v2 = path_of("%s" KERNEL_VULNERABILITIES "spectre_v2", system_root());
    struct path smt = path_of("%s/sys/devices/system/cpu/smt/active", system_root());
    struct cpu_facts facts = {.smt_active = file_says(smt.text, "1")};

    cpu_facts_read(&facts);
    if (cpu_has_arch_capabilities(&facts) && !cpu_has_auto_ibrs(&facts) &&
        file_says(spectre_v2.text, "Enhanced"))
        facts.arch_capabilities |= ARCH_CAP_IBRS_ALL;
    if (file_says(spectre_v2.text, "PBRSB-eIBRS: Not affected"))
        facts.arch_capabilities |= ARCH_CAP_PBRSB_NO;
    return facts;
}
