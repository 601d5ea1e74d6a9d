/* The kvm engine: Airlock on this machine's real CPU, nested under QEMU and Linux KVM. */
#include "lab/engine/kvm.h"

#include "lab/engine/qemu_command.h"
#include "lab/engine/session.h"
#include "lab/system/fail.h"
#include "lab/system/this_cpu.h"
#include "lib/policy/cpu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRIAL_SECONDS 4

struct path kvm_device(void)
{
    return path_of("%s/dev/kvm", system_root());
}

const char *kvm_device_problem(void)
{
    struct path path = kvm_device();
    int device = open(path.text, O_RDWR | O_CLOEXEC);

    if (device >= 0) {
        close(device);
        return NULL;
    }
    if (errno == ENOENT)
        return "there is no /dev/kvm: enable virtualization in the firmware settings, and load the "
               "module kvm_intel or kvm_amd";
    if (errno != EACCES && errno != EPERM)
        return must_format("/dev/kvm cannot be opened (%s): reload the module kvm_intel or kvm_amd",
                           strerror(errno));
    return "/dev/kvm cannot be opened: join the group kvm (sudo usermod -aG kvm $USER) and log in "
           "again";
}

static const char *nesting_problem(void)
{
    static const char *const modules[] = {"kvm_intel", "kvm_amd"};

    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        struct path path = path_of("%s/sys/module/%s/parameters/nested", system_root(), modules[i]);
        if (file_says(path.text, "Y") || file_says(path.text, "1"))
            return NULL;
        if (access(path.text, R_OK) == 0)
            return must_format(
                "KVM's nesting is off: sudo modprobe -r %s && sudo modprobe %s nested=1",
                modules[i], modules[i]);
    }
    return "this KVM offers no nested VMX or SVM: if this machine is itself a VM, turn on nested "
           "virtualization in its host";
}

static uint32_t cpuinfo_number(const char *name, uint32_t otherwise)
{
    char *text = cpuinfo_says(name);
    uint32_t number = text != NULL ? (uint32_t)strtoul(text, NULL, 10) : otherwise;

    free(text);
    return number;
}

/* Threadripper and Ryzen. The EPYC parts of that family do not have the fault. */
static bool is_zen4_client(void)
{
    struct cpu_facts facts = this_cpu_facts();
    uint32_t model = cpuinfo_number("model", cpu_model(&facts));

    return cpuinfo_number("cpu family", cpu_family(&facts)) == AMD_FAMILY_ZEN_3_4 &&
           ((model >= 0x18 && model <= 0x1f) || (model >= 0x60 && model <= 0x7f));
}

/*
 * Every SVM round trip runs VMLOAD and VMSAVE, whose virtualised form can reboot these CPUs. A
 * fixed kernel hides that feature from /proc/cpuinfo, though not from the CPUID instruction.
 */
static const char *reboot_problem(void)
{
    struct path vls = path_of("%s/sys/module/kvm_amd/parameters/vls", system_root());
    char *flags = cpuinfo_says("flags");
    bool hidden = flags != NULL && strstr(flags, "v_vmsave_vmload") == NULL;

    free(flags);
    if (!is_zen4_client() || hidden || file_says(vls.text, "0") || file_says(vls.text, "N"))
        return NULL;
    return "on this Zen 4, a nested guest's VMLOAD and VMSAVE can reboot the machine "
           "(CVE-2024-53114): use a kernel that has the fix, such as 6.12, or run sudo modprobe -r "
           "kvm_amd && sudo modprobe kvm_amd vls=0";
}

static const char *kvm_problem(void)
{
    const char *problem = kvm_device_problem();

    if (problem == NULL)
        problem = nesting_problem();
    if (problem == NULL)
        problem = reboot_problem();
    return problem != NULL ? problem : qemu_problem();
}

/* A KVM can look right and still fail or hang, so the only proof is to run a guest under it. */
static const char *kvm_trial(void)
{
    static struct job job;
    static struct session session = {.engine = &kvm_engine, .job = &job};
    struct path guest = built_file("guests/hello.elf");

    job_add(&job,
            &(struct request){.guest = guest.text, .options = "", .ram_mib = CONFIG_DEFAULT_MIB});
    sessions_run(&session, 1, TRIAL_SECONDS);
    if (session.state == SESSION_TIMED_OUT)
        return must_format(
            "a trial boot did not finish in %u s; if this machine is only slow, ask for "
            "--engine kvm",
            TRIAL_SECONDS);
    if (session.state == SESSION_DONE && session.stops[0].how == VMM_STOP_EXITED)
        return NULL;
    return must_format("a trial boot failed (%s): KVM needs working nested virtualization from the "
                       "CPU or the host below it",
                       session.state == SESSION_DONE ? session.stops[0].reason : session.error);
}

static void kvm_start(struct session *session)
{
    struct qemu_command command;

    qemu_prepare(&command, ACCELERATOR_KVM, session->folder.text, session->job);
    qemu_launch(session, &command, -1, qemu_plain_line);
}

const struct engine kvm_engine = {
    .name = "kvm",
    .summary = "runs on this machine's real CPU, nested under KVM",
    .real_cpu = true,
    .problem = kvm_problem,
    .trial = kvm_trial,
    .start = kvm_start,
};
