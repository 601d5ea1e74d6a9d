/*
 * Follows the Intel SDM, volume 3A, "Task Switching". Whatever here returns false has raised an
 * exception in the guest: in the old task until that has been saved, and then in the new one.
 */
#include "vmm-user/x86/cpu/task_switch.h"

#include "vmm-user/x86/cpu/paging.h"
#include "vmm-user/x86/cpu/stack.h"

enum {
    SELECTOR_RPL = 3,
    SELECTOR_IN_LDT = 4,
    DESCRIPTOR_SIZE = 8,
    DESCRIPTOR_TYPE_AT = 5, /* the low byte of its attributes */
    ATTRIBUTE_BITS = 0xf0ff,
    TYPE_BITS = 0x1f,
    TYPE_LDT = 0x02,
    TYPE_TSS_32_BIT = 0x08,
    TYPE_CONFORMING = 0x1c,
    VIRTUAL_8086_SEGMENT = 0xf3,
    ERROR_EXTERNAL = 1,

    TSS_LINK_AT = 0,
    TSS_CR3_AT = 28, /* these two only in a 32-bit one */
    TSS_TRAP_AT = 100,

    /* Words of a TSS, counted from the first that a switch saves. The LDT follows the segments. */
    WORD_IP = 0,
    WORD_FLAGS = 1,
    WORD_REGISTERS = 2,
    REGISTER_COUNT = 8,
    WORD_SEGMENTS = WORD_REGISTERS + REGISTER_COUNT,
};

#define RFLAGS_DEFINED UINT64_C(0x3f7fd5)
#define CONTRIBUTORY                                                                               \
    (BIT(VECTOR_DE) | BIT(VECTOR_TS) | BIT(VECTOR_NP) | BIT(VECTOR_SS) | BIT(VECTOR_GP))

struct tss {
    uint8_t size, word, first_at, segment_count;
    struct operand memory;
};

struct task_switch {
    const struct x86_task_switch *request;
    struct x86_state state; /* the old task's, and then the new one's */
    struct tss old, new;
};

static bool comes_from(const struct task_switch *task, uint32_t type)
{
    return task->request->cause == X86_SWITCH_GATE && (task->request->event & EVENT_TYPE) == type;
}

static bool is_external(const struct task_switch *task)
{
    return comes_from(task, EVENT_INTERRUPT) || comes_from(task, EVENT_NMI) ||
           comes_from(task, EVENT_EXCEPTION);
}

/* "Conditions for Generating a Double Fault". The second exception has just been raised. */
static bool escalate(const struct task_switch *task, enum x86_vector second)
{
    uint8_t first = (uint8_t)task->request->event % VECTOR_EXCEPTION_COUNT;

    if (!comes_from(task, EVENT_EXCEPTION))
        return false;
    if (first == VECTOR_DF)
        vmm_stop(VMM_STOP_FAULT, 0, "the guest triple-faulted in a task switch, at 0x%lx",
                 task->state.rip);
    if (first == VECTOR_PF || ((CONTRIBUTORY & BIT(first)) && second != VECTOR_PF))
        vmm_raise(VECTOR_DF, 0, 0);
    return false;
}

static bool fail(const struct task_switch *task, enum x86_vector vector, uint16_t selector)
{
    vmm_raise(vector,
              (selector & ~(uint32_t)SELECTOR_RPL) | (is_external(task) ? ERROR_EXTERNAL : 0), 0);
    return escalate(task, vector);
}

static bool locate(const struct task_switch *task, struct operand *operand, uint64_t linear,
                   uint8_t size, enum vmm_access access)
{
    return operand_locate_system(operand, &task->state, linear, size, access) ||
           escalate(task, VECTOR_PF);
}

static bool locate_descriptor(const struct task_switch *task, struct operand *descriptor,
                              uint16_t selector, enum vmm_access access)
{
    const struct x86_segment *ldt = &task->state.segment[X86_LDTR];
    struct x86_table table = task->state.gdt;
    uint64_t offset = round_down(selector, DESCRIPTOR_SIZE);

    if (selector & SELECTOR_IN_LDT)
        table = (struct x86_table){ldt->base, ldt->attributes & SEGMENT_PRESENT ? ldt->limit : 0};
    if (offset + DESCRIPTOR_SIZE - 1 > table.limit)
        return fail(task, VECTOR_TS, selector);
    return locate(task, descriptor, table.base + offset, DESCRIPTOR_SIZE, access);
}

static struct x86_segment segment_from(const struct operand *descriptor, uint16_t selector)
{
    uint64_t bits = operand_read(descriptor, 0, DESCRIPTOR_SIZE);
    uint64_t limit = (bits & 0xffff) | (bits >> 32 & 0xf0000);
    uint16_t attributes = bits >> 40 & ATTRIBUTE_BITS;

    return (struct x86_segment){
        .base = (bits >> 16 & 0xffffff) | (bits >> 32 & 0xff000000),
        .limit = (uint32_t)(attributes & SEGMENT_GRANULAR ? (limit + 1) * PAGE_SIZE - 1 : limit),
        .selector = selector,
        .attributes = attributes,
    };
}

