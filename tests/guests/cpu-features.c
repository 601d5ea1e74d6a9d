/*
 * CPUID is a promise. Several instructions fault in a guest unless the hypervisor enables them, so
 * passing the host's bits through is not enough. Whatever is advertised must work, and what Airlock
 * does not provide must be hidden.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/traps.h"

#define INVPCID_ALL      2
#define TEST_PCID        0x123
#define XSAVE_AREA_SIZE  (16 * KIB)
#define XSAVE_BASIC_SIZE 576 /* the legacy area and the header */
#define XSAVE_AVX_SIZE   256

/* Above the runtime's first GiB, two more views of it. Only the first is open to ring 3. */
#define USER_VIEW       (1 * GIB)
#define SUPERVISOR_VIEW (2 * GIB)

const char guest_name[] = "cpu-features";

static _Alignas(64) uint8_t xsave_area[XSAVE_AREA_SIZE];
static const uint8_t jump_to_rcx[] = {0xff, 0xe1};

static bool advertised(const char *name, bool has_it)
{
    check_group("%s", name);
    if (!has_it)
        skip(name, "not advertised");
    return has_it;
}

static void enable(uint64_t cr4_bit)
{
    check("CR4 write", TRY_WRITE_REGISTER(cr4, READ_REGISTER(cr4) | cr4_bit), NO_TRAP);
    check("CR4 bit", READ_REGISTER(cr4) & cr4_bit, cr4_bit);
}

static void hidden_features(void)
{
    check("hypervisor bit", cpu_has(FEATURE_HYPERVISOR), true);
    check("VMX", cpu_has(FEATURE_VMX), false);
    check("SVM", cpu_has(FEATURE_SVM), false);
    check("MONITOR", cpu_has(FEATURE_MONITOR), false);
    check("MONITORX", cpu_has(FEATURE_MONITORX), false);
    check("APIC in AMD's leaf", cpu_has(FEATURE_AMD_APIC), false);
    check("x2APIC", cpu_has(FEATURE_X2APIC), false);
}

static void wider_xcr0(void)
{
    if (cpu_has(FEATURE_AVX)) {
        check("enable AVX", TRY("xsetbv", XCR0_X87 | XCR0_SSE | XCR0_AVX, 0, 0), NO_TRAP);
        check("area size with AVX", cpuid(LEAF_XSAVE, 0).ebx, XSAVE_BASIC_SIZE + XSAVE_AVX_SIZE);
        check("VZEROUPPER", TRY("vzeroupper", 0, 0, 0), NO_TRAP);
    }

    struct cpuid leaf = cpuid(LEAF_XSAVE, 0);
    check("enable all", TRY("xsetbv", leaf.eax, 0, leaf.edx), NO_TRAP);
    check("XCR0", read_xcr0(), (uint64_t)leaf.edx << 32 | leaf.eax);
    check("area size with all", cpuid(LEAF_XSAVE, 0).ebx, leaf.ecx);
    check("save", TRY("xsave (%%rcx)", leaf.eax, (uintptr_t)xsave_area, leaf.edx), NO_TRAP);
    check("restore", TRY("xrstor (%%rcx)", leaf.eax, (uintptr_t)xsave_area, leaf.edx), NO_TRAP);
    if (cpu_has(FEATURE_XSAVES))
        check("XSAVES", TRY("xsaves (%%rcx)", XCR0_X87, (uintptr_t)xsave_area, 0), NO_TRAP);
}

static void extended_state(const char *cmdline)
{
    if (!advertised("XSAVE", cpu_has(FEATURE_XSAVE)))
        return;

    check("OSXSAVE at first", cpu_has(FEATURE_OSXSAVE), false);
    enable(CR4_OSXSAVE);
    check("OSXSAVE follows CR4", cpu_has(FEATURE_OSXSAVE), true);
    check("XCR0 at first", read_xcr0(), XCR0_X87);
    check("area size at first", cpuid(LEAF_XSAVE, 0).ebx, XSAVE_BASIC_SIZE);

    if (!skipped_for_lost_xcr0(cmdline, "wider XCR0"))
        wider_xcr0();

    CLEAR_BITS(cr4, CR4_OSXSAVE);
    check("OSXSAVE follows CR4 back", cpu_has(FEATURE_OSXSAVE), false);
}

