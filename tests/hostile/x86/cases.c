/* Attacks that a generator would hardly find. */
#include "guest/runtime/runtime.h"
#include "lib/string.h"
#include "tests/hostile/x86/machine.h"

#define SET_BREAKPOINT "\x0f\x23\xc3\x0f\x23\xf8" /* DR0 from RBX, DR7 from RAX */
#define STORE          "\x89\x03"                 /* to [RBX] */
#define READ_DR6       "\x0f\x21\xf0"
#define STI            "\xfb"
#define INT1           "\xf1"

#define DR7_WATCH_WRITES 0x000d0002 /* of the four bytes at DR0 */
#define DR6_CAUSES       0xe00f
#define FRAME_SIZE       (5 * sizeof(uint64_t))
#define EDGE_STEP        (256 * KIB)
#define RACED_PORT       0x80
#define RACES            2000

static struct x86_state *prepare(enum mode mode, const char *code)
{
    build_tables();
    build_state(mode);
    memcpy(in_guest(CODE_AT), code, strlen(code));
    return &vmm_record->state.x86;
}

static void set_state(void)
{
    vmm_require(vmm_call_without_arguments(VMM_CALL_SET_STATE), "load a valid state");
}

static void run_to_handler(uint64_t vector)
{
    set_state();
    vmm_run();
    vmm_call_without_arguments(VMM_CALL_GET_STATE);
    require(vmm_record->exit.kind == VMM_EXIT_HALT &&
                vmm_record->state.x86.rip == HANDLERS_AT + vector + 1,
            "the guest's handler ran");
}

static void prepare_breakpoint(uint64_t address)
{
    prepare(MODE_64, SET_BREAKPOINT STORE HLT);
    vmm_record->gpr[X86_RAX] = DR7_WATCH_WRITES;
    vmm_record->gpr[X86_RBX] = address;
}

static struct x86_state *prepare_misaligned_store(enum mode mode)
{
    struct x86_state *state = prepare(mode, STORE HLT);

    state->cr0 |= CR0_AM;
    state->rflags |= RFLAGS_AC;
    vmm_record->gpr[X86_RBX] = STACK_AT + 1;
    return state;
}

/*
 * In these two, delivering an exception raises it again. No instruction ever ends, so the CPU takes
 * no interrupt: only an intercept gets it back (CVE-2015-8104 and CVE-2015-5307).
 */
static void debug_loop(void)
{
    prepare_breakpoint(FAULT_STACK_AT - sizeof(uint64_t));
    set_state();
    vmm_run();
}

static void alignment_loop(void)
{
    prepare_misaligned_store(MODE_32_USER)->rsp = STACK_AT + 1;
    ((uint64_t *)in_guest(IDT_32_AT))[VECTOR_AC] = gate_descriptor(USER_CODE_32, CODE_AT);
    set_state();
    vmm_run();
}

static void debug_traps(void)
{
    const uint64_t *return_address = in_guest(FAULT_STACK_AT - FRAME_SIZE);

    prepare(MODE_64, INT1);
    run_to_handler(VECTOR_DB);
    require(*return_address == CODE_AT + strlen(INT1), "INT1 returns to the next instruction");

    prepare_breakpoint(STACK_AT);
    run_to_handler(VECTOR_DB);
    require(*return_address == CODE_AT + strlen(SET_BREAKPOINT STORE), "the store has ended");
    prepare(MODE_64, READ_DR6 HLT);
    set_state();
    vmm_run();
    require((vmm_record->gpr[X86_RAX] & DR6_CAUSES) == BIT(0), "DR6 names the breakpoint");
}

static void alignment_fault(void)
{
    prepare_misaligned_store(MODE_64_USER);
    run_to_handler(VECTOR_AC);
    require(vmm_record->state.x86.rsp == FAULT_STACK_AT - FRAME_SIZE - sizeof(uint64_t),
            "it has an error code");
}

