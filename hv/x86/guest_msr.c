#include "hv/x86/guest_msr.h"

#include "hv/x86/backend.h"
#include "hv/x86/defence.h"

#define MSRS_PER_RANGE  0x2000
#define FIRST_HIGH_MSR  0xc0000000
#define PAT_ENTRIES     8
#define PAT_VALID_TYPES (BIT(0) | BIT(1) | BIT(4) | BIT(5) | BIT(6) | BIT(7))

/* The host uses none of these, or the hardware swaps them; it also checks the values.
 * TSC_AUX comes last, since the list ends before it on a CPU without RDTSCP. */
static const uint32_t owned[GUEST_MSR_COUNT] = {
    MSR_SYSENTER_CS, MSR_SYSENTER_ESP, MSR_SYSENTER_EIP, MSR_STAR,           MSR_LSTAR,   MSR_CSTAR,
    MSR_FMASK,       MSR_FS_BASE,      MSR_GS_BASE,      MSR_KERNEL_GS_BASE, MSR_TSC_AUX,
};

/* Small kernels read these without asking CPUID first. Writes are ignored. */
static const struct {
    uint32_t msr;
    uint32_t value;
} fixed[] = {
    {MSR_APIC_BASE, 0xfee00100}, /* the boot CPU, with its APIC off */
    {0x08b, 0},                  /* the microcode's version */
    {0x0fe, 0},                  /* MTRRCAP: no ranges */
    {0x1a0, 1},                  /* MISC_ENABLE: fast strings */
    {0x2ff, 0x806},              /* MTRR_DEF_TYPE: all memory is write-back */
    {0xc0010055, 0},             /* AMD's INT_PENDING: the CPU never enters C1E */
};

static bool read_fixed(uint32_t msr, uint64_t *value)
{
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        *value = fixed[i].value;
        if (fixed[i].msr == msr)
            return true;
    }
    return false;
}

bool guest_msr_owned(size_t index, uint32_t *msr)
{
    if (index >= COUNT_OF(owned))
        return false;
    *msr = owned[index];
    return *msr != MSR_TSC_AUX || guest_features.has_tsc_aux;
}

size_t guest_msr_place(uint32_t msr)
{
    return msr >= FIRST_HIGH_MSR ? MSRS_PER_RANGE + (msr - FIRST_HIGH_MSR) : msr;
}

void guest_msr_save(uint64_t values[GUEST_MSR_COUNT])
{
    uint32_t msr;
    for (size_t i = 0; guest_msr_owned(i, &msr); i++)
        values[i] = rdmsr(msr);
}

void guest_msr_load(const uint64_t values[GUEST_MSR_COUNT])
{
    uint32_t msr;
    for (size_t i = 0; guest_msr_owned(i, &msr); i++)
        wrmsr(msr, values[i]);
}

static uint64_t read_efer(const struct vcpu *vcpu)
{
    struct x86_state state;
    backend_get_state(vcpu, &state);
    return state.efer;
}

static bool write_efer(struct vcpu *vcpu, uint64_t value)
{
    struct x86_state state;

    backend_get_state(vcpu, &state);
    if ((value & ~GUEST_EFER) || ((state.cr0 & CR0_PG) && ((value ^ state.efer) & EFER_LME)))
        return false;
    state.efer = (value & ~EFER_LMA) | (state.efer & EFER_LMA);
    backend_set_state(vcpu, &state);
    return true;
}

static bool write_pat(struct vcpu *vcpu, uint64_t value)
{
    for (unsigned i = 0; i < PAT_ENTRIES; i++) {
        uint8_t type = (uint8_t)(value >> (8 * i));
        if (type >= 8 || !(PAT_VALID_TYPES & BIT(type)))
            return false;
    }
    vcpu->pat = value;
    backend_load_msrs(vcpu);
    return true;
}

/* Every write exits, which spares each exit from reading the MSR back. */
static bool write_spec_ctrl(struct vcpu *vcpu, uint64_t value)
{
    if (spec_ctrl_msr.guest_bits == 0 || (value & ~spec_ctrl_msr.guest_bits))
        return false;
    vcpu_set_spec_ctrl(vcpu, (uint32_t)value);
    return true;
}

static bool write_pred_cmd(uint64_t value)
{
    if (!host_cpu.lists_ibpb || (value & ~PRED_CMD_IBPB))
        return false;
    return value == 0 || wrmsr_checked(MSR_PRED_CMD, value);
}

OUT_OF_LINE bool guest_rdmsr(struct vcpu *vcpu)
{
    uint64_t *gpr = vcpu->record->gpr;
    uint32_t msr = (uint32_t)gpr[X86_RCX];
    uint64_t value;

    if (msr == MSR_TSC)
        value = rdtsc() + vcpu->tsc_offset;
    else if (msr == MSR_EFER)
        value = read_efer(vcpu);
    else if (msr == MSR_PAT)
        value = vcpu->pat;
    else if (msr == MSR_SPEC_CTRL && spec_ctrl_msr.guest_bits != 0)
        value = vcpu->spec_ctrl;
    else if (!read_fixed(msr, &value))
        return false;
    if (msr == MSR_APIC_BASE && vcpu->has_apic)
        value |= APIC_BASE_ENABLED;
    gpr[X86_RAX] = (uint32_t)value;
    gpr[X86_RDX] = value >> 32;
    return true;
}

OUT_OF_LINE bool guest_wrmsr(struct vcpu *vcpu)
{
    const uint64_t *gpr = vcpu->record->gpr;
    uint64_t value = vcpu_edx_eax(vcpu);

    switch ((uint32_t)gpr[X86_RCX]) {
    case MSR_TSC:
        vcpu->tsc_offset = value - rdtsc();
        backend_load_msrs(vcpu);
        return true;
    case MSR_EFER:
        return write_efer(vcpu, value);
    case MSR_PAT:
        return write_pat(vcpu, value);
    case MSR_SPEC_CTRL:
        return write_spec_ctrl(vcpu, value);
    case MSR_PRED_CMD:
        return write_pred_cmd(value);
    default:
        return read_fixed((uint32_t)gpr[X86_RCX], &value);
    }
}
