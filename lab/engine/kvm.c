/* The kvm engine: Airlock on this machine's real CPU, nested under QEMU and Linux KVM. */
#include "lab/engine/qemu_command.h"
#include "lab/engine/session.h"
#include "lab/system/fail.h"
#include "lab/system/this_cpu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRIAL_SECONDS 4

static const char *device_problem(void)
{
    struct path path = path_of("%s/dev/kvm", system_root());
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

static const char *kvm_problem(void)
{
    const char *problem = device_problem();

    if (problem == NULL)
        problem = nesting_problem();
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
