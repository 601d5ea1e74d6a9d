/*
 * The nested engines run the kvm engine's very command line, under a real Linux KVM that itself
 * runs in an emulator. They test that path on a machine that has no virtualization to offer.
 */
#include "lab/engine/disk.h"
#include "lab/engine/linux.h"
#include "lab/engine/nested_files.h"
#include "lab/engine/ovmf.h"
#include "lab/engine/qemu_command.h"

#define QEMU_OWN_MIB 64

#define OPTIONS LINUX_PLAIN_OPTIONS " kvm-amd.nested=1 kvm-intel.nested=1"

/*
 * QEMU 7.2 aborts if a guest writes CR8 while KVM holds an interrupt for it, as OVMF's handler does
 * when the next tick comes early. OVMF needs no ticks, so KVM is told to put an hour between them.
 */
#define OPTIONS_IN_QEMU OPTIONS " kvm.min_timer_period_us=3600000000"

static void nested_start(struct session *session, enum emulator emulator, const char *cpu)
{
    struct path folder = scratch_folder();
    struct path firmware = path_of("%s/" OVMF_NAME, folder.text);
    struct path disk = path_of("%s/" DISK_NAME, folder.text);
    struct qemu_command command;
    struct linux_machine machine = {
        .emulator = emulator,
        .cpu = cpu,
        .kernel = linux_debian(),
        .options = emulator == EMULATOR_QEMU ? OPTIONS_IN_QEMU : OPTIONS,
        .command = command.arguments,
        .command_mib = job_machine_mib(session->job) + QEMU_OWN_MIB,
        .activity = "booting the UEFI firmware under that Linux's KVM",
        .on_line = qemu_plain_line,
    };

    qemu_prepare(&command, ACCELERATOR_KVM, folder.text, session->job);
    nested_add_qemu(&machine.files);
    cpio_add_file(&machine.files, OVMF_NAME, firmware.text);
    cpio_add_file(&machine.files, DISK_NAME, disk.text);
    linux_launch(session, machine);
}

static const char *svm_problem(void)
{
    return linux_problem(EMULATOR_QEMU);
}

static void svm_start(struct session *session)
{
    nested_start(session, EMULATOR_QEMU, "max");
}

static const char *vmx_problem(void)
{
    return qemu_problem() != NULL ? qemu_problem() : linux_problem(EMULATOR_BOCHS);
}

static void vmx_start(struct session *session)
{
    nested_start(session, EMULATOR_BOCHS, "tigerlake");
}

const struct engine nested_svm_engine = {
    .name = "nested-svm",
    .summary = "tests the kvm engine's path on AMD SVM, with Linux KVM inside QEMU",
    .by_name_only = true,
    .problem = svm_problem,
    .start = svm_start,
};

const struct engine nested_vmx_engine = {
    .name = "nested-vmx",
    .summary = "tests the kvm engine's path on Intel VMX, with Linux KVM inside Bochs",
    .by_name_only = true,
    .problem = vmx_problem,
    .start = vmx_start,
};
