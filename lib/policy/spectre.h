/*
 * What Linux chooses against the flaws beside VMSCAPE: Spectre v2, Retbleed and SRSO. Those choices
 * protect ring 0, and some of them change the choice of flush.
 */
#ifndef LIB_POLICY_SPECTRE_H
#define LIB_POLICY_SPECTRE_H

#include "lib/policy/options.h"

enum ring0_mode {
    RING0_NOT_AFFECTED,
    RING0_OFF,
    RING0_RETPOLINES, /* having no indirect branch does as well */
    RING0_LEGACY_IBRS,
    RING0_EIBRS,
    RING0_AUTO_IBRS,
};

struct spectre_choices {
    enum ring0_mode ring0;
    const char *ring0_note; /* why spectre_v2= was not followed, or NULL */
    enum retbleed_mode retbleed;
    enum srso_mode srso;
    bool smt_off;        /* the options keep sibling threads from running */
    bool stibp;          /* always on, if there is a sibling */
    bool clears_on_exit; /* Linux runs the short BHB clear after every VM exit */
};

struct spectre_choices spectre_choose(const struct cpu_facts *cpu,
                                      const struct policy_options *options);

#endif
