/*
 * Follows RFC 826 (ARP), 791 (IP), 792 (ICMP), 768 (UDP), 862 (echo) and 863 (discard). Fragments
 * and packets with IP options are dropped. Nothing on this wire corrupts data, so only the IP
 * header's checksum is verified.
 */
#include "vmm-user/virtio/far_end.h"

#include "abi/traffic.h"
#include "lib/string.h"

#define BIG_16(value) __builtin_bswap16(value)
#define OWN_ADDRESS   __builtin_bswap32(FAR_END_ADDRESS)

enum {
    TYPE_IP = 0x0800,
    TYPE_ARP = 0x0806,
    ARP_ETHERNET = 1,
    ARP_REQUEST = 1,
    ARP_REPLY = 2,
    IP_4_WITHOUT_OPTIONS = 0x45,
    IP_FRAGMENT = 0x3fff,
    IP_TIME_TO_LIVE = 64,
    PROTOCOL_ICMP = 1,
    PROTOCOL_UDP = 17,
    ICMP_ECHO_REPLY = 0,
    ICMP_ECHO = 8,
};

struct PACKED mac {
    uint8_t bytes[MAC_SIZE];
};

struct PACKED ethernet {
    struct mac to, from;
    uint16_t type;
};

struct PACKED arp {
    uint16_t hardware, protocol;
    uint8_t hardware_size, protocol_size;
    uint16_t operation;
    struct PACKED station {
        struct mac mac;
        uint32_t address;
    } sender, target;
};

struct PACKED ip {
    uint8_t version, service;
    uint16_t length, id, fragment;
    uint8_t time_to_live, protocol;
    uint16_t checksum;
    uint32_t from, to;
};

struct PACKED icmp {
    uint8_t type, code;
    uint16_t checksum, id, sequence;
};

struct PACKED udp {
    uint16_t from, to, length, checksum;
};

static const struct mac own_mac = {{0x02, 0x00, 0x0a, 0x00, 0x02, 0x02}};
static uint64_t udp_bytes;

/* In the wire's byte order. It is 0 over bytes that hold their right checksum. */
static uint16_t checksum(const void *data, uint32_t size)
{
    const uint8_t *bytes = data;
    uint32_t sum = 0;

    for (uint32_t i = 0; i < size; i++)
        sum += (uint32_t)bytes[i] << (i % 2 * 8);
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return (uint16_t)~sum;
}

static uint32_t answer_arp(struct arp *arp, uint32_t size)
{
    if (size < sizeof(*arp) || arp->hardware != BIG_16(ARP_ETHERNET) ||
        arp->protocol != BIG_16(TYPE_IP) || arp->operation != BIG_16(ARP_REQUEST) ||
        arp->target.address != OWN_ADDRESS)
        return 0;
    arp->operation = BIG_16(ARP_REPLY);
    arp->target = arp->sender;
    arp->sender = (struct station){own_mac, OWN_ADDRESS};
    return sizeof(*arp);
}

static bool answer_icmp(struct icmp *icmp, uint32_t size)
{
    if (size < sizeof(*icmp) || icmp->type != ICMP_ECHO)
        return false;
    icmp->type = ICMP_ECHO_REPLY;
    icmp->checksum = 0;
    icmp->checksum = checksum(icmp, size);
    return true;
}

/* An echo only swaps addresses and ports, which leaves the UDP checksum as it is. */
static bool answer_udp(struct udp *udp, uint32_t size)
{
    if (size < sizeof(*udp) || BIG_16(udp->length) != size)
        return false;
    uint16_t port = BIG_16(udp->to);

    if (port == FAR_END_ECHO || port == FAR_END_SINK)
        udp_bytes += size - sizeof(*udp);
    udp->to = udp->from;
    udp->from = BIG_16(port);
    return port == FAR_END_ECHO;
}

static uint32_t answer_ip(struct ip *ip, uint32_t size)
{
    if (size < sizeof(*ip) || ip->version != IP_4_WITHOUT_OPTIONS || ip->to != OWN_ADDRESS ||
        (BIG_16(ip->fragment) & IP_FRAGMENT) || checksum(ip, sizeof(*ip)) != 0)
        return 0;
    uint32_t length = BIG_16(ip->length);
    if (length < sizeof(*ip) || length > size)
        return 0;

    void *payload = ip + 1;
    uint32_t payload_size = length - (uint32_t)sizeof(*ip);
    if (!(ip->protocol == PROTOCOL_ICMP && answer_icmp(payload, payload_size)) &&
        !(ip->protocol == PROTOCOL_UDP && answer_udp(payload, payload_size)))
        return 0;
    ip->to = ip->from;
    ip->from = OWN_ADDRESS;
    ip->time_to_live = IP_TIME_TO_LIVE;
    ip->checksum = 0;
    ip->checksum = checksum(ip, sizeof(*ip));
    return length;
}

uint32_t far_end_answer(uint8_t *frame, uint32_t size)
{
    struct ethernet *ethernet = (struct ethernet *)frame;
    uint32_t answer_size = 0;

    if (size < sizeof(*ethernet))
        return 0;
    void *payload = ethernet + 1;
    size -= (uint32_t)sizeof(*ethernet);
    if (ethernet->type == BIG_16(TYPE_ARP))
        answer_size = answer_arp(payload, size);
    else if (ethernet->type == BIG_16(TYPE_IP) && memcmp(&ethernet->to, &own_mac, MAC_SIZE) == 0)
        answer_size = answer_ip(payload, size);
    if (answer_size == 0)
        return 0;
    ethernet->to = ethernet->from;
    ethernet->from = own_mac;
    return (uint32_t)sizeof(*ethernet) + answer_size;
}

uint64_t far_end_udp_bytes(void)
{
    return udp_bytes;
}
