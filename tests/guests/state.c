/*
 * The CPU switches only some of its state at an exit. The rest is the hypervisor's to save or to
 * leave alone, and a trip to ring 3 gives it more chances to forget. This guest puts an unusual
 * value in everything, exits in each way, and looks again.
 */
#include "lib/string.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/traps.h"
#include "tests/guests/support/uart.h"

#define PATTERN           UINT64_C(0x8192a3b4c5d6e7f8)
#define RFLAGS_ARITHMETIC 0x8d5
#define RFLAGS_IOPL_3     0x3000
#define RFLAGS_ID         BIT(21)
#define CR3_WRITE_THROUGH BIT(3)
#define CR2_VALUE         UINT64_C(0xffff923456789abc)
#define CR8_VALUE         9
#define DR1_VALUE         UINT64_C(0xffffffff80000000)
#define DR2_VALUE         UINT64_C(0x00007fff22222222)
#define DR3_VALUE         UINT64_C(0x0000000000400000)
#define DR6_VALUE         (DR6_CLEAR | DR6_SINGLE_STEP | 0x4)
#define DR7_WATCH_DR0     0x10402 /* trap after a write to the byte at DR0 */
#define TSC_AUX_VALUE     0x2468ace0
#define X87_CONTROL_VALUE 0x0e7f /* double precision, round to zero */
#define MXCSR_VALUE       0xbfa1 /* flush to zero, round down, two flags raised */
#define X87_REGISTERS     8
#define VECTOR_REGISTERS  16

enum selector {
    KERNEL_CODE = 0x08,
    KERNEL_DATA = 0x10,
    DS_SELECTOR = 0x18 | 3,
    ES_SELECTOR = 0x18 | 2,
    FS_SELECTOR = 0x18 | 1,
    GS_SELECTOR = 0x18 | 0,
    SYSCALL_CODE = 0x20,
    SYSCALL_DATA = 0x28,
    TSS_SELECTOR = 0x30,
    LDT_SELECTOR = 0x40,
    GDT_SIZE = 0x50,
};

/* In the order of state-registers.asm. RSP is right if the routine manages to return. */
struct registers {
    uint64_t rax, rcx, rdx, rbx;
    uint64_t others[11];
    uint64_t rflags;
};

/* What FXSAVE stores. */
struct __attribute__((aligned(16))) fpu {
    uint16_t control, status, tags, opcode;
    uint64_t last_instruction, last_operand;
    uint32_t mxcsr, mxcsr_mask;
    uint64_t x87[X87_REGISTERS][2];
    uint64_t xmm[VECTOR_REGISTERS][2];
    uint64_t unused[12];
};

void run_with_registers(struct registers *registers, void (*routine)(void));
void do_out(void);
void do_in(void);
void do_cpuid(void);
void do_syscall(void);
void syscall_entry(void);

const char guest_name[] = "state";

/* AMD keeps only 32 bits of the SYSENTER addresses. */
static const struct {
    const char *name;
    uint32_t number;
    uint64_t value;
} msrs[] = {
    {"EFER", MSR_EFER, EFER_SCE | EFER_LME | EFER_LMA},
    {"STAR", MSR_STAR, UINT64_C(0x1230) << 48 | (uint64_t)SYSCALL_CODE << 32},
    {"LSTAR", MSR_LSTAR, (uintptr_t)syscall_entry},
    {"CSTAR", MSR_CSTAR, 0xffff800012345678},
    {"FMASK", MSR_FMASK, RFLAGS_DF | RFLAGS_AC},
    {"SYSENTER_CS", MSR_SYSENTER_CS, 0x4560},
    {"SYSENTER_ESP", MSR_SYSENTER_ESP, 0x23456780},
    {"SYSENTER_EIP", MSR_SYSENTER_EIP, 0x3456789a},
    {"FS base", MSR_FS_BASE, 0x00007f0011111111},
    {"GS base", MSR_GS_BASE, 0xffff880022222222},
    {"kernel GS base", MSR_KERNEL_GS_BASE, 0xffff990033333333},
    {"PAT", MSR_PAT, 0x0105040700010606},
};

