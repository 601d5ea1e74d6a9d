/*
 * The victim device in an ordinary process on Linux KVM. It needs no privilege.
 *
 * Usage: vmm DEVICE GUEST CMDLINE    boot the attacker, and trace its experiment
 *        vmm DEVICE --way NAME       take one of the ways in ways.c, and trace that
 */
#include "abi/lab.h"
#include "vmm-user/calls.h"
#include "vmm-user/exit_port.h"
#include "vmm-user/kvm/machine.h"
#include "vmm-user/kvm/ways.h"
#include "vmm-user/victim.h"
#include "vmm-user/x86/multiboot.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static uint32_t console_read(uint16_t offset)
{
    (void)offset;
    return 0;
}

static void console_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    fputc((int)value, stderr);
}

/* Enough for a guest's complaint: the UART's status port is unclaimed, and so always ready. */
static const struct device console_device = {
    .first_port = LAB_PORT_UART,
    .port_count = 1,
    .width = 1,
    .read = console_read,
    .write = console_write,
};

/* A predictor belongs to one CPU, so training and victim must not move between them. */
static void stay_on_this_cpu(void)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET((size_t)sched_getcpu(), &only);
    if (sched_setaffinity(0, sizeof(only), &only) != 0)
        err(EXIT_FAILURE, "sched_setaffinity");
}

static void load(const char *path, const char *cmdline)
{
    static struct vmm_start start = {.ram_size = MACHINE_RAM_SIZE, .image.name = "guest"};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (file < 0 || fstat(file, &status) != 0)
        err(EXIT_FAILURE, "%s", path);
    void *image = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (image == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    start.image.address = (uintptr_t)image;
    start.image.size = (uint64_t)status.st_size;
    snprintf(start.cmdline, sizeof(start.cmdline), "%s", cmdline);
    multiboot_load(&start);
}

/* Returns the port. */
static uint16_t serve_exit(void)
{
    struct kvm_run *run = machine_run();

    while (UNLIKELY(run->exit_reason == KVM_EXIT_INTR))
        run = machine_run();
    if (UNLIKELY(run->exit_reason != KVM_EXIT_IO || run->io.count != 1))
        vmm_stop(VMM_STOP_FAULT, 0, "the guest stopped with KVM's exit reason %u",
                 run->exit_reason);

    uint32_t *data = (uint32_t *)((uintptr_t)run + run->io.data_offset);
    if (LIKELY(run->io.direction == KVM_EXIT_IO_OUT))
        bus_write(run->io.port, run->io.size, *data);
    else
        *data = bus_read(run->io.port, run->io.size);
    return run->io.port;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "`airlock audit` runs this program, with three arguments");
    stay_on_this_cpu();
    machine_create(argv[1]);
    if (strcmp(argv[2], "--way") == 0) {
        way_take(argv[3]);
        return EXIT_SUCCESS;
    }
    bus_attach(&console_device);
    bus_attach(&exit_port_device);
    bus_attach(&victim_device);
    load(argv[2], argv[3]);
    for (;;) {
        if (UNLIKELY(serve_exit() == LAB_PORT_VICTIM + VICTIM_BEGIN))
            machine_trace(true);
    }
}
