/* The hypervisor's calls as C functions. abi/vmm.h says what each one does. */
#ifndef VMM_USER_CALLS_H
#define VMM_USER_CALLS_H

#include "abi/vmm.h"
#include "lib/x86.h"

/* The page shared with the hypervisor. It must be set before anything below is used. */
extern struct vmm_record *vmm_record;

void vmm_log(const char *pattern, ...) PRINTF_LIKE(1);
noreturn void vmm_stop(enum vmm_stop stop, uint8_t status, const char *pattern, ...) PRINTF_LIKE(3);

#if __STDC_HOSTED__
/* On the host, a unit test plays the hypervisor. */
int64_t vmm_call(enum vmm_call call, uint64_t first, uint64_t second, uint64_t third);
#define vmm_call_without_arguments(call) vmm_call(call, 0, 0, 0)
#else
static inline int64_t vmm_call(enum vmm_call call, uint64_t first, uint64_t second, uint64_t third)
{
    int64_t result = call;
    __asm__ volatile("int %[vector]"
                     : "+a"(result)
                     : [vector] "i"(VMM_CALL_VECTOR), "D"(first), "S"(second), "d"(third)
                     : "memory");
    return result;
}

/* Saves every exit the three instructions that would load unused arguments. */
static inline int64_t vmm_call_without_arguments(enum vmm_call call)
{
    int64_t result = call;
    __asm__ volatile("int %[vector]" : "+a"(result) : [vector] "i"(VMM_CALL_VECTOR) : "memory");
    return result;
}
#endif

static inline void vmm_require(int64_t result, const char *action)
{
    if (UNLIKELY(result != VMM_OK))
        vmm_stop(VMM_STOP_FAULT, 0, "the hypervisor refused to %s (error -%lu)", action,
                 -(uint64_t)result);
}

static inline void vmm_run(void)
{
    vmm_require(vmm_call_without_arguments(VMM_CALL_RUN), "run the guest");
}

static inline const struct x86_state *vmm_get_state(void)
{
    vmm_require(vmm_call_without_arguments(VMM_CALL_GET_STATE), "report the guest's state");
    return &vmm_record->state.x86;
}

static inline void vmm_set_state(const struct x86_state *state)
{
    vmm_record->state.x86 = *state;
    vmm_require(vmm_call_without_arguments(VMM_CALL_SET_STATE), "load the guest's state");
}

static inline void vmm_skip(uint8_t length)
{
    vmm_require(vmm_call(VMM_CALL_SKIP, length, 0, 0), "retire an instruction");
}

static inline void vmm_raise(enum x86_vector vector, uint32_t error_code, uint64_t cr2)
{
    vmm_require(vmm_call(VMM_CALL_EXCEPTION, vector, error_code, cr2), "raise an exception");
}

static inline void vmm_console_put(uint8_t byte)
{
    vmm_require(vmm_call(VMM_CALL_CONSOLE_PUT, byte, 0, 0), "write to the console");
}

/* Returns false if no byte has arrived. */
static inline bool vmm_console_get(uint8_t *byte)
{
    int64_t result = vmm_call_without_arguments(VMM_CALL_CONSOLE_GET);
    if (result == VMM_ERROR_EMPTY)
        return false;
    vmm_require(MIN(result, VMM_OK), "read the console");
    *byte = (uint8_t)result;
    return true;
}

#endif
