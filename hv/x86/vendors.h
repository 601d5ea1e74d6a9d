/* The two implementations of backend.h. */
#ifndef HV_X86_VENDORS_H
#define HV_X86_VENDORS_H

#include "hv/x86/backend.h"

#define FOR_BOTH_VENDORS(name) __typeof__(backend_##name) vmx_##name, svm_##name

FOR_BOTH_VENDORS(enable);
FOR_BOTH_VENDORS(create);
FOR_BOTH_VENDORS(load);
FOR_BOTH_VENDORS(destroy);
FOR_BOTH_VENDORS(run);
FOR_BOTH_VENDORS(retire);
FOR_BOTH_VENDORS(skip);
FOR_BOTH_VENDORS(raise);
FOR_BOTH_VENDORS(interrupt);
FOR_BOTH_VENDORS(get_state);
FOR_BOTH_VENDORS(set_state);
FOR_BOTH_VENDORS(cr4);
FOR_BOTH_VENDORS(load_msrs);
__typeof__(backend_preempt_after) vmx_preempt_after;

#endif
