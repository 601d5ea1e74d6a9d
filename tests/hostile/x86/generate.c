/* A generated guest is a mode, a few instructions, and whatever is in the registers. */
#include "lib/string.h"
#include "tests/hostile/x86/machine.h"
#include "tests/hostile/x86/msrs.h"

#define PIECES_PER_GUEST  4
#define GUESTS_PER_REPAIR 64

/* Machine code that means much the same in every mode. Its operands are in RAX and at [RBX]. */
/* clang-format off */
static const char *const pieces[] = {
    "\xec", "\xed", "\x66\xed", "\xee", "\xef", "\x66\xef", /* IN and OUT */
    "\xf3\x6c", "\x6f",                                   /* REP INSB, OUTS */
    "\x0f\x30", "\x0f\x30", "\x0f\x30\xee", "\x0f\x32",   /* WRMSR and RDMSR */
    "\x0f\xa2",                                           /* CPUID */
    "\x0f\x33",                                           /* RDPMC */
    "\x31\xc9\x0f\x01\xd1",                               /* XSETBV to XCR0 */
    "\x0f\x22\xd0",                                       /* to CR2 */
    "\x44\x0f\x20\xc4",                                   /* from CR8 to RSP */
    "\x0f\x01\xf0\xf4", "\x0f\x06",                       /* LMSW then HLT, CLTS */
    "\x0f\x23\xc3",                                       /* to DR0 */
    "\x0f\x01\xc1", "\x0f\x01\xc2", "\x0f\x01\xc3",       /* VMCALL, VMLAUNCH, VMRESUME */
    "\x0f\x01\xc4", "\xf3\x0f\xc7\x33", "\x0f\xc7\x33",   /* VMXOFF, VMXON, VMPTRLD */
    "\x0f\x78\xc8", "\x0f\x79\xc8", "\x0f\x01\xd4",       /* VMREAD, VMWRITE, VMFUNC */
    "\x66\x0f\x38\x80\x03", "\x66\x0f\x38\x81\x03",       /* INVEPT, INVVPID */
    "\x0f\x01\xd8", "\x0f\x01\xd9", "\x0f\x01\xda",       /* VMRUN, VMMCALL, VMLOAD */
    "\x0f\x01\xdb", "\x0f\x01\xdc", "\x0f\x01\xdd",       /* VMSAVE, STGI, CLGI */
    "\x0f\x01\xde", "\x0f\x01\xdf",                       /* SKINIT, INVLPGA */
    "\x0f\x08", "\x0f\x09", "\x66\x0f\x38\x82\x03",       /* INVD, WBINVD, INVPCID */
    "\x0f\x01\xc8", "\x0f\x01\xc9",                       /* MONITOR, MWAIT */
    "\x0f\x37", "\x0f\xaa",                               /* GETSEC, RSM */
    "\x0f\x05", "\x0f\x34",                               /* SYSCALL, SYSENTER */
    "\x89\x03", "\x89\x03", "\x8b\x03", "\xff\xe3",       /* a store, a load, a jump */
    "\x0f\xae\x2b", "\x66\x44\x0f\x6e\xf8",               /* XRSTOR, MOVD to XMM15 */
    "\xcd\x02", "\xcd\x12", "\xf1",                       /* INT 2, INT 18, INT1 */
    "\xfb\xee", "\x8c\xd5\x8e\xd5\x0f\xa2",               /* exits in the shadows of STI, MOV SS */
    "\x50\x9d\x0f\xa2",                                   /* POPF, then CPUID */
    "\xfa\xeb\xfe",                                       /* for ever, with interrupts off */
};
/* clang-format on */

/* To CR0, CR4 and DR6. QEMU ends the guest for some values, where a CPU would raise #GP. */
static const char *const checked_writes[] = {"\x0f\x22\xc0" HLT, "\x0f\x22\xe0" HLT,
                                             "\x0f\x23\xf0"};

/* To DR7 and CR8. QEMU 7.2 aborts on breakpoints, and on CR8 while a window is awaited. */
static const char *const beyond_qemu[] = {"\x0f\x23\xf8", "\x44\x0f\x22\xc0"};

static const char *const deadly_pieces[] = {
    "\x0f\x22\xc0",         /* to CR0, and on in what may be another mode */
    "\x0f\x22\xd8",         /* to CR3 */
    "\x0f\x01\x1b\x0f\x0b", /* LIDT, then UD2 */
    "\x0f\x01\x13\x0f\x0b", /* LGDT, then UD2 */
    "\x50\x9d\xcf",         /* IRET with any flags, NT among them */
};

const uint64_t guest_ram_start = 0;
const size_t guest_state_size = sizeof(struct x86_state);

static uint8_t *add_piece(uint8_t *code)
{
    if (one_in(16)) {
        uint64_t bytes = random_word();
        return (uint8_t *)memcpy(code, &bytes, sizeof(bytes)) + sizeof(bytes);
    }
    const char *piece = !is_calm() && one_in(16) ? PICK(deadly_pieces) : PICK(pieces);

    if ((!is_qemu() || !is_calm()) && one_in(8))
        piece = PICK(checked_writes);
    if (!is_qemu() && one_in(32))
        piece = PICK(beyond_qemu);
    while (*piece != '\0')
        *code++ = (uint8_t)*piece++;
    return code;
}

void generate_guest(void)
{
    static uint64_t count;
    uint8_t *code = in_guest(CODE_AT);

    if (count++ % GUESTS_PER_REPAIR == 0)
        build_tables();
    for (unsigned i = 0; i < PIECES_PER_GUEST; i++)
        code = add_piece(code);
    *code = (uint8_t)HLT[0];
    build_state(one_in(2) ? MODE_64 : (enum mode)random_below(MODE_COUNT));
}

/* A wholly random value would fail the first check of a control register, and test no other. */
void randomise_registers(void)
{
    const struct x86_state *state = &vmm_record->state.x86;
    const uint64_t valid[] = {state->cr0, state->cr4, state->efer, XCR0_X87};
    uint64_t *gpr = vmm_record->gpr;

    gpr[X86_RAX] = one_in(2) ? odd_value() : PICK(valid) ^ BIT(random_below(32));
    gpr[X86_RBX] = odd_value();
    gpr[X86_RCX] = odd_msr();
    gpr[X86_RDX] = one_in(2) ? odd_value() : 0;
}

/* QEMU aborts when it needs a TSS and TR does not describe one. */
bool may_damage(size_t offset)
{
    return !is_qemu() || offset != offsetof(struct x86_state, segment[X86_TR].limit);
}
