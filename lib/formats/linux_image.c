/* Follows "The Linux/x86 Boot Protocol", in the kernel's documentation. */
#include "lib/formats/linux_image.h"

#include "lib/format.h"
#include "lib/string.h"

#define FIELD_AT(name) (LINUX_HEADER_OFFSET + offsetof(struct linux_header, name))

#define MAGIC               "HdrS"
#define SECTOR_SIZE         UINT64_C(512)
#define PARAGRAPH_SIZE      UINT64_C(16)
#define DEFAULT_SETUP_SECTS 4
#define LOADED_HIGH         0x01
#define USUAL_ADDRESS       MIB
#define HEADER_LIMIT        0x290 /* where the next field of the boot parameters starts */

#define OLD_INITRD_MAX   0x37ffffff
#define OLD_CMDLINE_SIZE 255

/* The version that brought each field. */
enum {
    HAS_CMD_LINE_PTR = 0x202,
    HAS_INITRD_MAX = 0x203,
    HAS_LONG_SYSSIZE = 0x204,
    HAS_RELOCATABLE = 0x205,
    HAS_CMDLINE_SIZE = 0x206,
    HAS_INIT_SIZE = 0x20a,
    HAS_KERNEL_INFO = 0x20f,
};

_Static_assert(FIELD_AT(init_size) == 0x260, "the protocol fixes every offset");

bool linux_image_recognise(const uint8_t *file, uint64_t size)
{
    return size >= FIELD_AT(version) && memcmp(file + FIELD_AT(header), MAGIC, strlen(MAGIC)) == 0;
}

static const char *refuse(struct linux_image *image, const char *pattern, ...) PRINTF_LIKE(2);
static const char *refuse(struct linux_image *image, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    vformat(image->problem, sizeof(image->problem), pattern, arguments);
    va_end(arguments);
    return image->problem;
}

/* An older header has code where the later fields are. */
static void fill_in_defaults(struct linux_header *header)
{
    if (header->setup_sects == 0)
        header->setup_sects = DEFAULT_SETUP_SECTS;
    if (header->version < HAS_INITRD_MAX)
        header->initrd_addr_max = OLD_INITRD_MAX;
    if (header->version < HAS_LONG_SYSSIZE)
        header->syssize = 0;
    if (header->version < HAS_RELOCATABLE)
        header->relocatable_kernel = 0;
    if (header->version < HAS_CMDLINE_SIZE)
        header->cmdline_size = OLD_CMDLINE_SIZE;
    if (header->version < HAS_INIT_SIZE) {
        header->pref_address = 0;
        header->init_size = 0;
    }
}

static const char *find_kernel(struct linux_image *image, const struct linux_header *header,
                               uint64_t size)
{
    image->header_size =
        MIN(FIELD_AT(header) + header->jump_distance, HEADER_LIMIT) - LINUX_HEADER_OFFSET;
    image->file_offset = (header->setup_sects + 1U) * SECTOR_SIZE;

    /* The last paragraph need not be whole. */
    uint64_t expected = image->file_offset + MAX(header->syssize, 1U) * PARAGRAPH_SIZE;
    if (round_up(size, PARAGRAPH_SIZE) < expected)
        return refuse(image, "it is cut off: its Linux header promises %lu bytes, and it has %lu",
                      expected, size);
    image->file_size = size - image->file_offset;
    return NULL;
}

static uint64_t whole_mib(uint64_t bytes)
{
    return round_up(bytes, MIB) / MIB;
}

/* A kernel that cannot be relocated is loaded at 1 MiB, and then moves to its preferred address. */
static const char *plan_memory(struct linux_image *image, const struct linux_header *header,
                               uint64_t ram_size, uint64_t initrd_size)
{
    if (header->pref_address > UINT32_MAX)
        return "it asks to be loaded above 4 GiB";
    uint64_t runs_at = MAX(header->pref_address, USUAL_ADDRESS);
    image->address = header->relocatable_kernel ? runs_at : USUAL_ADDRESS;
    if (header->relocatable_kernel && header->kernel_alignment != 0)
        runs_at += (header->kernel_alignment - runs_at % header->kernel_alignment) %
                   header->kernel_alignment;

    /* code32_start is the entry point for an image that lies at the usual address. */
    uint64_t entry_offset = header->code32_start - USUAL_ADDRESS;
    image->entry = image->address + (entry_offset < image->file_size ? entry_offset : 0);

    uint64_t end =
        round_up(MAX(image->address + image->file_size, runs_at + header->init_size), PAGE_SIZE);
    uint64_t needed = end + round_up(initrd_size, PAGE_SIZE);
    if (needed > ram_size)
        return refuse(image, "it is too large: %s at least %lu MiB to start, and the guest has %lu",
                      initrd_size != 0 ? "with its initrd it needs" : "it needs", whole_mib(needed),
                      ram_size / MIB);

    uint64_t top = round_down(MIN(ram_size, header->initrd_addr_max + UINT64_C(1)), PAGE_SIZE);
    if (initrd_size != 0 && needed > top)
        return refuse(image, "it takes an initrd only below %lu MiB, where this one does not fit",
                      top / MIB);
    image->initrd_address = initrd_size != 0 ? round_down(top - initrd_size, PAGE_SIZE) : 0;
    return NULL;
}

const char *linux_image_read(struct linux_image *image, const uint8_t *file, uint64_t size,
                             uint64_t ram_size, uint64_t initrd_size, const char *cmdline)
{
    struct linux_header header;

    if (size < HEADER_LIMIT)
        return "it is cut off inside its Linux header";
    memcpy(&header, file + LINUX_HEADER_OFFSET, sizeof(header));
    if (header.version < HAS_CMD_LINE_PTR)
        return "it uses a version of the Linux boot protocol before 2.02";
    if (!(header.loadflags & LOADED_HIGH))
        return "it is a zImage, which needs a BIOS; only a bzImage can boot";
    fill_in_defaults(&header);

    const char *problem = find_kernel(image, &header, size);
    if (problem != NULL)
        return problem;
    if (strlen(cmdline) > header.cmdline_size)
        return refuse(image, "it takes a command line of at most %u bytes", header.cmdline_size);
    image->cmdline_limit = header.cmdline_size;
    image->is_recent_linux = header.version >= HAS_KERNEL_INFO && header.kernel_version != 0;
    return plan_memory(image, &header, MIN(ram_size, UINT32_MAX), initrd_size);
}
