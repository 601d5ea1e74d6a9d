/* What the VMM, the traffic program inside Linux and the lab agree on. */
#ifndef ABI_TRAFFIC_H
#define ABI_TRAFFIC_H

/* One byte. The boot option trace=window traces only while the window is open. */
#define WINDOW_PORT  0x610
#define WINDOW_OPEN  1
#define WINDOW_MUTED 2 /* serial output is counted and dropped, whether or not it is open */

/* The VMM logs this when a window closes, with the bytes that each device has moved in it. */
#define WINDOW_LOG "window serial=%lu block=%lu udp=%lu"

/* The far end of the network, and its two UDP services. */
#define FAR_END_ADDRESS 0x0a000202 /* 10.0.2.2 */
#define FAR_END_ECHO    7
#define FAR_END_SINK    9

/* The benchmark's three kinds of traffic, as lap numbers. */
#define TRAFFIC_SERIAL 1
#define TRAFFIC_BLOCK  2
#define TRAFFIC_UDP    3

/* How often each is written in the window, and with how many bytes. */
#define TRAFFIC_SERIAL_WRITES 1
#define TRAFFIC_SERIAL_SIZE   256
#define TRAFFIC_BLOCK_WRITES  8
#define TRAFFIC_BLOCK_SIZE    4096
#define TRAFFIC_UDP_WRITES    16
#define TRAFFIC_UDP_SIZE      1472

#endif
