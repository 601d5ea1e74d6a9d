/*
 * The instrument inside one ordinary process. This file stands in for the hypervisor between the
 * guest's trainer and the VMM's victim: it passes requests on, flushes, and keeps the log.
 */
#include "abi/lab.h"
#include "guest/attacker/trainer.h"
#include "hv/x86/defence.h"
#include "lab/measure/measure.h"
#include "lab/report/report.h"
#include "lab/system/fail.h"
#include "lib/measure/cpu_name.h"
#include "vmm-user/calls.h"
#include "vmm-user/victim.h"
#include "vmm-user/victim_branch.h"

#include <stdarg.h>
#include <stdlib.h>

/* The BHB clear reads its counts here. */
struct defences defences;

static FILE *log_file;

void vmm_log(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    fputs(LAB_LOG_TEXT LAB_LOG_VMM, log_file);
    vfprintf(log_file, pattern, arguments);
    fputc('\n', log_file);
    va_end(arguments);
}

/* LFENCE takes the place of the hypervisor's IRETQ. */
void victim_send(uint16_t offset, uint32_t value)
{
    if (UNLIKELY(defences.flush != DEFENCE_NONE)) {
        clear_bhb();
        __builtin_ia32_lfence();
    }
    victim_device.write(offset, value);
}

/*
 * A guest trains a branch of its own at the victim's address. In one address space the only branch
 * at that address is the victim's, so the trainer runs that one, with a pointer of its own.
 */
static void run_scenario(uint32_t training, enum defence defence)
{
    struct plan plan = trainer_plan(training, true);

    plan.alias = (void (*)(const uint64_t *))victim_branch;
    plan.markers[0] = (uint64_t)victim_t0;
    plan.markers[1] = (uint64_t)victim_t1;
    defences = (struct defences){
        .flush = defence,
        .bhb_outer = defence_kinds[defence].bhb_outer,
        .bhb_inner = defence_kinds[defence].bhb_inner,
    };
    fprintf(log_file, LAB_LOG_SCENARIO "defence=%s\n", defence_kinds[defence].name);
    trainer_run(&plan);
}

static char *run_scenarios(void)
{
    char *text = NULL;
    size_t size = 0;

    log_file = open_memstream(&text, &size);
    if (log_file == NULL)
        fail(STATUS_BAD_CALL, "out of memory");
    run_scenario(LAB_TRAINING_NONE, DEFENCE_NONE);
    for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
        bool unprivileged = defence == DEFENCE_NONE || defence_kinds[defence].bhb_outer != 0;
        for (uint32_t training = 0; training < LAB_TRAINING_COUNT; training++) {
            if (unprivileged && is_measured(training, defence))
                run_scenario(training, defence);
        }
    }
    if (fclose(log_file) != 0)
        fail(STATUS_BAD_CALL, "out of memory");
    return text;
}

int measure_native(bool json)
{
    static struct report report;
    static struct cpu_name cpu;
    char *log_text = run_scenarios();

    cpu = cpu_name_read();
    report_add_measured(&report, log_text, "native", !cpu.emulated);
    report.measured->native_cpu = cpu.text;
    free(log_text);
    if (json) {
        report_print_json(&report);
        return STATUS_OK;
    }
    printf("A check of the instrument: trainer, victim and probe run in this one process.\n"
           "No privilege boundary is crossed, so this says nothing of a guest and its VMM.\n"
           "CPU: %s\n\n",
           cpu.text);
    report_print_measured(&report);
    puts("\nTarget training runs the victim's own branch with a pointer of the trainer's.\n"
         "A trip is a function call here. LFENCE follows each clear. IBPB needs ring 0.");
    return STATUS_OK;
}