static bool has_xsave, has_avx, has_tsc_aux;
static uint64_t cr0, cr3, cr4, xcr0;
static struct table_pointer gdtr, idtr;
static struct fpu fpu;
static uint64_t ymm[VECTOR_REGISTERS][4];
static volatile uint8_t watched;

#define EACH_YMM(text) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; " text "; .endr"

static void set_segments(void)
{
    static uint64_t gdt[GDT_SIZE / DESCRIPTOR_SIZE];
    static uint8_t tss[TSS_SIZE];
    static uint64_t ldt[1];

    gdt[KERNEL_CODE / DESCRIPTOR_SIZE] = segment_descriptor(0, 0, SEGMENT_TEXT | SEGMENT_LONG);
    gdt[KERNEL_DATA / DESCRIPTOR_SIZE] = segment_descriptor(0, 0, SEGMENT_DATA);
    gdt[DS_SELECTOR / DESCRIPTOR_SIZE] = segment_descriptor(0, 0, SEGMENT_DATA | SEGMENT_RING_3);
    gdt[SYSCALL_CODE / DESCRIPTOR_SIZE] = gdt[KERNEL_CODE / DESCRIPTOR_SIZE];
    gdt[SYSCALL_DATA / DESCRIPTOR_SIZE] = gdt[KERNEL_DATA / DESCRIPTOR_SIZE];
    gdt[TSS_SELECTOR / DESCRIPTOR_SIZE] =
        segment_descriptor((uintptr_t)tss, sizeof(tss) - 1, SEGMENT_PRESENT | SEGMENT_TYPE_TSS);
    gdt[LDT_SELECTOR / DESCRIPTOR_SIZE] =
        segment_descriptor((uintptr_t)ldt, sizeof(ldt) - 1, SEGMENT_PRESENT | SEGMENT_TYPE_LDT);

    gdtr = (struct table_pointer){sizeof(gdt) - 1, (uintptr_t)gdt};
    __asm__ volatile("lgdt %1; sidt %0" : "=m"(idtr) : "m"(gdtr) : "memory");
    __asm__ volatile("ltr %w0; lldt %w1" : : "r"(TSS_SELECTOR), "r"(LDT_SELECTOR));
    WRITE_REGISTER(ds, DS_SELECTOR);
    WRITE_REGISTER(es, ES_SELECTOR);
    WRITE_REGISTER(fs, FS_SELECTOR);
    WRITE_REGISTER(gs, GS_SELECTOR);
}

static void check_segments(void)
{
    struct table_pointer table;
    uint16_t selector;

    check("CS", (uint16_t)READ_REGISTER(cs), KERNEL_CODE);
    check("SS", (uint16_t)READ_REGISTER(ss), KERNEL_DATA);
    check("DS", (uint16_t)READ_REGISTER(ds), DS_SELECTOR);
    check("ES", (uint16_t)READ_REGISTER(es), ES_SELECTOR);
    check("FS", (uint16_t)READ_REGISTER(fs), FS_SELECTOR);
    check("GS", (uint16_t)READ_REGISTER(gs), GS_SELECTOR);
    __asm__ volatile("str %0" : "=r"(selector));
    check("TR", selector, TSS_SELECTOR);
    __asm__ volatile("sldt %0" : "=r"(selector));
    check("LDTR", selector, LDT_SELECTOR);
    __asm__ volatile("sgdt %0" : "=m"(table));
    check("GDT base", table.base, gdtr.base);
    check("GDT limit", table.limit, gdtr.limit);
    __asm__ volatile("sidt %0" : "=m"(table));
    check("IDT base", table.base, idtr.base);
    check("IDT limit", table.limit, idtr.limit);
}

