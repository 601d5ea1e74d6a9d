/* Finds the tables as the ACPI Specification says, and uses the hardware that they describe. */
#include "tests/unit/fake_pc.h"

static void assert_sums_to_zero(uint64_t address, uint64_t size)
{
    uint8_t sum = 0;

    for (uint64_t i = 0; i < size; i++)
        sum += ram[address + i];
    assert_int_equal(sum, 0);
}

static uint64_t checked(uint64_t table, const char *signature)
{
    assert_memory_equal(ram + table, signature, 4);
    assert_sums_to_zero(table, peek(table + 4, 4));
    return table;
}

static uint64_t find_table(const char *signature)
{
    const uint8_t *root = memmem(ram + 0xe0000, 0x20000, "RSD PTR ", 8);

    assert_non_null(root);
    uint64_t rsdp = (uint64_t)(root - ram);
    assert_int_equal(rsdp % 16, 0);
    assert_sums_to_zero(rsdp, 20);
    uint64_t entry = checked(peek(rsdp + 16, 4), "RSDT") + 36;
    while (memcmp(ram + peek(entry, 4), signature, 4) != 0)
        entry += 4;
    return checked(peek(entry, 4), signature);
}

#define fadt(offset, size) peek(find_table("FACP") + (offset), size)
#define fadt_port(offset)  ((uint16_t)fadt(offset, 4))

PC_TEST(the_madt_leads_to_both_apics)
{
    uint64_t madt = find_table("APIC");

    assert_int_equal(mmio_read(peek(madt + 36, 4) + 0x30, 4), 0x50014);
    assert_memory_equal(ram + madt + 44, "\0\x08\0\0\x01\0\0\0", 8);
    assert_memory_equal(ram + madt + 52, "\x01\x0c\0\0\0\0\xc0\xfe\0\0\0\0", 12);
    assert_memory_equal(ram + madt + 64, "\x02\x0a\0\0\x02\0\0\0\0\0", 10);
    assert_int_equal(peek(madt + 4, 4), 74);
    assert_int_equal(fadt(36, 4) % 64, 0);
}

PC_TEST(the_sleep_type_in_the_dsdt_powers_off)
{
    uint64_t dsdt = checked(fadt(40, 4), "DSDT");

    assert_memory_equal(ram + dsdt + 36, "\x08_S5_\x12", 6);
    uint32_t type = (uint32_t)peek(dsdt + 46, 4) << 10;
    assert_int_equal(bus_read(fadt_port(64), 2), 1);
    bus_write(fadt_port(64), 2, type);
    bus_write(fadt_port(64), 2, 0x2000 | 3 << 10);
    assert_stops(bus_write(fadt_port(64), 2, 0x2000 | type), VMM_STOP_EXITED, "powered off");
    assert_int_equal(fake.status, 0);
}

PC_TEST(events_can_be_enabled_and_none_happens)
{
    bus_write(fadt_port(56), 4, 0x0120ffff);
    assert_int_equal(bus_read(fadt_port(56), 4), 0x01200000);
}

PC_TEST(the_timer_has_its_rate)
{
    uint32_t before = bus_read(fadt_port(76), 4);

    fake_pass(10 * TICKS_PER_SECOND);
    assert_int_equal(bus_read(fadt_port(76), 4) - before, 35795450);
}

PC_TEST(a_reset_is_no_success)
{
    out8(fadt_port(120), 0xaa);
    assert_stops(out8(fadt_port(120), (uint32_t)fadt(128, 1)), VMM_STOP_FAULT, "reset");
}
