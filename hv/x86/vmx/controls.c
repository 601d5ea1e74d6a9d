/* Intel SDM volume 3, "VM-Execution Control Fields" and "VMX Capability Reporting Facility". */
#include "hv/x86/vmx/vmcs.h"

#define OPTIONAL NULL

static const struct {
    enum vmx_control_word word;
    uint64_t bits;
    const char *name;
} wanted[] = {
    {VMX_PIN, BIT(0), "exits on interrupts"},
    {VMX_PIN, BIT(3), "exits on NMIs"},
    {VMX_PIN, BIT(5), "virtual NMIs"},
    {VMX_PIN, VMX_PIN_TIMER, OPTIONAL},
    {VMX_EXIT, VMX_EXIT_SAVE_TIMER, OPTIONAL},
    {VMX_PRIMARY, VMX_PRIMARY_WINDOW, "exits when the guest can take an interrupt"},
    {VMX_PRIMARY, VMX_PRIMARY_NMI_WINDOW, "exits when the guest can take an NMI"},
    {VMX_PRIMARY, BIT(3), "a TSC offset"},
    {VMX_PRIMARY, BIT(7), "exits on HLT"},
    {VMX_PRIMARY, BIT(10) | BIT(29), "exits on MWAIT and MONITOR"},
    {VMX_PRIMARY, BIT(11), "exits on RDPMC"},
    {VMX_PRIMARY, BIT(19) | BIT(20), "exits on CR8"},
    {VMX_PRIMARY, BIT(24), "exits on port I/O"},
    {VMX_PRIMARY, BIT(28), "MSR bitmaps"},
    {VMX_PRIMARY, VMX_PRIMARY_SECONDARY, "secondary controls"},
    {VMX_SECONDARY, VMX_SECONDARY_EPT, "EPT"},
    {VMX_SECONDARY, BIT(7), "unrestricted guests"},
    {VMX_SECONDARY, BIT(6), OPTIONAL}, /* exits on WBINVD */
    {VMX_SECONDARY, VMX_SECONDARY_RDTSCP, OPTIONAL},
    {VMX_SECONDARY, VMX_SECONDARY_VPID, OPTIONAL},
    {VMX_SECONDARY, VMX_SECONDARY_INVPCID, OPTIONAL},
    {VMX_EXIT, BIT(2), "saving the debug controls"},
    {VMX_EXIT, BIT(9), "a 64-bit host"},
    {VMX_EXIT, BIT(19), "loading the host's PAT"},
    {VMX_EXIT, BIT(20) | BIT(21), "switching EFER on exit"},
    {VMX_ENTRY, BIT(2), "loading the debug controls"},
    {VMX_ENTRY, BIT(14), "loading the guest's PAT"},
    {VMX_ENTRY, BIT(15), "loading the guest's EFER"},
    {VMX_EPT, BIT(6), "four-level EPT"},
    {VMX_EPT, BIT(14), "write-back EPT tables"},
    {VMX_EPT, BIT(16), "2 MiB EPT pages"},
    {VMX_EPT, BIT(20) | BIT(26), "INVEPT of all contexts"},
};

const char *vmx_choose_controls(const uint64_t offered[VMX_WORD_COUNT],
                                uint32_t controls[VMX_WORD_COUNT])
{
    for (size_t word = 0; word < VMX_WORD_COUNT; word++)
        controls[word] = (uint32_t)offered[word];

    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if ((offered[wanted[i].word] >> 32 & wanted[i].bits) == wanted[i].bits)
            controls[wanted[i].word] |= (uint32_t)wanted[i].bits;
        else if (wanted[i].name != OPTIONAL)
            return wanted[i].name;
    }
    return NULL;
}
