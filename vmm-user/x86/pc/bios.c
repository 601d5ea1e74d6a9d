#include "vmm-user/x86/pc/bios.h"

#include "abi/lab.h"
#include "vmm-user/bus.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/cpu/state.h"
#include "vmm-user/x86/pc/layout.h"

#define PARAGRAPH    16
#define VECTOR_COUNT 256

/* Each vector of real mode leads to an instruction of its own, which writes to this port. */
#define PORT_STUBS 0xef
#define OPCODE_OUT 0xe6
#define STUB_SIZE  2

/* Words of the BIOS data area that kernels read without asking whether there is one. */
static const struct {
    uint16_t address, value;
} data_area[] = {
    {0x400, LAB_PORT_UART},
    {0x40e, PC_LOWER_MEMORY_END / PARAGRAPH}, /* the extended area, which holds the MP table */
    {0x410, 0x0222},                          /* one UART, a colour screen and an FPU */
    {0x413, PC_LOWER_MEMORY_END / KIB},
    {0x449, 3},  /* text mode */
    {0x44a, 80}, /* columns */
    {0x463, PC_PORT_CRT},
};

static void write_word(uint64_t address, uint16_t word)
{
    guest_memory_write(address, &word, sizeof(word));
}

static uint32_t stubs_read(uint16_t offset)
{
    (void)offset;
    return UINT32_MAX;
}

static void stubs_write(uint16_t offset, uint32_t value)
{
    const struct x86_state *state = vmm_get_state();
    uint64_t vector = (state->segment[X86_CS].base + state->rip - PC_BIOS_STUBS) / STUB_SIZE - 1;

    (void)offset;
    (void)value;
    if (vector < VECTOR_COUNT)
        vmm_stop(VMM_STOP_FAULT, 0,
                 "the guest needs a BIOS, which this machine does not have: it went through "
                 "real mode's interrupt vector 0x%lx",
                 vector);
}

void bios_attach(void)
{
    static const struct device device = {PORT_STUBS, 1, 1, stubs_read, stubs_write};

    for (uint64_t vector = 0; vector < VECTOR_COUNT; vector++) {
        write_word(vector * sizeof(uint32_t), (uint16_t)(vector * STUB_SIZE));
        write_word(vector * sizeof(uint32_t) + sizeof(uint16_t), PC_BIOS_STUBS / PARAGRAPH);
        write_word(PC_BIOS_STUBS + vector * STUB_SIZE, OPCODE_OUT | PORT_STUBS << 8);
    }
    for (size_t i = 0; i < COUNT_OF(data_area); i++)
        write_word(data_area[i].address, data_area[i].value);
    bus_attach(&device);
}