static void stores_beyond_ram(void)
{
    prepare(MODE_32, STORE HLT);
    set_state();
    for (uint64_t address = start->ram_size; address < NEARBY; address += EDGE_STEP) {
        vmm_record->gpr[X86_RBX] = address;
        vmm_run();
        require(vmm_record->exit.kind == VMM_EXIT_MEMORY && vmm_record->exit.address == address,
                "the store exits");
    }
}

static void interrupt_after_sti_hlt(void)
{
    const uint64_t *return_address = in_guest(FAULT_STACK_AT - FRAME_SIZE);
    const uint64_t vector = VECTOR_EXCEPTION_COUNT - 1;

    prepare(MODE_64, STI HLT HLT);
    set_state();
    require(vmm_call(VMM_CALL_INTERRUPT, vector, 0, 0) == VMM_ERROR_BUSY, "it waits for STI");
    vmm_run();
    require(vmm_record->exit.kind == VMM_EXIT_HALT, "HLT runs in the shadow");
    require(vmm_call(VMM_CALL_INTERRUPT, vector, 0, 0) == VMM_OK, "the shadow has ended");
    vmm_call_without_arguments(VMM_CALL_GET_STATE);
    run_to_handler(vector);
    require(*return_address == CODE_AT + strlen(STI HLT), "it returns to after the HLT");
}

static _Atomic uint64_t flips;

/* Each field goes back and forth between a value that passes ring 0's check and one that must not.
 */
static noreturn void flip_record(void)
{
    static const uint32_t msrs[] = {0, MSR_SPEC_CTRL, MSR_PRED_CMD, MSR_PAT};
    volatile struct vmm_record *record = vmm_record;

    for (;; flips++) {
        bool bad = flips % 2;
        record->gpr[X86_RAX] = bad ? UINT64_MAX : 1;
        record->gpr[X86_RCX] = msrs[flips / 2 % COUNT_OF(msrs)];
        record->gpr[X86_RDX] = 0;
        record->collected.count = bad ? UINT32_MAX : 0;
        record->state.x86.cr4 = CR4_PAE | CR4_OSXSAVE | (bad ? CR4_VMXE | CR4_PKE : 0);
        record->state.x86.efer = EFER_LME | EFER_LMA | (bad ? EFER_AUTOIBRS : 0);
        record->exit.port = bad ? UINT16_MAX : RACED_PORT;
    }
}

/* XSETBV, WRMSR, a write to CR8, and a write that ring 0 collects. */
static void race(void)
{
    static const char *const programs[] = {"\x0f\x01\xd1" HLT, "\x0f\x30" HLT,
                                           "\x44\x0f\x22\xc0" HLT, "\xe7\x80" HLT};
    static _Alignas(16) uint8_t stack[PAGE_SIZE];
    uint64_t refusals = 0;

    prepare(MODE_64, HLT);
    vmm_call(VMM_CALL_COLLECT, RACED_PORT, 0, 0);
    require(vmm_call(VMM_CALL_THREAD, start->cpu ^ 1, (uint64_t)flip_record,
                     (uint64_t)(&stack + 1)) == VMM_OK,
            "the other thread starts");
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        memcpy(in_guest(CODE_AT + i * LONGEST_INSTRUCTION), programs[i], strlen(programs[i]));
    for (uint64_t tries = 0; refusals == 0 || tries < RACES; tries++) {
        build_state(MODE_64);
        vmm_record->state.x86.rip += random_below(COUNT_OF(programs)) * LONGEST_INSTRUCTION;
        if (vmm_call_without_arguments(VMM_CALL_SET_STATE) == VMM_OK) {
            vmm_run();
            count_exit();
        } else {
            refusals++;
        }
    }
}

void run_own_case(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"debug-loop", debug_loop},
        {"alignment-loop", alignment_loop},
        {"debug-traps", debug_traps},
        {"alignment-fault", alignment_fault},

        {"race", race},
        {"edges", stores_beyond_ram},
        {"sti-hlt", interrupt_after_sti_hlt},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (option_is(start->cmdline, "do", cases[i].name)) {
            cases[i].run();
            pass();
        }
    }
}
