#include "service/history/text_codes.h"

#include <string.h>

#define BYTE_OPENING "<<0x"
#define CHARACTER_OPENING "<<U+"
#define CLOSING ">>"

enum { OPENING_LENGTH = sizeof BYTE_OPENING - 1, MAX_DIGITS = 6 };

/* The length of the code that begins at `at`, or 0. Only what encoding could have written counts as one. */
static size_t read_code(const char *at, bool *is_byte, gunichar *value)
{
    *is_byte = strncmp(at, BYTE_OPENING, OPENING_LENGTH) == 0;
    if (!*is_byte && strncmp(at, CHARACTER_OPENING, OPENING_LENGTH) != 0)
        return 0;
    const size_t digits = strspn(at + OPENING_LENGTH, "0123456789ABCDEF");
    if (digits == 0 || digits > MAX_DIGITS || strncmp(at + OPENING_LENGTH + digits, CLOSING, strlen(CLOSING)) != 0)
        return 0;
    *value = (gunichar)g_ascii_strtoull(at + OPENING_LENGTH, NULL, 16);
    const bool valid =
        *is_byte ? *value == '<' || (*value >= 0x80 && *value <= 0xFF) : *value >= 0x80 && g_unichar_validate(*value);
    return valid ? OPENING_LENGTH + digits + strlen(CLOSING) : 0;
}

static void append_byte_code(GString *out, char byte)
{
    g_string_append_printf(out, BYTE_OPENING "%02X" CLOSING, (unsigned char)byte);
}

/* A text that itself looks like a code has its first bracket coded, so that it is not decoded. */
static void append_ascii(GString *out, const char *at)
{
    bool is_byte = false;
    gunichar value = 0;
    if (*at == '<' && read_code(at, &is_byte, &value) > 0)
        append_byte_code(out, *at);
    else
        g_string_append_c(out, *at);
}

char *text_codes_encode(const char *text, GHashTable *storable, bool *coded)
{
    GString *out = g_string_sized_new(strlen(text));
    *coded = false;
    for (const char *at = text; *at != '\0';) {
        if ((unsigned char)*at < 0x80) {
            append_ascii(out, at++);
            continue;
        }
        const gunichar character = g_utf8_get_char_validated(at, -1);
        if (!g_unichar_validate(character)) {
            append_byte_code(out, *at++);
            *coded = true;
            continue;
        }
        const bool is_storable = !storable || g_hash_table_lookup(storable, GUINT_TO_POINTER(character));
        if (is_storable)
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, CHARACTER_OPENING "%04X" CLOSING, character);
        *coded = *coded || !is_storable;
        at = g_utf8_next_char(at);
    }
    return g_string_free(out, false);
}

char *text_codes_decode(const char *stored)
{
    if (!strstr(stored, "<<"))
        return g_strdup(stored);
    GString *out = g_string_new(NULL);
    while (*stored != '\0') {
        bool is_byte = false;
        gunichar value = 0;
        const size_t length = read_code(stored, &is_byte, &value);
        if (length == 0)
            g_string_append_c(out, *stored);
        else if (is_byte)
            g_string_append_c(out, (char)value);
        else
            g_string_append_unichar(out, value);
        stored += MAX(length, 1);
    }
    return g_string_free(out, false);
}
