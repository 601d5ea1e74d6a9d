/* Follows Virtio 1.1, "Network Device", with no offloads. */
#include "vmm-user/virtio/net.h"

#include "vmm-user/virtio/far_end.h"

#define FEATURE_MTU BIT(3)
#define FEATURE_MAC BIT(5)

#define LONGEST_PACKET 65562 /* that any set of features allows, with its header */

enum {
    RECEIVE,
    TRANSMIT,
    QUEUE_COUNT,
};

struct header {
    uint8_t flags, gso_type;
    uint16_t header_length, gso_size, checksum_start, checksum_offset, buffer_count;
};

static const struct {
    uint8_t mac[MAC_SIZE];
    uint16_t status, queue_pairs, mtu;
} config = {.mac = {0x02, 0x00, 0x0a, 0x00, 0x02, 0x0f}, .mtu = ETHERNET_MTU};

static struct virtio_device device;

/* As on a wire, a frame for which there is no buffer is lost. */
static void receive(const uint8_t *frame, uint32_t size)
{
    static const struct header header = {.buffer_count = 1};
    uint32_t total = (uint32_t)sizeof(header) + size;
    struct chain buffer;

    if (!virtio_take(&device, RECEIVE, &buffer))
        return;
    if (buffer.readable.count != 0 || buffer.writable.size < total) {
        virtio_fail(&device, "a receive buffer is too small, or not writable");
        return;
    }
    pieces_write(&buffer.writable, 0, &header, sizeof(header));
    pieces_write(&buffer.writable, sizeof(header), frame, size);
    virtio_give_back(&device, RECEIVE, &buffer, total);
}

static void transmit(const struct chain *packet)
{
    uint8_t frame[ETHERNET_FRAME_SIZE];

    if (packet->readable.size < sizeof(struct header) || packet->readable.size > LONGEST_PACKET) {
        virtio_fail(&device, "a packet's length is impossible");
        return;
    }
    uint32_t size = packet->readable.size - (uint32_t)sizeof(struct header);
    uint32_t answer_size = 0;

    if (size <= sizeof(frame)) {
        pieces_read(&packet->readable, sizeof(struct header), frame, size);
        answer_size = far_end_answer(frame, size);
    }
    virtio_give_back(&device, TRANSMIT, packet, 0);
    if (answer_size != 0)
        receive(frame, answer_size);
}

struct virtio_device *net_create(void)
{
    device = (struct virtio_device){
        .name = "virtio-net",
        .type = VIRTIO_NET,
        .offered_features = VIRTIO_VERSION_1 | FEATURE_MAC | FEATURE_MTU,
        .config = &config,
        .config_size = sizeof(config),
        .queue_count = QUEUE_COUNT,
        .request_queue = TRANSMIT,
        .serve = transmit,
    };
    virtio_set_status(&device, 0);
    return &device;
}
