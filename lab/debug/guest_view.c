#include "lab/debug/guest_view.h"

#include "lab/debug/packet.h"
#include "lib/x86.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_SHIFT  12
#define BAD_ADDRESS "E0e" /* EFAULT */

/* As QEMU's description of the target numbers them. */
enum {
    REGISTER_CR0 = 27,
    REGISTER_CR3 = 29,
    REGISTER_CR4 = 30,
    REGISTER_EFER = 32
};

static uint64_t register_value(const struct guest_view *view, unsigned number)
{
    uint64_t value = 0;
    packet_decode(packet_ask(view->stub, "p%x", number), &value, sizeof(value));
    return value;
}

static uint64_t word_at(const struct guest_view *view, uint64_t address, size_t size)
{
    uint64_t word = 0;
    packet_decode(packet_ask(view->stub, "m%lx,%zx", address, size), &word, size);
    return word;
}

static bool is_in_ram(const struct guest_view *view, uint64_t physical)
{
    return physical < view->ram_end - view->ram_start;
}

/* Unlike the VMM's walk, this one checks no rights and sets no bits. UINT64_MAX if it fails. */
static uint64_t translate(const struct guest_view *view, uint64_t linear)
{
    if (!(register_value(view, REGISTER_CR0) & CR0_PG))
        return linear;

    uint64_t cr4 = register_value(view, REGISTER_CR4);
    bool wide = cr4 & CR4_PAE;
    unsigned levels = register_value(view, REGISTER_EFER) & EFER_LMA ? 4 : wide ? 3 : 2;
    size_t entry_size = wide ? sizeof(uint64_t) : sizeof(uint32_t);
    unsigned index_bits = wide ? 9 : 10;
    uint64_t table = round_down(register_value(view, REGISTER_CR3), levels == 3 ? 32 : PAGE_SIZE);

    for (unsigned shift = PAGE_SHIFT + (levels - 1) * index_bits;; shift -= index_bits) {
        uint64_t slot = table + (linear >> shift) % BIT(index_bits) * entry_size;
        uint64_t entry =
            is_in_ram(view, slot) ? word_at(view, view->ram_start + slot, entry_size) : 0;

        if (!(entry & PTE_PRESENT))
            return UINT64_MAX;
        table = entry & PTE_ADDRESS;
        if (shift == PAGE_SHIFT || ((entry & PTE_LARGE) && (cr4 & (CR4_PSE | CR4_PAE))))
            return round_down(table, BIT(shift)) + linear % BIT(shift);
    }
}

/* `data` is the hexadecimal text to write, or NULL to read. */
static const char *transfer(const struct guest_view *view, uint64_t linear, uint64_t size,
                            const char *data)
{
    static char reply[2 * PACKET_MAX_DATA + 1];

    reply[0] = '\0';
    for (uint64_t done = 0, part; done < size; done += part) {
        uint64_t physical = translate(view, linear + done);
        uint64_t at = view->ram_start + physical;

        /* gdb takes a short read, and asks again for the rest. */
        if (!is_in_ram(view, physical))
            return done > 0 && data == NULL ? reply : BAD_ADDRESS;
        part = MIN(size - done, PAGE_SIZE - physical % PAGE_SIZE);
        if (data == NULL)
            snprintf(reply + 2 * done, sizeof(reply) - 2 * done, "%s",
                     packet_ask(view->stub, "m%lx,%lx", at, part));
        else
            packet_ask(view->stub, "M%lx,%lx:%.*s", at, part, (int)(2 * part), data + 2 * done);
    }
    return data == NULL ? reply : "OK";
}

const char *guest_view_answer(const struct guest_view *view, const char *request)
{
    bool writes = request[0] == 'M';
    char *rest = NULL;

    if ((request[0] != 'm' && !writes) || view->ram_end == 0 ||
        word_at(view, view->host_address, sizeof(view->host_word)) == view->host_word)
        return NULL;

    uint64_t linear = strtoull(request + 1, &rest, 16);
    uint64_t size = *rest == ',' ? strtoull(rest + 1, &rest, 16) : 0;
    if (size == 0 || size > PACKET_MAX_DATA ||
        (writes && (*rest != ':' || strlen(rest + 1) != 2 * size)))
        return BAD_ADDRESS;

    packet_ask(view->stub, "Qqemu.PhyMemMode:1");
    const char *reply = transfer(view, linear, size, writes ? rest + 1 : NULL);
    packet_ask(view->stub, "Qqemu.PhyMemMode:0");
    return reply;
}
