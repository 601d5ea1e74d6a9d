#include "vmm-user/guest_memory.h"

#include "lib/string.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_pc.h"

static uint8_t *ram_start;
static uint64_t ram_size;
static uint64_t ram_base;

void guest_memory_init(void *ram, uint64_t size)
{
    ram_start = ram;
    ram_size = size;
}

void guest_memory_move(uint64_t base)
{
    ram_base = base;
}

void *guest_memory_find(uint64_t address, uint64_t size)
{
    uint64_t offset = address - ram_base;
    return range_fits(offset, size, ram_size) ? ram_start + offset : NULL;
}

void *guest_memory_at(uint64_t address, uint64_t size, enum vmm_access access)
{
    uint64_t offset = address - ram_base;
    if (!range_fits(offset, size, ram_size))
        guest_memory_fault(ram_base + MAX(offset, ram_size), access);
    return ram_start + offset;
}

void guest_memory_write(uint64_t address, const void *bytes, uint64_t size)
{
    if (size != 0)
        memcpy(guest_memory_at(address, size, VMM_ACCESS_WRITE), bytes, size);
}

noreturn void guest_memory_fault(uint64_t address, enum vmm_access access)
{
    const char *action = access == VMM_ACCESS_WRITE  ? "write to"
                         : access == VMM_ACCESS_READ ? "read from"
                                                     : "fetch an instruction from";
    vmm_stop(VMM_STOP_FAULT, 0,
             "the guest tried to %s address 0x%lx, outside its %lu MiB of RAM, at %s 0x%lx", action,
             address, ram_size / MIB, guest_pc_name, guest_pc());
}
