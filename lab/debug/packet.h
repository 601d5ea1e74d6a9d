/* The framing of gdb's remote protocol: $TEXT#CHECKSUM. */
#ifndef LAB_DEBUG_PACKET_H
#define LAB_DEBUG_PACKET_H

#include "lib/base.h"

#define PACKET_SIZE     8192 /* twice what QEMU announces */
#define PACKET_MAX_DATA 2048 /* bytes of memory in one packet */

struct packet {
    enum {
        PACKET_OUTSIDE,
        PACKET_TEXT,
        PACKET_CHECKSUM_HIGH,
        PACKET_CHECKSUM_LOW
    } place;
    size_t size;
    char text[PACKET_SIZE];
};

/* Returns true if this byte ends a packet. A local socket loses nothing, so no sum is checked. */
bool packet_add(struct packet *packet, char byte);

/* A peer that has gone is no error here: the next read shows it. */
void packet_send(int socket, const char *text);
void packet_send_bytes(int socket, const char *bytes, size_t size);

/* Both wait for a packet, the second after sending one. It is "" if the peer has gone. */
const char *packet_receive(int socket);
const char *packet_ask(int socket, const char *pattern, ...) PRINTF_LIKE(2);

/* True if `hex` is exactly `size` bytes. */
bool packet_decode(const char *hex, void *bytes, size_t size);

#endif
