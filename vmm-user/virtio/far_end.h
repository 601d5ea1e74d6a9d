/* The one other host on the guest's network. It answers ARP and ping, and has a UDP echo and sink.
 */
#ifndef VMM_USER_VIRTIO_FAR_END_H
#define VMM_USER_VIRTIO_FAR_END_H

#include "lib/base.h"

#define MAC_SIZE            6
#define ETHERNET_MTU        1500
#define ETHERNET_FRAME_SIZE (14 + ETHERNET_MTU)

/* Turns the frame into its answer, which is never longer. Returns that one's size, or 0 for none.
 */
uint32_t far_end_answer(uint8_t *frame, uint32_t size);

/* The payload that both UDP services have taken so far. */
uint64_t far_end_udp_bytes(void);

#endif
