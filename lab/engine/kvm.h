/* This machine's own KVM. */
#ifndef LAB_ENGINE_KVM_H
#define LAB_ENGINE_KVM_H

#include "lab/system/files.h"

struct path kvm_device(void);

/* NULL if it can be opened, else why not and how to mend that. */
const char *kvm_device_problem(void);

#endif
