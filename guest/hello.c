/* The smallest useful guest: greets, shows its command line, and exits with status=N. */
#include "guest/runtime/runtime.h"

int guest_main(const char *cmdline)
{
    uint64_t status = option_number(cmdline, "status", 0);

    if (status > UINT8_MAX) {
        print("status=%lu: the highest status is %u\n", status, UINT8_MAX);
        return GUEST_STATUS_BAD_OPTION;
    }
    print("Hello from the guest\nCommand line: %s\n", cmdline);
    return (int)status;
}
