/* Finds key=value words on the command line. */
#include "guest/runtime/runtime.h"
#include "lib/string.h"

struct word {
    const char *text;
    size_t length;
};

static struct word word_at(const char *text)
{
    struct word word = {text, 0};

    while (text[word.length] != '\0' && text[word.length] != ' ')
        word.length++;
    return word;
}

static bool has_key(struct word word, const char *key)
{
    size_t length = strlen(key);
    return word.length > length && memcmp(word.text, key, length) == 0 && word.text[length] == '=';
}

/* The result's text is NULL if the key is absent. */
static struct word find_value(const char *cmdline, const char *key)
{
    size_t key_length = strlen(key);
    struct word value = {NULL, 0};

    while (*cmdline != '\0') {
        struct word word = word_at(cmdline);

        if (has_key(word, key))
            value = word_at(word.text + key_length + 1);
        cmdline += MAX(word.length, 1);
    }
    return value;
}

static noreturn void refuse(const char *key, struct word value, const char *cause)
{
    print("%s=%.*s: %s\n", key, (int)value.length, value.text, cause);
    guest_exit(GUEST_STATUS_BAD_OPTION);
}

/* The first word is the image's name. */
void options_require_known(const char *cmdline, const char *const *keys)
{
    for (cmdline += word_at(cmdline).length; *cmdline != '\0';) {
        struct word word = word_at(cmdline);
        const char *const *key = keys;

        while (*key != NULL && !has_key(word, *key))
            key++;
        if (*key == NULL && word.length > 0) {
            print("%.*s: there is no such option\n", (int)word.length, word.text);
            guest_exit(GUEST_STATUS_BAD_OPTION);
        }
        cmdline += MAX(word.length, 1);
    }
}

bool option_is(const char *cmdline, const char *key, const char *value)
{
    struct word found = find_value(cmdline, key);

    return found.text && found.length == strlen(value) &&
           memcmp(found.text, value, found.length) == 0;
}

uint64_t option_number(const char *cmdline, const char *key, uint64_t fallback)
{
    struct word value = find_value(cmdline, key);
    uint64_t number = 0;

    if (!value.text)
        return fallback;
    if (value.length == 0)
        refuse(key, value, "the number is missing");

    for (size_t i = 0; i < value.length; i++) {
        if (value.text[i] < '0' || value.text[i] > '9')
            refuse(key, value, "not a decimal number");

        uint64_t digit = (uint64_t)(value.text[i] - '0');
        if (number > (UINT64_MAX - digit) / 10)
            refuse(key, value, "the number is too large");
        number = number * 10 + digit;
    }
    return number;
}