static void set_system_registers(void)
{
    cr0 = CR0_PG | CR0_AM | CR0_NE | CR0_ET | CR0_MP | CR0_PE;
    cr3 = READ_REGISTER(cr3) | CR3_WRITE_THROUGH;
    cr4 = CR4_PAE | CR4_TSD | CR4_OSFXSR | (has_xsave ? CR4_OSXSAVE : 0);
    xcr0 = XCR0_X87 | XCR0_SSE | (has_avx ? XCR0_AVX : 0);

    WRITE_REGISTER(cr0, cr0);
    WRITE_REGISTER(cr2, CR2_VALUE);
    WRITE_REGISTER(cr3, cr3);
    WRITE_REGISTER(cr4, cr4);
    WRITE_REGISTER(cr8, CR8_VALUE);
    WRITE_REGISTER(dr0, &watched);
    WRITE_REGISTER(dr1, DR1_VALUE);
    WRITE_REGISTER(dr2, DR2_VALUE);
    WRITE_REGISTER(dr3, DR3_VALUE);
    WRITE_REGISTER(dr6, DR6_VALUE);
    WRITE_REGISTER(dr7, DR7_WATCH_DR0);
    for (size_t i = 0; i < COUNT_OF(msrs); i++)
        write_msr(msrs[i].number, msrs[i].value);
    if (has_tsc_aux)
        write_msr(MSR_TSC_AUX, TSC_AUX_VALUE);
    if (has_xsave)
        write_xcr0(xcr0);
}

static void check_system_registers(void)
{
    check("CR0", READ_REGISTER(cr0), cr0);
    check("CR2", READ_REGISTER(cr2), CR2_VALUE);
    check("CR3", READ_REGISTER(cr3), cr3);
    check("CR4", READ_REGISTER(cr4), cr4);
    check("CR8", READ_REGISTER(cr8), CR8_VALUE);
    check("DR0", READ_REGISTER(dr0), (uintptr_t)&watched);
    check("DR1", READ_REGISTER(dr1), DR1_VALUE);
    check("DR2", READ_REGISTER(dr2), DR2_VALUE);
    check("DR3", READ_REGISTER(dr3), DR3_VALUE);
    check("DR6", READ_REGISTER(dr6), DR6_VALUE);
    check("DR7", READ_REGISTER(dr7), DR7_WATCH_DR0);
    for (size_t i = 0; i < COUNT_OF(msrs); i++)
        check(msrs[i].name, rdmsr(msrs[i].number), msrs[i].value);
    if (has_tsc_aux) {
        uint32_t aux;
        __asm__ volatile("rdtscp" : "=c"(aux) : : "rax", "rdx");
        check("TSC_AUX", rdmsr(MSR_TSC_AUX), TSC_AUX_VALUE);
        check("TSC_AUX by RDTSCP", aux, TSC_AUX_VALUE);
    }
    if (has_xsave)
        check("XCR0", read_xcr0(), xcr0);
}

/* The compiler never touches these registers, so they keep their values between functions. */
static void set_vector_registers(void)
{
    fpu = (struct fpu){.control = X87_CONTROL_VALUE, .tags = UINT8_MAX, .mxcsr = MXCSR_VALUE};
    for (size_t i = 0; i < X87_REGISTERS; i++) {
        fpu.x87[i][0] = PATTERN + i;
        fpu.x87[i][1] = 0x4000 + i; /* sign and exponent */
    }
    for (size_t i = 0; i < VECTOR_REGISTERS; i++) {
        for (size_t word = 0; word < COUNT_OF(ymm[i]); word++)
            ymm[i][word] = PATTERN * (COUNT_OF(ymm[i]) * i + word + 1);
        memcpy(fpu.xmm[i], ymm[i], sizeof(fpu.xmm[i]));
    }
    __asm__ volatile("fxrstor64 %0" : : "m"(fpu));
    if (has_avx)
        __asm__ volatile(EACH_YMM("vmovdqu 32*\\n(%0), %%ymm\\n") : : "r"(ymm) : "memory");
}

static void check_vector_registers(void)
{
    static struct fpu now;
    static uint64_t ymm_now[VECTOR_REGISTERS][4];

    __asm__ volatile("fxsave64 %0" : "=m"(now));
    check("x87 control", now.control, fpu.control);
    check("x87 status", now.status, fpu.status);
    check("x87 tags", now.tags, fpu.tags);
    check("MXCSR", now.mxcsr, fpu.mxcsr);
    check("x87 registers kept", memcmp(now.x87, fpu.x87, sizeof(fpu.x87)) == 0, true);
    check("XMM registers kept", memcmp(now.xmm, fpu.xmm, sizeof(fpu.xmm)) == 0, true);
    if (has_avx) {
        __asm__ volatile(EACH_YMM("vmovdqu %%ymm\\n, 32*\\n(%0)") : : "r"(ymm_now) : "memory");
        check("YMM registers kept", memcmp(ymm_now, ymm, sizeof(ymm)) == 0, true);
    }
}