static void set_type_bit(const struct operand *descriptor, uint64_t bit, bool value)
{
    uint64_t others = operand_read(descriptor, DESCRIPTOR_TYPE_AT, 1) & ~bit;
    operand_write(descriptor, DESCRIPTOR_TYPE_AT, 1, others | (value ? bit : 0));
}

static bool locate_tss(const struct task_switch *task, struct tss *tss,
                       const struct x86_segment *segment, enum vmm_access access)
{
    static const struct tss wide = {.size = 104, .word = 4, .first_at = 32, .segment_count = 6};
    static const struct tss narrow = {.size = 44, .word = 2, .first_at = 14, .segment_count = 4};

    *tss = segment->attributes & TYPE_TSS_32_BIT ? wide : narrow;
    if (segment->limit < tss->size - 1U)
        return fail(task, VECTOR_TS, segment->selector);
    return locate(task, &tss->memory, segment->base, tss->size, access);
}

static uint64_t word_of(const struct tss *tss, unsigned word)
{
    return operand_read(&tss->memory, (uint8_t)(tss->first_at + word * tss->word), tss->word);
}

static void put_word(const struct tss *tss, unsigned word, uint8_t size, uint64_t value)
{
    operand_write(&tss->memory, (uint8_t)(tss->first_at + word * tss->word), size, value);
}

static void save_old_task(const struct task_switch *task)
{
    const struct tss *tss = &task->old;
    uint64_t rflags = task->state.rflags;

    if (task->request->cause == X86_SWITCH_IRET)
        rflags &= ~RFLAGS_NT;
    vmm_record->gpr[X86_RSP] = task->state.rsp;
    put_word(tss, WORD_IP, tss->word,
             task->state.rip + (is_external(task) ? 0 : task->request->length));
    put_word(tss, WORD_FLAGS, tss->word, rflags);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        put_word(tss, WORD_REGISTERS + i, tss->word, vmm_record->gpr[i]);
    for (unsigned i = 0; i < tss->segment_count; i++)
        put_word(tss, WORD_SEGMENTS + i, sizeof(uint16_t), task->state.segment[i].selector);
}

/* Until their descriptors have passed, CS and SS keep the old ones, and the others have none. */
static void load_registers(struct task_switch *task, bool nested)
{
    const struct tss *tss = &task->new;
    struct x86_state *state = &task->state;

    state->rip = word_of(tss, WORD_IP);
    state->rflags =
        (word_of(tss, WORD_FLAGS) & RFLAGS_DEFINED) | RFLAGS_ALWAYS | (nested ? RFLAGS_NT : 0);
    state->cr0 |= CR0_TS;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        set_register(&vmm_record->gpr[i], tss->word, word_of(tss, WORD_REGISTERS + i));
    state->rsp = vmm_record->gpr[X86_RSP];

    state->segment[X86_CS].attributes |= SEGMENT_CODE; /* it is not in virtual-8086 mode */
    state->segment[X86_LDTR] = (struct x86_segment){
        .selector = (uint16_t)word_of(tss, WORD_SEGMENTS + tss->segment_count)};
    for (unsigned i = X86_ES; i <= X86_GS; i++) {
        uint16_t selector = i < tss->segment_count ? (uint16_t)word_of(tss, WORD_SEGMENTS + i) : 0;

        if (state->rflags & RFLAGS_VM)
            state->segment[i] = (struct x86_segment){(uint64_t)selector << 4, UINT16_MAX, selector,
                                                     VIRTUAL_8086_SEGMENT};
        else if (i == X86_CS || i == X86_SS)
            state->segment[i].selector = selector;
        else
            state->segment[i] = (struct x86_segment){.selector = selector};
    }
}

/* The point of no return. */
static bool exchange_tasks(struct task_switch *task)
{
    struct x86_state *state = &task->state;
    uint16_t old_selector = state->segment[X86_TR].selector;
    uint8_t cause = task->request->cause;
    bool nested = cause == X86_SWITCH_CALL || cause == X86_SWITCH_GATE;
    struct operand old_descriptor;
    struct operand new_descriptor;

    if (!locate_descriptor(task, &new_descriptor, task->request->selector, VMM_ACCESS_WRITE))
        return false;
    struct x86_segment new_tr = segment_from(&new_descriptor, task->request->selector);
    if (!locate_tss(task, &task->new, &new_tr, nested ? VMM_ACCESS_WRITE : VMM_ACCESS_READ) ||
        !locate_tss(task, &task->old, &state->segment[X86_TR], VMM_ACCESS_WRITE) ||
        (!nested && !locate_descriptor(task, &old_descriptor, old_selector, VMM_ACCESS_WRITE)))
        return false;

    save_old_task(task);
    if (nested)
        operand_write(&task->new.memory, TSS_LINK_AT, sizeof(old_selector), old_selector);
    else
        set_type_bit(&old_descriptor, SEGMENT_TSS_BUSY, false);
    set_type_bit(&new_descriptor, SEGMENT_TSS_BUSY, true);
    new_tr.attributes |= SEGMENT_TSS_BUSY;
    state->segment[X86_TR] = new_tr;
    load_registers(task, nested);
    return true;
}