/* A hidden instruction may still work, so only the advertised ones are tried. */
static void instructions(void)
{
    static const uint64_t invpcid_descriptor[2];

    if (advertised("RDTSCP", cpu_has(FEATURE_RDTSCP)))
        check("runs", TRY("rdtscp", 0, 0, 0), NO_TRAP);
    if (advertised("RDPID", cpu_has(FEATURE_RDPID)))
        check("runs", TRY("rdpid %%rax", 0, 0, 0), NO_TRAP);
    if (advertised("RDRAND", cpu_has(FEATURE_RDRAND)))
        check("runs", TRY("rdrand %%rax", 0, 0, 0), NO_TRAP);
    if (advertised("RDSEED", cpu_has(FEATURE_RDSEED)))
        check("runs", TRY("rdseed %%rax", 0, 0, 0), NO_TRAP);
    if (advertised("INVPCID", cpu_has(FEATURE_INVPCID)))
        check("runs", TRY("invpcid (%%rcx), %%rax", INVPCID_ALL, (uintptr_t)invpcid_descriptor, 0),
              NO_TRAP);
    if (advertised("TPAUSE", cpu_has(FEATURE_WAITPKG)))
        check("runs", TRY("tpause %%ecx", 0, 0, 0), NO_TRAP);
    if (advertised("FSGSBASE", cpu_has(FEATURE_FSGSBASE))) {
        enable(CR4_FSGSBASE);
        check("WRFSBASE", TRY("wrfsbase %%rax", GIB, 0, 0), NO_TRAP);
        check("FS base", rdmsr(MSR_FS_BASE), GIB);
    }
}

static void control_bits(void)
{
    if (advertised("PCID", cpu_has(FEATURE_PCID))) {
        enable(CR4_PCIDE);
        check("CR3 write", TRY_WRITE_REGISTER(cr3, READ_REGISTER(cr3) | TEST_PCID), NO_TRAP);
        check("CR3", READ_REGISTER(cr3) % PAGE_SIZE, TEST_PCID);
    }
    if (advertised("UMIP", cpu_has(FEATURE_UMIP)))
        enable(CR4_UMIP);
    if (advertised("PKU", cpu_has(FEATURE_PKU))) {
        enable(CR4_PKE);
        check("RDPKRU", TRY("rdpkru", 0, 0, 0), NO_TRAP);
    }
    if (advertised("CET", cpu_has(FEATURE_CET_SS) || cpu_has(FEATURE_CET_IBT))) {
        SET_BITS(cr0, CR0_WP);
        enable(CR4_CET);
    }
}

static uint64_t *next_table(uint64_t entry)
{
    return (uint64_t *)(entry & PTE_ADDRESS);
}

static void set_view(uint64_t view, uint64_t entry)
{
    uint64_t cr3 = READ_REGISTER(cr3);

    next_table(next_table(cr3)[0])[view / GIB] = entry;
    WRITE_REGISTER(cr3, cr3);
}

static void check_page_fault(const char *name, uint64_t vector, uint64_t address)
{
    check(name, vector, VECTOR_PF);
    check("CR2", READ_REGISTER(cr2), address);
}

/* A fetch that faults has already left the caller, so there must be no return address to undo. */
#define TRY_FETCH(address) TRY("mov $1f, %%ecx; jmp *%%rax", address, 0, 0)

static void page_protection(void)
{
    const uint64_t first_gib = next_table(next_table(READ_REGISTER(cr3))[0])[0];
    const uint64_t in_user_view = USER_VIEW + (uintptr_t)jump_to_rcx;
    const uint64_t in_supervisor_view = SUPERVISOR_VIEW + (uintptr_t)jump_to_rcx;

    /* This code must itself leave ring 3's pages before SMEP and SMAP come on. */
    set_view(0, first_gib & ~PTE_USER);
    set_view(USER_VIEW, first_gib);

    if (advertised("SMEP", cpu_has(FEATURE_SMEP))) {
        check("fetch without it", TRY_FETCH(in_user_view), NO_TRAP);
        enable(CR4_SMEP);
        check_page_fault("fetch", TRY_FETCH(in_user_view), in_user_view);
    }
    if (advertised("SMAP", cpu_has(FEATURE_SMAP))) {
        enable(CR4_SMAP);
        check_page_fault("read", TRY("mov (%%rax), %%al", USER_VIEW, 0, 0), USER_VIEW);
        check("read after STAC", TRY("stac; mov (%%rax), %%al; clac", USER_VIEW, 0, 0), NO_TRAP);
    }
    if (advertised("NX", cpu_has(FEATURE_NX))) {
        write_msr(MSR_EFER, rdmsr(MSR_EFER) | EFER_NXE);
        set_view(SUPERVISOR_VIEW, (first_gib & ~PTE_USER) | PTE_NO_EXECUTE);
        check("read", TRY("mov (%%rax), %%al", in_supervisor_view, 0, 0), NO_TRAP);
        check_page_fault("fetch", TRY_FETCH(in_supervisor_view), in_supervisor_view);
    }
    if (advertised("1 GiB pages", cpu_has(FEATURE_GIB_PAGES))) {
        set_view(SUPERVISOR_VIEW, PTE_PRESENT | PTE_LARGE);
        check("fetch", TRY_FETCH(in_supervisor_view), NO_TRAP);
    }
}

int guest_main(const char *cmdline)
{
    traps_init();
    check_running_on_airlock();
    hidden_features();
    extended_state(cmdline);
    instructions();
    control_bits();
    page_protection();
    return check_report();
}
