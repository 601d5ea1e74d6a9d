#include "lab/commands/commands.h"
#include "lab/engine/engine.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lab/system/files.h"

#include <unistd.h>

#define NAME_COLUMN   12
#define DETAIL_COLUMN 23

static bool check_build(void)
{
    static const char *const names[] = {"BOOTX64.EFI",         "hv.elf",           "vmm.elf",
                                        "guests/attacker.elf", "guests/hello.elf", "qemu-bytes.so"};
    bool complete = true;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct path path = built_file(names[i]);
        if (access(path.text, R_OK) != 0) {
            printf("%s %s.\n", path.text, with_advice("is missing", REMEDY_BUILD));
            complete = false;
        }
    }
    if (complete)
        puts("The hypervisor, the VMM and the attacker are built.");
    return complete;
}

static bool check_engines(void)
{
    bool any = false;

    puts("\nEngines:");
    for (const struct engine *const *engine = engines; *engine != NULL; engine++) {
        const char *problem = engine_problem(*engine);
        printf("  %-*s%-*s", NAME_COLUMN, (*engine)->name, DETAIL_COLUMN - NAME_COLUMN - 2,
               problem == NULL ? "ready" : "no");
        print_wrapped(DETAIL_COLUMN, problem == NULL ? (*engine)->summary : problem);
        any = any || (problem == NULL && (*engine)->traces && !(*engine)->by_name_only);
    }
    return any;
}

static int doctor(const struct arguments *arguments)
{
    (void)arguments;
    bool ready = check_build() && check_engines();

    printf("\n`airlock demo` %s.\n",
           ready ? "can run here" : with_advice("cannot run yet", REMEDY_PACKAGES));
    return ready ? STATUS_OK : STATUS_CHECK_FAILED;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "Show what this machine can run, and how to get the rest",
    .run = doctor,
};
