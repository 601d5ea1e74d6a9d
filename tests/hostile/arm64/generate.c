/*
 * A generated guest is an exception level, a few instructions, and whatever is in the registers.
 * Every exception ends at a WFI. Only emulators run this, so it cleans no cache.
 */
#include "abi/smccc.h"
#include "guest/runtime/runtime.h"
#include "lib/arm64.h"
#include "tests/hostile/vmm.h"

#define VECTORS_AT 0x1800
#define CODE_AT    0x2100

#define PIECES_PER_GUEST 4
#define OPERANDS         4 /* X0 to X3 */
#define VECTORS_REGISTER 28
#define SET_VECTORS      (0xd518c000 | VECTORS_REGISTER) /* MSR VBAR_EL1 */
#define WFI              0xd503207f

/* An instruction, and the bits of it that vary. */
static const struct piece {
    uint32_t fixed, varied;
} pieces[] = {
    {0x39000000, 0xc0c0007f},                           /* LDR and STR of any size */
    {0x39000000, 0xc0c0007f}, {0x38000400, 0xc05ff863}, /* with write-back */
    {0xa9000000, 0x00400c63},                           /* of a pair */
    {0xc85f7c00, 0x00000063},                           /* LDXR */
    {0x3d800000, 0x00400063},                           /* of a vector register */
    {0xd4000002, 0x00000001},                           /* HVC and SMC */
    {0xd4000001, 0x001fffe0},                           /* SVC */
    {0xd4200000, 0x001fffe0},                           /* BRK */
    {0xd69f03e0, 0},                                    /* ERET */
    {0xd61f0000, 0x00000060},                           /* BR */
    {0xd51c0000, 0x00203fe3},                           /* MRS and MSR for EL2's registers */
    {0xd5182000, 0x00200063},                           /* for TTBR and TCR */
    {0xd5184000, 0x00200123},                           /* for SPSR, ELR and SP_EL0 */
    {0xd5181040, 0x00000003},                           /* for CPACR */
    {0xd51be300, 0x00200063},                           /* for the virtual timer */
    {0xd5087000, 0x00070fe3},                           /* DC, IC and AT */
    {0xd5088000, 0x000407e3},                           /* TLBI */
    {0xd50340df, 0x00000f20},                           /* masks or unmasks interrupts */
    {0x14000000, 0},                                    /* for ever */
    {0, UINT32_MAX},
};

static const struct piece any_system_instruction = {0xd5000000, 0x003fffff};

const uint64_t guest_ram_start = ARM64_GUEST_RAM;
const size_t guest_state_size = sizeof(struct arm64_state);

/* A guest at EL0 cannot set its vectors, so it follows only one that ran to its end. */
void generate_guest(void)
{
    uint32_t *code = (uint32_t *)(start->ram + CODE_AT);
    struct arm64_state *state = &vmm_record->state.arm64;

    for (uint64_t at = 0; at < VECTOR_TABLE_SIZE; at += VECTOR_SIZE) {
        volatile uint32_t *vector = (uint32_t *)(start->ram + VECTORS_AT + at);
        if (*vector != WFI) /* a write would make the emulator translate it again */
            *vector = WFI;
    }
    *code++ = SET_VECTORS;
    for (unsigned i = 0; i < PIECES_PER_GUEST; i++) {
        struct piece piece = !is_calm() && one_in(8) ? any_system_instruction : PICK(pieces);
        *code++ = piece.fixed | (piece.varied & (uint32_t)random_word());
    }
    *code = WFI;

    *state = (struct arm64_state){ARM64_GUEST_RAM + CODE_AT, PSTATE_EL1H | PSTATE_MASKED};
    if (vmm_record->exit.kind == VMM_EXIT_HALT && one_in(4))
        *state = (struct arm64_state){state->pc + INSTRUCTION_SIZE, PSTATE_EL0};
}

void randomise_registers(void)
{
    static const uint32_t services[] = {PSCI_VERSION,        PSCI_FEATURES,      SMCCC_VERSION,
                                        SMCCC_ARCH_FEATURES, SMCCC_WORKAROUND_1, SMCCC_WORKAROUND_3,
                                        SMCCC_TAKE_EL2};

    for (size_t i = 0; i < OPERANDS; i++)
        vmm_record->gpr[i] = one_in(4) ? PICK(services) : odd_value();
    vmm_record->gpr[VECTORS_REGISTER] = ARM64_GUEST_RAM + VECTORS_AT;
}

bool may_damage(size_t offset)
{
    (void)offset;
    return true;
}

/* ERET would obey any of these. */
static void try_every_level(void)
{
    for (uint64_t mode = 0; mode <= PSTATE_MODE; mode++) {
        bool is_guests = mode == PSTATE_EL0 || mode == PSTATE_EL1T || mode == PSTATE_EL1H;

        vmm_record->state.arm64 = (struct arm64_state){ARM64_GUEST_RAM, mode};
        require((vmm_call_without_arguments(VMM_CALL_SET_STATE) == VMM_OK) == is_guests,
                "only EL0 and EL1 are accepted");
    }
}

void run_own_case(void)
{
    if (option_is(start->cmdline, "do", "levels")) {
        try_every_level();
        pass();
    }
}
