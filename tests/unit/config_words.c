/* Splitting configuration text into words, however an editor has saved it. */
#include "lib/formats/words.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#define SPLIT(literal) split(literal, sizeof(literal) - 1)

static struct words words;

/* Gives "LINE:WORD|" for each word. The copy has the exact size, so that a read past it is seen. */
static const char *split(const void *text, size_t size)
{
    static char result[2 * WORD_SIZE];
    uint8_t *copy = malloc(MAX(size, 1));
    size_t length = 0;

    assert_non_null(copy);
    memcpy(copy, text, size);
    result[0] = '\0';
    words_open(&words, (struct config_source){copy, size});
    while (words_next(&words))
        length += (size_t)snprintf(result + length, sizeof(result) - length, "%u:%s|", words.line,
                                   words.word);
    free(copy);
    return result;
}

TEST(spaces_tabs_and_line_ends_separate_words)
{
    assert_string_equal(SPLIT("  a\tb=1 \n\n c"), "1:a|1:b=1|3:c|");
    assert_null(words.error);
}

TEST(an_empty_or_tiny_text_is_no_error)
{
    assert_string_equal(SPLIT(""), "");
    assert_null(words.error);
    assert_string_equal(SPLIT("a"), "1:a|");
    assert_string_equal(SPLIT("\xff\xfe"), "");
    assert_null(words.error);
}

TEST(each_kind_of_line_end_counts_once)
{
    assert_string_equal(SPLIT("a\r\nb\rc\nd\r\n\r\ne"), "1:a|2:b|3:c|4:d|6:e|");
}

TEST(a_comment_runs_from_the_start_of_a_word_to_the_end_of_the_line)
{
    assert_string_equal(SPLIT("# \"x\ra#b # y z\n\"#c\" #"), "2:a#b|3:#c|");
    assert_null(words.error);
}

TEST(a_semicolon_or_two_slashes_start_a_comment_too)
{
    assert_string_equal(SPLIT("; flush=none\na;b ;c\n//d\n/e f//g // h\n\";i\" /"),
                        "2:a|4:/e|4:f//g|5:;i|5:/|");
    assert_string_equal(SPLIT(u"x // y\r\n; z"), "1:x|");
}

TEST(curly_quotes_quote_in_every_encoding)
{
    assert_string_equal(SPLIT("k=\u201ca b\u201d \u201ec d\u201c \u2018e f\u2019 \u201dg h\""),
                        "1:k=a b|1:c d|1:e f|1:g h|");
    assert_string_equal(SPLIT(u"k=\u201ca b\u201d"), "1:k=a b|");
    assert_string_equal(SPLIT("k=\x93x y\x94"), "1:k=x y|");
    assert_string_equal(SPLIT("k=\u201ca b"), "");
    assert_contains(words.error, "not closed");
}

TEST(an_apostrophe_a_quoted_curly_quote_and_letters_with_the_same_bytes_are_kept)
{
    assert_string_equal(SPLIT("it\u2019s \"\u201cx\u201d\" \u00d3\u00e0\U0001f513"),
                        "1:it\u2019s|1:\u201cx\u201d|1:\u00d3\u00e0\U0001f513|");
}

TEST(quotes_keep_spaces_and_are_doubled_to_keep_themselves)
{
    assert_string_equal(SPLIT("k=\"a  b\"c \"d \"\"e\"\"\" \"\" f\\"),
                        "1:k=a  bc|1:d \"e\"|1:|1:f\\|");
}

TEST(a_quote_must_close_on_its_line)
{
    assert_string_equal(SPLIT("a\n\"b\nc\""), "1:a|");
    assert_contains(words.error, "not closed");
    assert_int_equal(words.line, 2);
    assert_string_equal(SPLIT("\"b\"\""), "");
    assert_contains(words.error, "not closed");
}

TEST(utf8_loses_its_mark_and_nothing_else)
{
    assert_string_equal(SPLIT("\xef\xbb\xbfx=\xc3\xa0y"), "1:x=\xc3\xa0y|");
}

TEST(a_no_break_space_separates_words_unless_it_is_quoted)
{
    assert_string_equal(SPLIT("x\xc2\xa0\xc2\xa0y \"\xc2\xa0\"\xc2"), "1:x|1:y|1:\xc2\xa0\xc2|");
}

TEST(utf16_is_read_in_either_order_with_or_without_a_mark)
{
    assert_string_equal(SPLIT("\xff\xfex\0\r\0\n\0y\0"), "1:x|2:y|");
    assert_string_equal(SPLIT("x\0\r\0\n\0y\0"), "1:x|2:y|");
    assert_string_equal(SPLIT("\xfe\xff\0x\0\r\0\n\0y"), "1:x|2:y|");
    assert_string_equal(SPLIT("\0x\0\r\0\n\0y"), "1:x|2:y|");
}

TEST(utf16_becomes_utf8)
{
    assert_string_equal(SPLIT(u"x\u00e9\u20ac\u00a0y"), "1:x\xc3\xa9\xe2\x82\xac|1:y|");
}

TEST(load_options_may_end_in_a_nul_or_half_a_character)
{
    assert_string_equal(SPLIT("x\0\0\0"), "1:x|");
    assert_string_equal(SPLIT("x\0y"), "1:x|");
}

TEST(a_word_that_is_too_long_is_refused_in_any_encoding)
{
    static uint8_t text[2 * WORD_SIZE];

    memset(text, 'x', sizeof(text));
    assert_string_equal(split(text, WORD_SIZE), "");
    assert_contains(words.error, "too long");

    /* Each U+7878 takes three bytes, so there is room for the units but not for their UTF-8. */
    text[1] = 0;
    assert_string_equal(split(text, WORD_SIZE), "");
    assert_contains(words.error, "too long");
}
