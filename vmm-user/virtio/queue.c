/* Follows Virtio 1.1, "Split Virtqueues". The guest never runs meanwhile, so no barrier is needed.
 */
#include "vmm-user/virtio/queue.h"

#include "lib/string.h"
#include "vmm-user/guest_memory.h"

enum {
    DESCRIPTOR_NEXT = 1,
    DESCRIPTOR_WRITE = 2,
    DESCRIPTOR_INDIRECT = 4,
    AVAILABLE_NO_INTERRUPT = 1,
};

struct virtqueue_descriptor {
    uint64_t address;
    uint32_t length;
    uint16_t flags, next;
};

struct virtqueue_available {
    uint16_t flags, index;
    uint16_t ring[];
};

struct virtqueue_used {
    uint16_t flags, index;
    struct {
        uint32_t head, written;
    } ring[];
};

static void *find_area(const struct virtqueue *queue, enum virtqueue_area area, uint64_t alignment,
                       uint64_t head_size, uint64_t entry_size)
{
    if (queue->areas[area] % alignment != 0)
        return NULL;
    return guest_memory_find(queue->areas[area], head_size + queue->size * entry_size);
}

const char *virtqueue_enable(struct virtqueue *queue)
{
    if (queue->size == 0 || queue->size > VIRTQUEUE_MAX_SIZE || (queue->size & (queue->size - 1)))
        return "a queue's size is not a power of two within the limit";

    queue->descriptors =
        find_area(queue, VIRTQUEUE_DESCRIPTORS, 16, 0, sizeof(*queue->descriptors));
    queue->available = find_area(queue, VIRTQUEUE_AVAILABLE, 2, sizeof(*queue->available),
                                 sizeof(queue->available->ring[0]));
    queue->used =
        find_area(queue, VIRTQUEUE_USED, 4, sizeof(*queue->used), sizeof(queue->used->ring[0]));
    if (queue->descriptors == NULL || queue->available == NULL || queue->used == NULL)
        return "a queue is misaligned or outside the guest's RAM";
    queue->enabled = true;
    return NULL;
}

bool virtqueue_has_chain(const struct virtqueue *queue)
{
    return queue->available->index != queue->next_available;
}

static const char *add_piece(struct chain *chain, const struct virtqueue_descriptor *descriptor)
{
    bool writable = descriptor->flags & DESCRIPTOR_WRITE;
    struct pieces *pieces = writable ? &chain->writable : &chain->readable;
    uint8_t *bytes = guest_memory_find(descriptor->address, descriptor->length);

    if (descriptor->flags & DESCRIPTOR_INDIRECT)
        return "a descriptor is indirect, which was not offered";
    if (guest_memory_find(descriptor->address, 0) == NULL)
        return "a buffer is outside the guest's RAM";
    if (bytes == NULL)
        return "a buffer's length runs past the end of the guest's RAM";
    if (descriptor->length > UINT32_MAX - chain->readable.size - chain->writable.size)
        return "a chain's length is 4 GiB or more";
    if (!writable && chain->writable.count != 0)
        return "a buffer to read follows one to write";
    pieces->piece[pieces->count++] = (struct piece){bytes, descriptor->length};
    pieces->size += descriptor->length;
    return NULL;
}

const char *virtqueue_take(struct virtqueue *queue, struct chain *chain)
{
    if ((uint16_t)(queue->available->index - queue->next_available) > queue->size)
        return "more chains are offered than the queue holds";
    uint16_t index = queue->available->ring[queue->next_available++ % queue->size];

    chain->head = index;
    chain->readable.size = chain->readable.count = 0;
    chain->writable.size = chain->writable.count = 0;
    for (unsigned taken = 0; taken < queue->size; taken++) {
        if (index >= queue->size)
            return "a descriptor's number is outside the queue";
        struct virtqueue_descriptor descriptor = queue->descriptors[index];
        const char *problem = add_piece(chain, &descriptor);
        if (problem != NULL || !(descriptor.flags & DESCRIPTOR_NEXT))
            return problem;
        index = descriptor.next;
    }
    return "a chain of descriptors loops";
}

bool virtqueue_give_back(struct virtqueue *queue, const struct chain *chain, uint32_t written)
{
    unsigned at = queue->next_used++ % queue->size;

    queue->used->ring[at].head = chain->head;
    queue->used->ring[at].written = written;
    queue->used->index = queue->next_used;
    return !(queue->available->flags & AVAILABLE_NO_INTERRUPT);
}

/* One of `to` and `from` is NULL. */
static void copy(const struct pieces *pieces, uint32_t offset, uint8_t *to, const uint8_t *from,
                 uint32_t size)
{
    for (uint32_t i = 0, done = 0; i < pieces->count && done < size; i++) {
        const struct piece *piece = &pieces->piece[i];
        uint32_t skipped = MIN(offset, piece->size);
        uint32_t part = MIN(piece->size - skipped, size - done);

        if (to != NULL)
            memcpy(to + done, piece->bytes + skipped, part);
        else if (from != NULL)
            memcpy(piece->bytes + skipped, from + done, part);
        offset -= skipped;
        done += part;
    }
}

void pieces_read(const struct pieces *pieces, uint32_t offset, void *to, uint32_t size)
{
    copy(pieces, offset, to, NULL, size);
}

void pieces_write(const struct pieces *pieces, uint32_t offset, const void *from, uint32_t size)
{
    copy(pieces, offset, NULL, from, size);
}
