#include "lib/formats/words.h"

#define END_OF_TEXT         UINT32_MAX
#define BYTE_ORDER_MARK     0xfeff
#define NO_BREAK_SPACE      0xa0
#define NO_BREAK_SPACE_LEAD 0xc2 /* in UTF-8 */

static size_t unit_size(const struct words *words)
{
    return words->encoding == ENCODING_UTF8 ? 1 : 2;
}

/* A byte of UTF-8 or a unit of UTF-16. */
static uint32_t peek(const struct words *words)
{
    if (words->position + unit_size(words) > words->source.size)
        return END_OF_TEXT;
    const uint8_t *at = words->source.bytes + words->position;
    if (words->encoding == ENCODING_UTF8)
        return at[0];
    bool low_first = words->encoding == ENCODING_UTF16_LE;
    return (uint32_t)at[low_first] << 8 | at[!low_first];
}

static void advance(struct words *words)
{
    words->position += unit_size(words);
}

static bool is_line_end(uint32_t c)
{
    return c == '\n' || c == '\r' || c == END_OF_TEXT;
}

/* Text that is copied from a web page has these in place of spaces. */
static bool at_utf8_no_break_space(const struct words *words)
{
    return words->encoding == ENCODING_UTF8 && words->position + 2 <= words->source.size &&
           words->source.bytes[words->position] == NO_BREAK_SPACE_LEAD &&
           words->source.bytes[words->position + 1] == NO_BREAK_SPACE;
}

static bool is_space(const struct words *words, uint32_t c)
{
    return c == ' ' || c == '\t' || c == '\0' || is_line_end(c) || at_utf8_no_break_space(words) ||
           (c == NO_BREAK_SPACE && words->encoding != ENCODING_UTF8);
}

void words_open(struct words *words, struct config_source source)
{
    const uint8_t *b = source.bytes;
    words->source = source;
    words->position = 0;
    words->line = 1;
    words->error = NULL;

    /* Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII. */
    words->encoding = ENCODING_UTF8;
    if (source.size >= 2 && ((b[0] == 0xff && b[1] == 0xfe) || b[1] == 0))
        words->encoding = ENCODING_UTF16_LE;
    else if (source.size >= 2 && ((b[0] == 0xfe && b[1] == 0xff) || b[0] == 0))
        words->encoding = ENCODING_UTF16_BE;

    if (peek(words) == BYTE_ORDER_MARK)
        advance(words);
    else if (source.size >= 3 && b[0] == 0xef && b[1] == 0xbb && b[2] == 0xbf)
        words->position = 3;
}

static void skip_space_and_comments(struct words *words)
{
    bool in_comment = false;
    for (uint32_t c = peek(words); c != END_OF_TEXT; c = peek(words)) {
        in_comment = c == '#' || (in_comment && !is_line_end(c));
        if (!in_comment && !is_space(words, c))
            return;
        if (at_utf8_no_break_space(words))
            advance(words);
        advance(words);
        if (c == '\n' || (c == '\r' && peek(words) != '\n'))
            words->line++;
    }
}

/* Stores `c` as UTF-8, and returns the number of bytes: at most 3. */
static size_t store(const struct words *words, char *to, uint32_t c)
{
    if (c < 0x80 || words->encoding == ENCODING_UTF8) {
        to[0] = (char)c;
        return 1;
    }
    size_t count = c < 0x800 ? 2 : 3;
    for (size_t i = count - 1; i > 0; i--, c >>= 6)
        to[i] = (char)(0x80 | (c & 0x3f));
    to[0] = (char)((count == 2 ? 0xc0 : 0xe0) | c);
    return count;
}

bool words_next(struct words *words)
{
    skip_space_and_comments(words);
    if (peek(words) == END_OF_TEXT)
        return false;

    size_t length = 0;
    bool quoted = false;
    for (uint32_t c = peek(words); quoted || !is_space(words, c); c = peek(words)) {
        if (is_line_end(c)) {
            words->error = "a quotation mark is not closed";
            return false;
        }
        if (length + 3 >= WORD_SIZE) {
            words->error = "a word is too long";
            return false;
        }
        advance(words);
        words->ends_in_sign = c == '=';
        if (c == '"' && quoted && peek(words) == '"') {
            advance(words);
            words->word[length++] = '"';
        } else if (c == '"') {
            quoted = !quoted;
        } else {
            length += store(words, words->word + length, c);
        }
    }
    words->word[length] = '\0';
    return true;
}
