/* Follows "The Definitive KVM API Documentation", in the kernel's documentation. */
#include "vmm-user/kvm/machine.h"

#include "abi/lab.h"
#include "lib/x86.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define TSS_ADDRESS       0xfffbd000UL /* three pages outside RAM, which VMX may need */
#define SEGMENT_TYPE_MASK 0xf
#define MAX_CPUID_LEAVES  256

static int machine, cpu;
static struct kvm_run *run;
static bool tracing;

static int checked(int result, const char *what)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", what);
    return result;
}

#define KVM(file, request, argument) checked(ioctl(file, request, argument), #request)

static void *map_shared(size_t size, int flags, int file)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file, 0);

    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    return memory;
}

/* KVM lets a guest enter long mode only if its CPUID has it. */
static void offer_all_features(int kvm)
{
    static union {
        struct kvm_cpuid2 list;
        uint8_t
            room[sizeof(struct kvm_cpuid2) + MAX_CPUID_LEAVES * sizeof(struct kvm_cpuid_entry2)];
    } leaves;

    leaves.list.nent = MAX_CPUID_LEAVES;
    KVM(kvm, KVM_GET_SUPPORTED_CPUID, &leaves);
    KVM(cpu, KVM_SET_CPUID2, &leaves);
}

void machine_create(const char *device)
{
    static struct vmm_record record;
    int kvm = checked(open(device, O_RDWR | O_CLOEXEC), device);
    void *ram = map_shared(MACHINE_RAM_SIZE, MAP_ANONYMOUS | MAP_POPULATE, -1);
    struct kvm_userspace_memory_region region = {.memory_size = MACHINE_RAM_SIZE,
                                                 .userspace_addr = (uintptr_t)ram};

    vmm_record = &record;
    guest_memory_init(ram, MACHINE_RAM_SIZE);
    machine = KVM(kvm, KVM_CREATE_VM, 0);
    KVM(machine, KVM_SET_TSS_ADDR, TSS_ADDRESS);
    KVM(machine, KVM_SET_USER_MEMORY_REGION, &region);
    cpu = KVM(machine, KVM_CREATE_VCPU, 0);
    run = map_shared((size_t)KVM(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), 0, cpu);
    offer_all_features(kvm);
}

struct kvm_run *machine_run(void)
{
    if (UNLIKELY(ioctl(cpu, KVM_RUN, 0) < 0) && errno != EINTR)
        err(EXIT_FAILURE, "KVM_RUN");
    return run;
}

void machine_kick(bool kicked)
{
    run->immediate_exit = kicked;
}

int machine_doorbell(uint16_t port)
{
    struct kvm_ioeventfd doorbell = {.addr = port,
                                     .len = 1,
                                     .fd = checked(eventfd(0, EFD_CLOEXEC), "eventfd"),
                                     .flags = KVM_IOEVENTFD_FLAG_PIO};

    KVM(machine, KVM_IOEVENTFD, &doorbell);
    return doorbell.fd;
}

void machine_trace(bool on)
{
    char answer = 0;

    if (on == tracing)
        return;
    tracing = on;
    dprintf(STDOUT_FILENO, "%s\n", on ? LAB_LOG_TRACE_ON : LAB_LOG_TRACE_OFF);
    checked((int)read(STDIN_FILENO, &answer, sizeof(answer)), "standard input");
}

static struct kvm_segment segment_of(struct x86_segment segment)
{
    uint16_t bits = segment.attributes;

    return (struct kvm_segment){
        .base = segment.base,
        .limit = segment.limit,
        .selector = segment.selector,
        .type = bits & SEGMENT_TYPE_MASK,
        .s = (bits & SEGMENT_NOT_SYSTEM) != 0,
        .present = (bits & SEGMENT_PRESENT) != 0,
        .unusable = !(bits & SEGMENT_PRESENT),
        .db = (bits & SEGMENT_BIG) != 0,
        .g = (bits & SEGMENT_GRANULAR) != 0,
    };
}

/* As much as a loader sets: ring 0 of protected mode, without paging. */
static void set_state(const struct x86_state *state, const uint64_t *gpr)
{
    struct kvm_regs registers = {.rax = gpr[X86_RAX],
                                 .rbx = gpr[X86_RBX],
                                 .rsp = state->rsp,
                                 .rip = state->rip,
                                 .rflags = state->rflags};
    struct kvm_sregs special;
    struct kvm_segment *const segments[X86_SEGMENT_COUNT] = {
        [X86_ES] = &special.es, [X86_CS] = &special.cs,    [X86_SS] = &special.ss,
        [X86_DS] = &special.ds, [X86_FS] = &special.fs,    [X86_GS] = &special.gs,
        [X86_TR] = &special.tr, [X86_LDTR] = &special.ldt,
    };

    KVM(cpu, KVM_GET_SREGS, &special);
    for (size_t i = 0; i < X86_SEGMENT_COUNT; i++)
        *segments[i] = segment_of(state->segment[i]);
    special.gdt = (struct kvm_dtable){.base = state->gdt.base, .limit = (uint16_t)state->gdt.limit};
    special.idt = (struct kvm_dtable){.base = state->idt.base, .limit = (uint16_t)state->idt.limit};
    special.cr0 = state->cr0;
    KVM(cpu, KVM_SET_SREGS, &special);
    KVM(cpu, KVM_SET_REGS, &registers);
}

int64_t vmm_call(enum vmm_call call, uint64_t first, uint64_t second, uint64_t third)
{
    struct kvm_regs registers;

    (void)third;
    switch (call) {
    case VMM_CALL_SET_STATE:
        set_state(&vmm_record->state.x86, vmm_record->gpr);
        return VMM_OK;
    case VMM_CALL_GET_STATE: /* only to say where a guest went wrong */
        KVM(cpu, KVM_GET_REGS, &registers);
        vmm_record->state.x86.rip = registers.rip;
        return VMM_OK;
    case VMM_CALL_LOG:
        dprintf(STDOUT_FILENO, LAB_LOG_TEXT LAB_LOG_VMM "%s\n", vmm_record->text);
        return VMM_OK;
    case VMM_CALL_STOP:
        machine_trace(false);
        if (first != VMM_STOP_EXITED || second != 0)
            errx(EXIT_FAILURE, "%s", vmm_record->text);
        exit(EXIT_SUCCESS);
    default:
        return VMM_ERROR_NO_CALL;
    }
}
