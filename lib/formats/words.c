#include "lib/formats/words.h"

#include "lib/string.h"

#define END_OF_TEXT     UINT32_MAX
#define BYTE_ORDER_MARK 0xfeff
#define NO_BREAK_SPACE  0xa0 /* text that is copied from a web page has these in place of spaces */

/* What a word processor makes of quotation marks. */
#define LEFT_SINGLE  0x2018
#define RIGHT_SINGLE 0x2019
#define LEFT_DOUBLE  0x201c
#define RIGHT_DOUBLE 0x201d
#define LOW_DOUBLE   0x201e

#define WINDOWS_FIRST_QUOTE 0x91 /* Windows-1252 has the first four from here on */

#define UTF8_LONGEST 4

struct character {
    uint32_t code;
    size_t size; /* in the source */
};

static struct character utf8_at(const uint8_t *at, size_t left)
{
    static const uint16_t windows_quotes[] = {LEFT_SINGLE, RIGHT_SINGLE, LEFT_DOUBLE, RIGHT_DOUBLE};
    size_t size = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : at[0] >= 0xc2 ? 2 : 1;
    uint32_t code = at[0] & (0x7fU >> size);
    size_t good = 1;

    for (; good < MIN(size, left) && (at[good] & 0xc0) == 0x80; good++)
        code = code << 6 | (at[good] & 0x3fU);
    if (good == size && code >= 0x80)
        return (struct character){code, size};

    uint32_t quote = at[0] - (uint32_t)WINDOWS_FIRST_QUOTE;
    return (struct character){quote < COUNT_OF(windows_quotes) ? windows_quotes[quote] : at[0], 1};
}

static struct character character_at(const struct words *words, size_t position)
{
    size_t left = words->source.size - position;
    bool low_first = words->encoding == ENCODING_UTF16_LE;

    if (left < (words->encoding == ENCODING_UTF8 ? 1U : 2U))
        return (struct character){END_OF_TEXT, 0};
    const uint8_t *at = words->source.bytes + position;
    if (words->encoding == ENCODING_UTF8)
        return utf8_at(at, left);
    return (struct character){(uint32_t)at[low_first] << 8 | at[!low_first], 2};
}

static uint32_t peek(const struct words *words)
{
    return character_at(words, words->position).code;
}

static void advance(struct words *words)
{
    words->position += character_at(words, words->position).size;
}

static bool is_line_end(uint32_t c)
{
    return c == '\n' || c == '\r' || c == END_OF_TEXT;
}

static bool is_space(uint32_t c)
{
    return c == ' ' || c == '\t' || c == '\0' || c == NO_BREAK_SPACE || is_line_end(c);
}

void words_open(struct words *words, struct config_source source)
{
    const uint8_t *b = source.bytes;
    words->source = source;
    words->takes_any_text = NULL;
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
}

/* Whichever sign someone is used to, the words after it must not take effect. */
static bool at_comment(const struct words *words)
{
    struct character c = character_at(words, words->position);

    return c.code == '#' || c.code == ';' ||
           (c.code == '/' && character_at(words, words->position + c.size).code == '/');
}

static void skip_space_and_comments(struct words *words)
{
    bool in_comment = false;
    for (uint32_t c = peek(words); c != END_OF_TEXT; c = peek(words)) {
        in_comment = at_comment(words) || (in_comment && !is_line_end(c));
        if (!in_comment && !is_space(c))
            return;
        advance(words);
        if (c == '\n' || (c == '\r' && peek(words) != '\n'))
            words->line++;
    }
}

/* Stores the next character as UTF-8, and returns the number of bytes. */
static size_t store(const struct words *words, char *to)
{
    struct character c = character_at(words, words->position);

    if (words->encoding == ENCODING_UTF8) {
        memcpy(to, words->source.bytes + words->position, c.size);
        return c.size;
    }
    size_t count = c.code < 0x80 ? 1 : c.code < 0x800 ? 2 : 3;
    for (size_t i = count - 1; i > 0; i--, c.code >>= 6)
        to[i] = (char)(0x80 | (c.code & 0x3f));
    to[0] = (char)((count == 1 ? 0 : count == 2 ? 0xc0 : 0xe0) | c.code);
    return count;
}

size_t words_copy_rest(struct words *words, char *to)
{
    size_t size = 0;

    for (; peek(words) != END_OF_TEXT; advance(words))
        size += store(words, to + size);
    return size;
}

static bool is_double_quote(uint32_t c)
{
    return c == '"' || c == LEFT_DOUBLE || c == RIGHT_DOUBLE || c == LOW_DOUBLE;
}

/* Between straight marks the curly ones are ordinary text, so that any value can be written. */
static bool closes(uint32_t opener, uint32_t c)
{
    if (opener == LEFT_SINGLE)
        return c == RIGHT_SINGLE;
    return opener == '"' ? c == '"' : is_double_quote(c);
}

static bool ends_word(const struct words *words, uint32_t c, size_t length)
{
    struct text value = {words->word, words->word + length};

    if (c != ';')
        return is_space(c);
    return words->takes_any_text == NULL || !words->takes_any_text(text_split(&value, '='));
}

bool words_next(struct words *words)
{
    skip_space_and_comments(words);
    if (peek(words) == END_OF_TEXT)
        return false;

    size_t length = 0;
    uint32_t opener = 0; /* of the quotation that we are in */
    for (uint32_t c = peek(words); opener != 0 || !ends_word(words, c, length); c = peek(words)) {
        if (is_line_end(c) || length + UTF8_LONGEST >= WORD_SIZE) {
            words->error = is_line_end(c) ? "a quotation mark is not closed" : "a word is too long";
            return false;
        }
        bool opening = opener == 0 && (is_double_quote(c) || c == LEFT_SINGLE);
        bool closing = opener != 0 && closes(opener, c);

        if (!opening && !closing)
            length += store(words, words->word + length);
        advance(words);
        words->ends_in_sign = c == '=';
        if (closing && c == '"' && peek(words) == '"') {
            words->word[length++] = '"';
            advance(words);
        } else if (opening || closing) {
            opener = opening ? c : 0;
        }
    }
    words->word[length] = '\0';
    return true;
}
