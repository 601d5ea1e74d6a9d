/* A hardware task switch, which VMX leaves to software. */
#ifndef VMM_USER_X86_CPU_TASK_SWITCH_H
#define VMM_USER_X86_CPU_TASK_SWITCH_H

#include "abi/vmm.h"

void task_switch_emulate(const struct x86_task_switch *request);

#endif
