#include "lib/measure/cpu_name.h"

#include "lib/format.h"
#include "lib/policy/cpu.h"
#include "lib/string.h"
#include "lib/x86.h"

#define CPUID_BRAND  (CPUID_EXTENDED + 2)
#define BRAND_LEAVES 3
#define BRAND_SIZE   (BRAND_LEAVES * sizeof(struct cpuid))
#define TCG_BRAND    "QEMU TCG"

struct cpu_name cpu_name_read(void)
{
    return cpu_name_ask(cpuid);
}

struct cpu_name cpu_name_ask(cpuid_source *ask)
{
    char brand[BRAND_SIZE + 1] = {0};
    struct cpu_facts facts = {.smt_active = false};
    struct cpu_name name;

    cpu_facts_ask(&facts, ask);
    bool has_brand = ask(CPUID_EXTENDED, 0).eax >= CPUID_BRAND + BRAND_LEAVES - 1;
    for (uint32_t i = 0; has_brand && i < BRAND_LEAVES; i++) {
        struct cpuid part = ask(CPUID_BRAND + i, 0);
        memcpy(brand + i * sizeof(part), &part, sizeof(part));
    }

    /* Vendors pad the brand with spaces, at either end. */
    const char *start = brand;
    while (*start == ' ')
        start++;
    size_t length = strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        length--;

    format(name.text, sizeof(name.text), "%.*s%sfamily 0x%x model 0x%x", (int)length, start,
           length > 0 ? ", " : "", cpu_family(&facts), cpu_model(&facts));
    name.emulated = memcmp(brand, TCG_BRAND, strlen(TCG_BRAND)) == 0;
    return name;
}
