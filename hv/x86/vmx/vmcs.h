/* Intel VMX: the VMCS and its controls. Intel SDM volume 3, "Field Encoding in VMCS". */
#ifndef HV_X86_VMX_VMCS_H
#define HV_X86_VMX_VMCS_H

#include "lib/x86.h"

/* The fields of the eight guest segments are SEGMENT_STRIDE apart, in x86_segment_name order. */
#define SEGMENT_STRIDE 2

enum vmcs_field {
    VMCS_VPID = 0x0000,
    VMCS_GUEST_SELECTOR = 0x0800,
    VMCS_HOST_CS = 0x0c02,
    VMCS_HOST_TR = 0x0c0c,
    VMCS_MSR_BITMAP = 0x2004,
    VMCS_TSC_OFFSET = 0x2010,
    VMCS_EPT_POINTER = 0x201a,
    VMCS_GUEST_PHYSICAL = 0x2400,
    VMCS_LINK_POINTER = 0x2800,
    VMCS_GUEST_PAT = 0x2804,
    VMCS_GUEST_EFER = 0x2806,
    VMCS_GUEST_PAE_ENTRY = 0x280a,
    VMCS_HOST_PAT = 0x2c00,
    VMCS_HOST_EFER = 0x2c02,
    VMCS_PIN_CONTROLS = 0x4000,
    VMCS_PRIMARY_CONTROLS = 0x4002,
    VMCS_EXCEPTION_BITMAP = 0x4004,
    VMCS_EXIT_CONTROLS = 0x400c,
    VMCS_ENTRY_CONTROLS = 0x4012,
    VMCS_ENTRY_EVENT = 0x4016,
    VMCS_ENTRY_ERROR_CODE = 0x4018,
    VMCS_ENTRY_LENGTH = 0x401a,
    VMCS_SECONDARY_CONTROLS = 0x401e,
    VMCS_INSTRUCTION_ERROR = 0x4400,
    VMCS_EXIT_REASON = 0x4402,
    VMCS_EXIT_EVENT = 0x4404,
    VMCS_INTERRUPTED_EVENT = 0x4408,
    VMCS_INTERRUPTED_ERROR_CODE = 0x440a,
    VMCS_INSTRUCTION_LENGTH = 0x440c,
    VMCS_GUEST_LIMIT = 0x4800,
    VMCS_GUEST_GDT_LIMIT = 0x4810,
    VMCS_GUEST_IDT_LIMIT = 0x4812,
    VMCS_GUEST_ATTRIBUTES = 0x4814,
    VMCS_GUEST_BLOCKING = 0x4824,
    VMCS_TIMER = 0x482e,
    VMCS_CR0_MASK = 0x6000,
    VMCS_CR4_MASK = 0x6002,
    VMCS_CR0_SHADOW = 0x6004,
    VMCS_CR4_SHADOW = 0x6006,
    VMCS_QUALIFICATION = 0x6400,
    VMCS_GUEST_CR0 = 0x6800,
    VMCS_GUEST_CR3 = 0x6802,
    VMCS_GUEST_CR4 = 0x6804,
    VMCS_GUEST_BASE = 0x6806,
    VMCS_GUEST_GDT_BASE = 0x6816,
    VMCS_GUEST_IDT_BASE = 0x6818,
    VMCS_GUEST_DR7 = 0x681a,
    VMCS_GUEST_RSP = 0x681c,
    VMCS_GUEST_RIP = 0x681e,
    VMCS_GUEST_RFLAGS = 0x6820,
    VMCS_GUEST_PENDING_DEBUG = 0x6822,
    VMCS_HOST_CR0 = 0x6c00,
    VMCS_HOST_CR3 = 0x6c02,
    VMCS_HOST_CR4 = 0x6c04,
    VMCS_HOST_TR_BASE = 0x6c0a,
    VMCS_HOST_GDT_BASE = 0x6c0c,
    VMCS_HOST_IDT_BASE = 0x6c0e,
    VMCS_HOST_RIP = 0x6c16,
};

enum vmx_error {
    VMX_ERROR_BAD_CONTROLS = 7,
    VMX_ERROR_BAD_HOST_STATE = 8,
};

#define ENTRY_LONG_MODE_GUEST  BIT(9)
#define VMX_REASON_TASK_SWITCH 9

/*
 * Control-register bits that the guest sees only in a shadow. VMX needs NE and VMXE set; CD and NW
 * would slow the host too; without MCE a machine check would shut the CPU down.
 */
#define CR0_FORCED   CR0_NE
#define CR0_SHADOWED (CR0_FORCED | CR0_CD | CR0_NW)
#define CR4_FORCED   (CR4_VMXE | CR4_MCE)

/* Every field used here exists on any CPU that controls.c accepts, so neither can fail. */
static inline uint64_t vmread(uint64_t field)
{
    uint64_t value;
    __asm__ volatile("vmread %1, %0" : "=r"(value) : "r"(field) : "cc");
    return value;
}

static inline void vmwrite(uint64_t field, uint64_t value)
{
    __asm__ volatile("vmwrite %1, %0" : : "r"(field), "r"(value) : "cc");
}

enum vmx_control_word {
    VMX_PIN,
    VMX_PRIMARY,
    VMX_SECONDARY,
    VMX_EXIT,
    VMX_ENTRY,
    VMX_EPT, /* not a control, but checked like one */
    VMX_WORD_COUNT,
};

#define VMX_PIN_TIMER          BIT(6)
#define VMX_EXIT_SAVE_TIMER    BIT(22)
#define VMX_PRIMARY_WINDOW     BIT(2)
#define VMX_PRIMARY_NMI_WINDOW BIT(22)
#define VMX_PRIMARY_WINDOWS    (VMX_PRIMARY_WINDOW | VMX_PRIMARY_NMI_WINDOW)
#define VMX_PRIMARY_SECONDARY  BIT(31)
#define VMX_SECONDARY_EPT      BIT(1)
#define VMX_SECONDARY_RDTSCP   BIT(3)
#define VMX_SECONDARY_VPID     BIT(5)
#define VMX_SECONDARY_INVPCID  BIT(12)

/*
 * `offered` has the form of the capability MSRs: bits that must be 1 in its low half, bits that
 * may be 1 in its high half. Returns NULL, or the name of the first feature that is missing.
 */
const char *vmx_choose_controls(const uint64_t offered[VMX_WORD_COUNT],
                                uint32_t controls[VMX_WORD_COUNT]);

/* Asks for the exits of the VMX_PRIMARY_WINDOWS in `windows`, or no longer. */
void vmx_await(uint64_t windows, bool wanted);

/* Hands an intercepted #DB or #AC back to the guest. */
void vmx_reflect(uint64_t event);

/* Where the CPU comes back to, and where vmx_enter goes if it never left. */
extern const uint8_t vmx_exit[];
noreturn void vmx_entry_refused(void);

#endif
