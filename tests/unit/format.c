#include "lib/format.h"
#include "tests/unit/unit.h"

static char text[80];

TEST(numbers_cover_their_whole_range)
{
    format(text, sizeof(text), "%u %u %x %x", 0U, UINT32_MAX, 0x10U, UINT32_MAX);
    assert_string_equal(text, "0 4294967295 10 ffffffff");
    format(text, sizeof(text), "%lu %lx", UINT64_MAX, UINT64_MAX);
    assert_string_equal(text, "18446744073709551615 ffffffffffffffff");
}

TEST(text_is_copied_up_to_its_precision)
{
    const char unterminated[] = {'a', 'b'};
    format(text, sizeof(text), "%s|%.*s|%.*s|%c|%%", "one", 2, unterminated, 9, "two", 'c');
    assert_string_equal(text, "one|ab|two|c|%");
}

TEST(output_is_cut_to_fit)
{
    char small[4];
    assert_int_equal(format(small, sizeof(small), "a%u", 12345U), 3);
    assert_string_equal(small, "a12");
    assert_int_equal(format(small, 1, "%s", "abc"), 0);
    assert_string_equal(small, "");
}
