/* Follows Virtio 1.1, "Block Device". */
#include "vmm-user/virtio/block.h"

#define SECTOR_SIZE     512
#define FEATURE_SEG_MAX BIT(2)
#define SERIAL_SIZE     20
#define REQUESTS        0

enum request_type {
    REQUEST_READ = 0,
    REQUEST_WRITE = 1,
    REQUEST_FLUSH = 4,
    REQUEST_SERIAL = 8,
};

enum request_status {
    STATUS_OK = 0,
    STATUS_IO_ERROR = 1,
    STATUS_UNSUPPORTED = 2,
};

struct header {
    uint32_t type, reserved;
    uint64_t sector;
};

static struct config {
    uint64_t sectors;
    uint32_t size_max, seg_max;
} config;

static struct disk {
    uint8_t *bytes;
    uint64_t size;
    uint8_t padding[SECTOR_SIZE];
    uint64_t moved;
} disk;

static struct virtio_device device;

static void move(const struct chain *request, bool writing, uint32_t offset, uint8_t *place,
                 uint32_t size)
{
    if (writing)
        pieces_read(&request->readable, (uint32_t)sizeof(struct header) + offset, place, size);
    else
        pieces_write(&request->writable, offset, place, size);
}

static enum request_status transfer(const struct chain *request, bool writing, uint64_t sector,
                                    uint32_t size)
{
    if (size % SECTOR_SIZE != 0 || !range_fits(sector, size / SECTOR_SIZE, config.sectors))
        return STATUS_IO_ERROR;
    uint64_t start = MIN(sector * SECTOR_SIZE, disk.size);
    uint32_t in_file = (uint32_t)MIN(size, disk.size - start);

    move(request, writing, 0, disk.bytes + start, in_file);
    move(request, writing, in_file, disk.padding, size - in_file);
    disk.moved += size;
    return STATUS_OK;
}

/* The last writable byte is for the status, and `room` is what comes before it. */
static void serve(const struct chain *request)
{
    static const char serial[SERIAL_SIZE] = "airlock";
    struct header header;

    if (request->readable.size < sizeof(header) || request->writable.size == 0) {
        virtio_fail(&device, "a request lacks its header or its status");
        return;
    }
    pieces_read(&request->readable, 0, &header, sizeof(header));
    uint32_t room = request->writable.size - 1;
    uint32_t filled = 0;
    uint8_t status = STATUS_OK;

    if (header.type == REQUEST_READ) {
        status = (uint8_t)transfer(request, false, header.sector, room);
        filled = status == STATUS_OK ? room : 0;
    } else if (header.type == REQUEST_WRITE) {
        status = (uint8_t)transfer(request, true, header.sector,
                                   request->readable.size - (uint32_t)sizeof(header));
    } else if (header.type == REQUEST_SERIAL) {
        filled = MIN(room, SERIAL_SIZE);
        pieces_write(&request->writable, 0, serial, filled);
    } else if (header.type != REQUEST_FLUSH) {
        status = STATUS_UNSUPPORTED;
    }
    pieces_write(&request->writable, room, &status, sizeof(status));
    virtio_give_back(&device, REQUESTS, request, filled == room ? room + 1 : filled);
}

struct virtio_device *block_create(uint8_t *bytes, uint64_t size)
{
    disk = (struct disk){.bytes = bytes, .size = size};
    config = (struct config){
        .sectors = round_up(size, SECTOR_SIZE) / SECTOR_SIZE,
        .seg_max = VIRTQUEUE_MAX_SIZE - 2, /* the header and the status take one each */
    };
    device = (struct virtio_device){
        .name = "virtio-blk",
        .type = VIRTIO_BLOCK,
        .offered_features = VIRTIO_VERSION_1 | FEATURE_SEG_MAX,
        .config = &config,
        .config_size = sizeof(config),
        .queue_count = 1,
        .request_queue = REQUESTS,
        .serve = serve,
    };
    virtio_set_status(&device, 0);
    return &device;
}

uint64_t block_bytes_moved(void)
{
    return disk.moved;
}
