/* The boot options that bear on the decision. */
#ifndef LIB_POLICY_OPTIONS_H
#define LIB_POLICY_OPTIONS_H

#include "lib/policy/profiles.h"

enum vmscape_option {
    VMSCAPE_AUTO,
    VMSCAPE_OFF,
    VMSCAPE_IBPB,
    VMSCAPE_ON,    /* auto, even if the guest-to-host attack vector is off */
    VMSCAPE_FORCE, /* on, even if the CPU is not known to be affected */
};

enum spectre_v2_option {
    SPECTRE_V2_AUTO,
    SPECTRE_V2_OFF,
    SPECTRE_V2_ON,
    SPECTRE_V2_RETPOLINE,
    SPECTRE_V2_LFENCE,
    SPECTRE_V2_IBRS,
    SPECTRE_V2_EIBRS,
    SPECTRE_V2_EIBRS_RETPOLINE,
};

/* For spectre_v2_user=, which here decides STIBP. */
enum stibp_option {
    STIBP_AUTO,
    STIBP_OFF,
    STIBP_ON,
    STIBP_FOR_EACH_TASK,
};

/* For spectre_bhi=. Its values "on" and "vmexit" are alike after a VM exit. */
enum bhi_option {
    BHI_AUTO,
    BHI_OFF,
    BHI_ON,
};

/* The two flaws of return prediction: what is asked for, and then what is chosen. */
enum retbleed_mode {
    RETBLEED_AUTO, /* as a choice: IBRS, if there is any */
    RETBLEED_OFF,
    RETBLEED_UNRET,
    RETBLEED_IBPB,
    RETBLEED_STUFF,
};

enum srso_mode {
    SRSO_AUTO, /* never a choice */
    SRSO_OFF,
    SRSO_MICROCODE, /* nothing but the full IBPB, wherever one is issued anyway */
    SRSO_SAFE_RET,
    SRSO_IBPB, /* on every entry to Linux's kernel */
    SRSO_IBPB_ON_EXIT,
    SRSO_REDUCED_SPECULATION, /* only a choice: the CPU's stand-in for SRSO_IBPB_ON_EXIT */
};

/* Who attacks whom. mitigations= chooses the attacks to defend against. */
enum attack_vector {
    ATTACK_USER_KERNEL = 1 << 0,
    ATTACK_USER_USER = 1 << 1,
    ATTACK_GUEST_HOST = 1 << 2,
    ATTACK_GUEST_GUEST = 1 << 3,
    ATTACK_CROSS_THREAD = 1 << 4,
    ATTACK_ALL = (1 << 5) - 1,
};

struct policy_options {
    enum vmscape_option vmscape;
    enum spectre_v2_option spectre_v2;
    enum stibp_option stibp;
    enum bhi_option bhi;
    enum retbleed_mode retbleed;
    enum srso_mode srso;
    bool vmscape_forced, retbleed_forced; /* the CPU counts as affected */
    bool nospectre_v2;
    uint32_t vectors; /* the attack vectors that are on */

    /* SMT is turned off: at once, for good, for any leak that the CPU has, or for one of these. */
    bool nosmt, nosmt_force, auto_nosmt;
    uint32_t nosmt_for;
    uint32_t unmitigated; /* leaks that are no reason to */

    const struct cpu_profile *profile; /* or NULL */
    bool has_flush;
    enum defence flush;
    enum architecture architecture; /* the profile's, if there is one */

    /* arm64, where Linux knows no attack vectors. */
    bool mitigations_off, nospectre_bhb, spectre_bse;
};

/* Sets what needs no deciding, and adds to `decision->ignored`. On failure, `decision->error` says
 * why. */
bool policy_options_parse(struct policy_options *options, struct decision *decision,
                          enum architecture architecture, const char *text);

#endif