static void check_general_registers(void (*routine)(void), uint64_t rflags)
{
    struct registers wanted = {
        .rax = PATTERN << 32, /* leaf 0 for CPUID */
        .rcx = ~PATTERN,
        .rdx = PATTERN << 16 | UART_SCRATCH,
        .rbx = PATTERN,
        .rflags = rflags,
    };
    for (size_t i = 0; i < COUNT_OF(wanted.others); i++)
        wanted.others[i] = PATTERN * (i + 2);

    struct registers got = wanted;
    if (routine == do_cpuid) {
        struct cpuid leaf = cpuid(0, 0);
        wanted.rax = leaf.eax;
        wanted.rcx = leaf.ecx;
        wanted.rdx = leaf.edx;
        wanted.rbx = leaf.ebx;
    }
    run_with_registers(&got, routine);

    check("RAX", got.rax, wanted.rax);
    check("RCX", got.rcx, wanted.rcx);
    check("RDX", got.rdx, wanted.rdx);
    check("RBX", got.rbx, wanted.rbx);
    for (size_t i = 0; i < COUNT_OF(wanted.others); i++)
        check("RBP to R15", got.others[i], wanted.others[i]);
    check("RFLAGS", got.rflags, wanted.rflags);
}

static void check_across(const char *name, void (*routine)(void))
{
    check_group("across %s", name);
    check_general_registers(routine, RFLAGS_ALWAYS);
    check_general_registers(routine, RFLAGS_ALWAYS | RFLAGS_ARITHMETIC | RFLAGS_DF | RFLAGS_AC |
                                         RFLAGS_IOPL_3 | RFLAGS_ID);
    check_segments();
    check_system_registers();
    check_vector_registers();
}

/* RDMSR and MOV may be answered from a copy. These show that the CPU itself has the values. */
static void check_in_effect(void)
{
    struct registers registers = {.rflags = RFLAGS_ALWAYS | RFLAGS_DF | RFLAGS_ID};

    check_group("after an exit");
    outb(UART_SCRATCH, 0);
    watched = 1;
    check("breakpoint hits", traps.step_count, 1);

    outb(UART_SCRATCH, 0);
    run_with_registers(&registers, do_syscall);
    check("CS in SYSCALL", registers.rax, SYSCALL_CODE);
    check("RFLAGS in SYSCALL", registers.rdx, RFLAGS_ALWAYS | RFLAGS_ID);

    write_msr(MSR_KERNEL_GS_BASE, (uintptr_t)&watched);
    outb(UART_SCRATCH, 0);
    __asm__ volatile("swapgs");
    outb(UART_SCRATCH, 0);
    check("GS base after SWAPGS", rdmsr(MSR_GS_BASE), (uintptr_t)&watched);

    if (has_avx) {
        write_xcr0(XCR0_X87);
        outb(UART_SCRATCH, 0);
        check("narrow XCR0", read_xcr0(), XCR0_X87);
    }
    SET_BITS(cr0, CR0_TS);
    outb(UART_SCRATCH, 0);
    check("x87 with CR0.TS", TRY("fnop", 0, 0, 0), VECTOR_NM);
}

int guest_main(const char *cmdline)
{
    has_xsave = cpu_has(FEATURE_XSAVE);
    has_avx = has_xsave && cpu_has(FEATURE_AVX);
    has_tsc_aux = cpu_has(FEATURE_RDTSCP);
    if (!has_xsave)
        skip("XCR0", "the CPU has no XSAVE");
    if (!has_avx)
        skip("YMM registers", "the CPU has no AVX");
    if (skipped_for_lost_xcr0(cmdline, "XCR0 and YMM registers"))
        has_xsave = has_avx = false;
    if (!has_tsc_aux)
        skip("TSC_AUX", "the CPU has no RDTSCP");

    traps_init();
    set_segments();
    set_system_registers();
    set_vector_registers();

    check_across("OUT", do_out);
    check_across("IN", do_in); /* reads back the zero that OUT wrote */
    check_across("CPUID", do_cpuid);
    check_in_effect();
    WRITE_REGISTER(dr7, 0); /* QEMU would keep it for the next guest, and then crash */
    return check_report();
}
