#include "vmm-user/x86/loading.h"

#include "lib/format.h"
#include "lib/string.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/pc/layout.h"

#define HZ_PER_KHZ 1000

/* All of the first MiB is RAM here, but guests expect a PC, which keeps the top of it. */
struct region memory_region(size_t index, uint64_t ram_size)
{
    const uint64_t starts[REGION_COUNT + 1] = {0, PC_LOWER_MEMORY_END, UPPER_MEMORY, ram_size};

    return (struct region){starts[index], starts[index + 1] - starts[index],
                           starts[index] == PC_LOWER_MEMORY_END ? REGION_RESERVED : REGION_RAM};
}

void refuse_problem(const struct vmm_start *start, const char *problem)
{
    if (problem != NULL)
        vmm_stop(VMM_STOP_REFUSED, 0, "cannot boot %s: %s", start->image.name, problem);
}

/* RAM starts out zeroed, but for the tables in the first MiB. */
static void clear(uint64_t address, uint64_t size)
{
    if (address < UPPER_MEMORY)
        memset(guest_memory_at(address, size, VMM_ACCESS_WRITE), 0,
               MIN(size, UPPER_MEMORY - address));
}

void *load_placed(const struct placement *image, const struct vmm_start *start)
{
    const uint8_t *file = (const uint8_t *)start->image.address;

    for (size_t i = 0; i < image->segment_count; i++)
        clear(image->segments[i].address, image->segments[i].memory_size);
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct placed_segment *segment = &image->segments[i];
        guest_memory_write(segment->address, file + segment->file_offset, segment->file_size);
    }
    guest_memory_write(image->initrd_address, (const uint8_t *)start->initrd.address,
                       start->initrd.size);
    return guest_memory_at(image->boot_area, BOOT_AREA_SIZE, VMM_ACCESS_WRITE);
}

/*
 * Linux times the TSC against port reads and ticks, and the ticks against the TSC. Under an
 * emulator it gives up the one, or panics over the other. But every clock here is made from the
 * TSC, so Linux is told its rate and to check neither.
 */
size_t linux_cmdline(char *text, size_t size, const struct vmm_start *start)
{
    return format(text, size, "tsc_early_khz=%lu tsc=reliable no_timer_check %s",
                  start->ticks_per_second / HZ_PER_KHZ, start->cmdline);
}
