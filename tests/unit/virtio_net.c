/* Against Virtio 1.1, "Network Device", and the RFCs of the far end. */
#include "tests/unit/fake_virtio_driver.h"
#include "vmm-user/virtio/far_end.h"

#include <stdlib.h>

#define GUEST_MAC "\x02\x00\x0a\x00\x02\x0f"
#define FAR_MAC   "\x02\x00\x0a\x00\x02\x02"
#define GUEST_IP  "\x0a\x00\x02\x0f"
#define FAR_IP    "\x0a\x00\x02\x02"
#define OUTWARD   FAR_MAC GUEST_MAC "\x08\x00"
#define INWARD    GUEST_MAC FAR_MAC "\x08\x00"
#define ARP       "\x08\x06\x00\x01\x08\x00\x06\x04\x00"
#define UDP_IP    "\x45\x00\x00\x1e\x00\x01\x40\x00\x40\x11\x22\xbe"
#define ICMP_IP   "\x45\x00\x00\x1d\x00\x01\x40\x00\x40\x01\x22\xcf"

#define ARP_REQUEST                                                                                \
    "\xff\xff\xff\xff\xff\xff" GUEST_MAC ARP "\x01" GUEST_MAC GUEST_IP "\0\0\0\0\0\0"
#define PING         OUTWARD ICMP_IP GUEST_IP FAR_IP "\x08\x00\x7f\xfc\x00\x01\x00\x02x"
#define UDP_TO(port) OUTWARD UDP_IP GUEST_IP FAR_IP "\x80\x00\x00" port "\x00\x0a\xff\x58hi"

#define INBOX (BUFFER + PAGE_SIZE)

static void send_frame(const char *frame, uint32_t size)
{
    memcpy(ram + BUFFER + 12, frame, size);
    offer(NET, 1, {BUFFER, 12 + size, 0, 0});
}

static void start_with_inbox(void)
{
    start_device(NET);
    offer(NET, 0, {INBOX, 1526, WRITE, 0});
}

#define send(frame) send_frame(frame, sizeof(frame) - 1)

#define assert_received(frame)                                                                     \
    do {                                                                                           \
        assert_int_equal(used_length(NET, 0, 0), 12 + sizeof(frame) - 1);                          \
        assert_memory_equal(ram + INBOX, "\0\0\0\0\0\0\0\0\0\0\x01\0" frame, 11 + sizeof(frame));  \
    } while (0)

PC_TEST(it_has_an_address_and_an_mtu)
{
    assert_int_equal(mmio_read(region(NET, CONFIG), 4), 0x000a0002);
    assert_int_equal(mmio_read(region(NET, CONFIG) + 10, 2), 1500);
}

PC_TEST(arp_is_answered_for_the_far_end_alone)
{
    start_with_inbox();
    send(ARP_REQUEST GUEST_IP);
    assert_int_equal(used_count(NET, 0), 0);
    send(ARP_REQUEST FAR_IP);
    assert_received(GUEST_MAC FAR_MAC ARP "\x02" FAR_MAC FAR_IP GUEST_MAC GUEST_IP);
    assert_int_equal(used_count(NET, 1), 2);
}

PC_TEST(a_ping_is_answered)
{
    start_with_inbox();
    send(PING "padding");
    assert_received(INWARD ICMP_IP FAR_IP GUEST_IP "\x00\x00\x87\xfc\x00\x01\x00\x02x");
}

PC_TEST(port_7_echoes_and_port_9_only_counts)
{
    uint64_t before = far_end_udp_bytes();

    start_with_inbox();
    send(UDP_TO("\x08"));
    send(UDP_TO("\x09"));
    assert_int_equal(used_count(NET, 0), 0);
    send(UDP_TO("\x07"));
    assert_received(INWARD UDP_IP FAR_IP GUEST_IP "\x00\x07\x80\x00\x00\x0a\xff\x58hi");
    assert_int_equal(far_end_udp_bytes() - before, 4);
}

PC_TEST(an_answer_with_no_buffer_and_a_giant_frame_are_dropped)
{
    start_device(NET);
    send(PING);
    offer(NET, 1, {BUFFER, 9000, 0, 0});
    assert_int_equal(used_count(NET, 1), 2);
    assert_int_equal(status_of(NET), READY);
}

/* In a block of just its size, so that the sanitiser sees a read past the end. */
static uint32_t answer_size(const char *frame, uint32_t size, size_t flipped)
{
    uint8_t *copy = memcpy(malloc(size), frame, size);

    if (flipped < size)
        copy[flipped] ^= 0x20;
    uint32_t answer = far_end_answer(copy, size);
    free(copy);
    return answer;
}

PC_TEST(a_short_or_damaged_frame_gets_no_answer)
{
    for (uint32_t size = 1; size < 42; size++) {
        assert_int_equal(answer_size(ARP_REQUEST FAR_IP, size, SIZE_MAX), 0);
        assert_int_equal(answer_size(PING, size, SIZE_MAX), 0);
    }
    assert_int_equal(answer_size(UDP_TO("\x07"), 44, SIZE_MAX), 44);
    assert_int_equal(answer_size(UDP_TO("\x07"), 44, 39), 0);
    for (size_t flipped = 12; flipped < 34; flipped++)
        assert_int_equal(answer_size(UDP_TO("\x07"), 44, flipped), 0);
}
