#include "lab/engine/platform.h"

#include "lab/system/fail.h"
#include "lib/formats/elf.h"
#include "lib/policy/profiles.h"

#include <unistd.h>

const struct platform platforms[ARCHITECTURE_COUNT] = {
    [ARCHITECTURE_X86] = {"", "BOOTX64.EFI", REMEDY_BUILD, ELF_MACHINE_X86_64},
    [ARCHITECTURE_ARM64] = {"arm64/", "BOOTAA64.EFI", REMEDY_ARM, ELF_MACHINE_ARM64},
};

static struct path product(const struct platform *platform, const char *name)
{
    return built_file(path_of("%s%s", platform->folder, name).text);
}

const char *platform_problem(enum architecture architecture)
{
    const struct platform *platform = &platforms[architecture];

    if (access(product(platform, platform->loader).text, R_OK) == 0)
        return NULL;
    return with_advice(
        path_of("Airlock is not built for %s", architecture_names[architecture]).text,
        platform->remedy);
}

struct path platform_file(enum architecture architecture, const char *name)
{
    struct path path = product(&platforms[architecture], name);

    if (access(path.text, F_OK) != 0 && architecture != ARCHITECTURE_X86 &&
        platform_problem(architecture) != NULL)
        fail(STATUS_BAD_CALL, "%s", platform_problem(architecture));
    return path;
}

enum architecture architecture_of(struct bytes file)
{
    struct elf elf = {.machine = 0};

    /* The machine is known even if the rest of the file is damaged. */
    elf_read(&elf, file.data, file.size);
    return elf.machine == ELF_MACHINE_ARM64 ? ARCHITECTURE_ARM64 : ARCHITECTURE_X86;
}

const struct cpu_facts *any_cpu_of(enum architecture architecture)
{
    const struct cpu_profile *profile = cpu_profiles;

    while (profile->facts.architecture != architecture)
        profile++;
    return &profile->facts;
}
