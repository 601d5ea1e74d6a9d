#include "vmm-user/calls.h"

#include "lib/format.h"

struct vmm_record *vmm_record;

void vmm_log(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    vformat(vmm_record->text, sizeof(vmm_record->text), pattern, arguments);
    va_end(arguments);

    vmm_require(vmm_call_without_arguments(VMM_CALL_LOG), "write to the log");
}

noreturn void vmm_stop(enum vmm_stop stop, uint8_t status, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    vformat(vmm_record->text, sizeof(vmm_record->text), pattern, arguments);
    va_end(arguments);

    vmm_call(VMM_CALL_STOP, stop, status, 0);
    __builtin_trap(); /* should the call be refused, a fault also ends the VMM */
}