static bool load_cr3(struct task_switch *task)
{
    uint64_t old = task->state.cr3;

    if (task->new.word == sizeof(uint32_t) && (task->state.cr0 & CR0_PG))
        task->state.cr3 = operand_read(&task->new.memory, TSS_CR3_AT, sizeof(uint32_t));
    if (paging_load(&task->state, task->state.cr3 != old))
        return true;
    task->state.cr3 = old;
    return fail(task, VECTOR_GP, 0);
}

static bool may_hold(enum x86_segment_name name, const struct x86_segment *segment, unsigned level)
{
    unsigned type = segment->attributes & TYPE_BITS;
    unsigned dpl = segment->attributes >> SEGMENT_DPL_SHIFT & 3;
    unsigned rpl = segment->selector & SELECTOR_RPL;
    bool code = type & SEGMENT_CODE;
    bool conforming = (type & TYPE_CONFORMING) == TYPE_CONFORMING;

    if (name == X86_LDTR || !(type & SEGMENT_NOT_SYSTEM))
        return name == X86_LDTR && type == TYPE_LDT;
    if (name == X86_CS)
        return code && (conforming ? dpl <= level : dpl == level);
    if (name == X86_SS)
        return !code && (type & SEGMENT_READ_WRITE) && dpl == level && rpl == level;
    return (!code || (type & SEGMENT_READ_WRITE)) && (conforming || dpl >= MAX(level, rpl));
}

/* "Exception Conditions Checked During a Task Switch". */
static bool load_segment(const struct task_switch *task, enum x86_segment_name name,
                         struct x86_segment *loaded)
{
    uint16_t selector = task->state.segment[name].selector;
    struct operand descriptor;

    if (selector <= SELECTOR_RPL)
        return (name != X86_CS && name != X86_SS) || fail(task, VECTOR_TS, selector);
    if (!locate_descriptor(task, &descriptor, selector, VMM_ACCESS_READ))
        return false;

    struct x86_segment segment = segment_from(&descriptor, selector);
    if (!may_hold(name, &segment, task->state.segment[X86_CS].selector & SELECTOR_RPL))
        return fail(task, VECTOR_TS, selector);
    if (!(segment.attributes & SEGMENT_PRESENT))
        return fail(task,
                    name == X86_LDTR ? VECTOR_TS
                    : name == X86_SS ? VECTOR_SS
                                     : VECTOR_NP,
                    selector);
    if (name != X86_LDTR && !(segment.attributes & SEGMENT_ACCESSED)) {
        if (!locate_descriptor(task, &descriptor, selector, VMM_ACCESS_WRITE))
            return false;
        set_type_bit(&descriptor, SEGMENT_ACCESSED, true);
        segment.attributes |= SEGMENT_ACCESSED;
    }
    *loaded = segment;
    return true;
}

/* CS and SS change together, since VM entry demands that their privilege levels agree. */
static bool load_segments(struct task_switch *task)
{
    static const enum x86_segment_name data[] = {X86_DS, X86_ES, X86_FS, X86_GS};
    struct x86_segment *segments = task->state.segment;
    struct x86_segment code;

    if (!load_segment(task, X86_LDTR, &segments[X86_LDTR]))
        return false;
    if (task->state.rflags & RFLAGS_VM)
        return true;
    if (!load_segment(task, X86_CS, &code) || !load_segment(task, X86_SS, &segments[X86_SS]))
        return false;
    segments[X86_CS] = code;
    for (size_t i = 0; i < COUNT_OF(data); i++) {
        if (!load_segment(task, data[i], &segments[data[i]]))
            return false;
    }
    return true;
}

static bool push_error_code(struct task_switch *task)
{
    struct operand slot;

    if (!comes_from(task, EVENT_EXCEPTION) || !(task->request->event & EVENT_HAS_ERROR_CODE))
        return true;
    if (!stack_locate(&slot, &task->state, &task->state.rsp, task->new.word, VMM_ACCESS_WRITE))
        return escalate(task, VECTOR_SS);
    operand_write(&slot, 0, slot.size, task->request->error_code);
    return true;
}

void task_switch_emulate(const struct x86_task_switch *request)
{
    struct task_switch task = {.request = request, .state = *vmm_get_state()};
    bool stepping = (task.state.rflags & RFLAGS_TF) && request->cause != X86_SWITCH_GATE;

    if (!exchange_tasks(&task))
        return;
    bool runs = load_cr3(&task) && load_segments(&task) && push_error_code(&task) &&
                (task.state.rip <= task.state.segment[X86_CS].limit || fail(&task, VECTOR_GP, 0));
    vmm_set_state(&task.state);
    if (!runs)
        return;

    bool traps =
        task.new.word == sizeof(uint32_t) && (operand_read(&task.new.memory, TSS_TRAP_AT, 1) & 1);
    vmm_finish(task.state.rip, task.state.rflags,
               (traps ? DR6_TASK_SWITCH : 0) | (stepping ? DR6_SINGLE_STEP : 0));
}
