/* Sends back every byte that arrives on the serial port, until Ctrl-D. */
#include "guest/runtime/runtime.h"

#define END_OF_TRANSMISSION 0x04

int guest_main(const char *cmdline)
{
    (void)cmdline;
    for (uint8_t byte = serial_get(); byte != END_OF_TRANSMISSION; byte = serial_get())
        serial_put(byte);
    return 0;
}
