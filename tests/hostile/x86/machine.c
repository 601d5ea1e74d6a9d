#include "tests/hostile/x86/machine.h"

#include "lib/string.h"

#define FLAT        (SEGMENT_ACCESSED | SEGMENT_GRANULAR)
#define OPEN        (PTE_PRESENT | PTE_WRITABLE | PTE_USER)
#define GATE_IST_1  BIT(32)
#define TSS_RSP_0   4
#define TSS_SS_0    8
#define TSS_IST_1   36
#define IOPL_3      (3 << 12)
#define NAME_TCG    0x54474354 /* "TCGT" */
#define LOW_PAGES   16
#define NEARBY_PTES (NEARBY / LARGE_PAGE_SIZE)

static const uint16_t attributes[] = {
    [CODE_32 / DESCRIPTOR_SIZE] = FLAT | SEGMENT_TEXT | SEGMENT_BIG,
    [DATA / DESCRIPTOR_SIZE] = FLAT | SEGMENT_DATA | SEGMENT_BIG,
    [CODE_64 / DESCRIPTOR_SIZE] = FLAT | SEGMENT_TEXT | SEGMENT_LONG,
    [USER_CODE_32 / DESCRIPTOR_SIZE] = FLAT | SEGMENT_TEXT | SEGMENT_BIG | SEGMENT_RING_3,
    [USER_DATA / DESCRIPTOR_SIZE] = FLAT | SEGMENT_DATA | SEGMENT_BIG | SEGMENT_RING_3,
    [USER_CODE_64 / DESCRIPTOR_SIZE] = FLAT | SEGMENT_TEXT | SEGMENT_LONG | SEGMENT_RING_3,
};

bool is_qemu(void)
{
    static uint32_t name = UINT32_MAX;

    if (name == UINT32_MAX)
        name = cpuid(LEAF_HYPERVISOR, 0).ebx;
    return name == NAME_TCG;
}

static void put_32(uint64_t address, uint64_t value)
{
    *(uint32_t *)in_guest(address) = (uint32_t)value;
}

static void put_64(uint64_t address, uint64_t value)
{
    put_32(address, value);
    put_32(address + sizeof(uint32_t), value >> 32);
}

/* The code's pages are open to ring 3 and the handlers' are not, so that SMEP ends no guest. */
static void build_page_tables(void)
{
    const uint64_t directory = TABLES_64_AT + 2 * PAGE_SIZE;

    put_32(TABLES_32_AT, (TABLES_32_AT + PAGE_SIZE) | OPEN);
    for (uint64_t level = TABLES_64_AT; level <= directory; level += PAGE_SIZE)
        put_64(level, (level + PAGE_SIZE) | OPEN);
    for (uint64_t page = 0; page < LOW_PAGES; page++) {
        bool is_users = page == CODE_AT / PAGE_SIZE || page == STACK_AT / PAGE_SIZE;
        uint64_t entry = page * PAGE_SIZE | (is_users ? OPEN : OPEN & ~PTE_USER);
        put_32(TABLES_32_AT + PAGE_SIZE + page * sizeof(uint32_t), entry);
        put_64(directory + PAGE_SIZE + page * sizeof(uint64_t), entry);
    }
    for (uint64_t i = 1; i < NEARBY_PTES; i++) {
        uint64_t physical = one_in(4) ? odd_value() & PTE_ADDRESS : i * LARGE_PAGE_SIZE;
        put_64(directory + i * sizeof(uint64_t),
               round_down(MAX(physical, LARGE_PAGE_SIZE), LARGE_PAGE_SIZE) | OPEN | PTE_LARGE);
    }
}

void build_tables(void)
{
    for (size_t i = 1; i < COUNT_OF(attributes); i++)
        put_64(GDT_AT + i * DESCRIPTOR_SIZE,
               segment_descriptor(0, SEGMENT_LIMIT_MAX, attributes[i]));
    put_32(TSS_32_AT + TSS_RSP_0, FAULT_STACK_AT);
    put_32(TSS_32_AT + TSS_SS_0, DATA);
    put_64(TSS_64_AT + TSS_IST_1, FAULT_STACK_AT);

    memset(in_guest(HANDLERS_AT), HLT[0], VECTOR_EXCEPTION_COUNT);
    for (uint64_t vector = 0; vector < VECTOR_EXCEPTION_COUNT; vector++) {
        uint64_t handler = HANDLERS_AT + vector;
        put_32(IDT_16_AT + vector * sizeof(uint32_t), handler);
        put_64(IDT_32_AT + vector * DESCRIPTOR_SIZE, gate_descriptor(CODE_32, handler));
        put_64(IDT_64_AT + vector * 2 * DESCRIPTOR_SIZE,
               gate_descriptor(CODE_64, handler) | GATE_IST_1);
    }
    build_page_tables();
}

static struct x86_segment segment(enum mode mode, uint16_t selector)
{
    if (mode == MODE_REAL)
        return (struct x86_segment){0, UINT16_MAX, 0, SEGMENT_DATA | SEGMENT_ACCESSED};
    return (struct x86_segment){0, UINT32_MAX, selector, attributes[selector / DESCRIPTOR_SIZE]};
}

void build_state(enum mode mode)
{
    static const struct {
        uint16_t code, data, idt, gate_size;
    } modes[MODE_COUNT] = {
        [MODE_REAL] = {0, 0, IDT_16_AT, sizeof(uint32_t)},
        [MODE_32] = {CODE_32, DATA, IDT_32_AT, DESCRIPTOR_SIZE},
        [MODE_32_USER] = {USER_CODE_32, USER_DATA, IDT_32_AT, DESCRIPTOR_SIZE},
        [MODE_64] = {CODE_64, DATA, IDT_64_AT, 2 * DESCRIPTOR_SIZE},
        [MODE_64_USER] = {USER_CODE_64, USER_DATA, IDT_64_AT, 2 * DESCRIPTOR_SIZE},
    };
    struct x86_state *state = &vmm_record->state.x86;
    bool is_long = mode >= MODE_64;
    uint16_t tss_busy = is_qemu() ? 0 : SEGMENT_TSS_BUSY; /* VMX demands it; QEMU aborts on it */

    state->rip = CODE_AT;
    state->rsp = STACK_AT;
    state->rflags = RFLAGS_ALWAYS | IOPL_3;
    state->cr0 = CR0_ET | CR0_NE | (mode != MODE_REAL ? CR0_PE : 0) | (is_long ? CR0_PG : 0);
    state->cr3 = is_long ? TABLES_64_AT : TABLES_32_AT;
    state->cr4 = CR4_OSFXSR | CR4_OSXSAVE | (is_long ? CR4_PAE : 0);
    state->efer = is_long ? EFER_LME | EFER_LMA : 0;
    for (size_t name = X86_ES; name <= X86_GS; name++)
        state->segment[name] = segment(mode, name == X86_CS ? modes[mode].code : modes[mode].data);
    state->segment[X86_CS].attributes |= SEGMENT_CODE;
    state->segment[X86_LDTR] = (struct x86_segment){0};
    state->segment[X86_TR] = (struct x86_segment){is_long ? TSS_64_AT : TSS_32_AT, TSS_SIZE - 1, 0,
                                                  SEGMENT_PRESENT | SEGMENT_TYPE_TSS | tss_busy};
    state->gdt = (struct x86_table){GDT_AT, COUNT_OF(attributes) * DESCRIPTOR_SIZE - 1};
    state->idt = (struct x86_table){modes[mode].idt,
                                    (uint64_t)VECTOR_EXCEPTION_COUNT * modes[mode].gate_size - 1};
}
