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
    SPECTRE_V2_IBRS,
    SPECTRE_V2_EIBRS,
};

/* For spectre_v2_user=, which here decides STIBP. */
enum stibp_option {
    STIBP_AUTO,
    STIBP_OFF,
    STIBP_ON,
};

/* For retbleed= and spec_rstack_overflow=, the two flaws of return prediction. */
enum return_option {
    RETURN_DEFAULT,
    RETURN_OFF,
    RETURN_IBPB, /* on every VM exit */
};

/* Who attacks whom. mitigations= chooses the attacks to defend against. */
enum attack_vector {
    ATTACK_USER_KERNEL = 1 << 0,
    ATTACK_USER_USER = 1 << 1,
    ATTACK_GUEST_HOST = 1 << 2,
    ATTACK_GUEST_GUEST = 1 << 3,
    ATTACK_ALL = (1 << 4) - 1,
};

struct policy_options {
    enum vmscape_option vmscape;
    enum spectre_v2_option spectre_v2;
    enum stibp_option stibp;
    enum return_option retbleed, srso;
    uint32_t vectors;                  /* the attack vectors that are on */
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
