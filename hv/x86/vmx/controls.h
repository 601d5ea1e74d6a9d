/* Chooses the VMX controls from what the CPU offers. Pure code. */
#ifndef HV_X86_VMX_CONTROLS_H
#define HV_X86_VMX_CONTROLS_H

#include "lib/base.h"

enum vmx_control_word {
    VMX_PIN,
    VMX_PRIMARY,
    VMX_SECONDARY,
    VMX_EXIT,
    VMX_ENTRY,
    VMX_EPT, /* not a control, but checked like one */
    VMX_WORD_COUNT,
};

#define VMX_PIN_TIMER         BIT(6)
#define VMX_EXIT_SAVE_TIMER   BIT(22)
#define VMX_PRIMARY_WINDOW    BIT(2)
#define VMX_PRIMARY_SECONDARY BIT(31)
#define VMX_SECONDARY_EPT     BIT(1)
#define VMX_SECONDARY_RDTSCP  BIT(3)
#define VMX_SECONDARY_VPID    BIT(5)
#define VMX_SECONDARY_INVPCID BIT(12)

/*
 * `offered` has the form of the capability MSRs: bits that must be 1 in its low half, bits that
 * may be 1 in its high half. Returns NULL, or the name of the first feature that is missing.
 */
const char *vmx_choose_controls(const uint64_t offered[VMX_WORD_COUNT],
                                uint32_t controls[VMX_WORD_COUNT]);

#endif
