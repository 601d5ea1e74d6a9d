/* Like a real forwarder it picks each packet's handler by an indirect call, which IBRS slows. */
#include "vmm-user/packets.h"

#include "abi/lab.h"
#include "vmm-user/calls.h"
#include "vmm-user/timer.h"

#define QUEUE_LENGTH           16
#define NANOSECONDS_PER_SECOND 1000000000

struct packet {
    uint32_t source, destination;
    uint32_t hops;
    uint32_t checksum;
};

static struct packet queue[QUEUE_LENGTH];

static void forward(struct packet *packet)
{
    packet->hops++;
}

static void reflect(struct packet *packet)
{
    uint32_t source = packet->source;

    packet->source = packet->destination;
    packet->destination = source;
}

static void translate(struct packet *packet)
{
    packet->source += packet->hops;
}

static void seal(struct packet *packet)
{
    packet->checksum = ~(packet->source + packet->destination + packet->hops);
}

static void (*const volatile handlers[])(struct packet *packet) = {forward, reflect, translate,
                                                                   seal};

static void packets_write(uint16_t offset, uint32_t count)
{
    uint64_t start = vmm_ticks();

    (void)offset;
    for (uint32_t i = 0; i < count; i++) {
        for (size_t stage = 0; stage < COUNT_OF(handlers); stage++)
            handlers[stage](&queue[i % QUEUE_LENGTH]);
    }
    uint64_t elapsed = ticks_to_periods(vmm_ticks() - start, NANOSECONDS_PER_SECOND);
    vmm_log(LAB_LOG_PACKETS "%lu a second",
            (uint64_t)count * NANOSECONDS_PER_SECOND / MAX(elapsed, 1));
}

static uint32_t packets_read(uint16_t offset)
{
    (void)offset;
    return UINT32_MAX;
}

const struct device packets_device = {
    .first_port = LAB_PORT_PACKETS,
    .port_count = sizeof(uint32_t),
    .width = sizeof(uint32_t),
    .read = packets_read,
    .write = packets_write,
};
