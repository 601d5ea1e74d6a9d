/* What guest/runtime/runtime.h needs of the machine, on arm64. */
#include "guest/runtime/runtime.h"

#include "abi/smccc.h"
#include "guest/runtime/lab_io.h"
#include "lib/pl011.h"

static void wait_while(uint32_t flag)
{
    while (device_read(LAB_ARM64_UART + PL011_FLAGS) & flag)
        continue;
}

void serial_put(uint8_t byte)
{
    wait_while(PL011_NO_ROOM_TO_PUT);
    device_write(LAB_ARM64_UART + PL011_DATA, byte);
}

uint8_t serial_get(void)
{
    wait_while(PL011_NOTHING_TO_GET);
    return (uint8_t)device_read(LAB_ARM64_UART + PL011_DATA);
}

/* Plain QEMU ignores the port, and is then turned off. */
void guest_exit(uint8_t status)
{
    outl(LAB_PORT_EXIT, status);
    for (;;)
        CALL_SERVICE(hvc, PSCI_SYSTEM_OFF, 0);
}
