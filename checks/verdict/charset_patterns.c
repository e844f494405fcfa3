#include "checks/verdict/charset_patterns.h"

#include "checks/plan/charset_sql.h"

#include <errno.h>

/* Unlike GLib's test, it allows NULs. */
static bool is_utf8(const CanonicalValue *text)
{
    const char *end = text->data + text->length;
    for (const char *at = text->data; !g_utf8_validate_len(at, (gsize)(end - at), &at); at++)
        if (*at != '\0')
            return false;
    return true;
}

/* Whether a valid text is what Latin-1 or cp1252 makes of the bytes. If only one does, `*traits` says which. */
static bool reads_as(const CanonicalValue *bytes, const CanonicalValue *text, uint32_t *traits)
{
    const char *at = text->data;
    const char *end = at + text->length;
    bool latin1 = true;
    bool cp1252 = true;
    size_t read = 0;
    for (; read < bytes->length && at < end && (latin1 || cp1252); read++, at = g_utf8_next_char(at)) {
        latin1 = latin1 && g_utf8_get_char(at) == (uint8_t)bytes->data[read];
        cp1252 = cp1252 && g_utf8_get_char(at) == cp1252_character((uint8_t)bytes->data[read]);
    }
    *traits = !latin1 ? TRAIT_CP1252 : !cp1252 ? TRAIT_LATIN1 : 0;
    return (latin1 || cp1252) && read == bytes->length && at == end;
}

/* Of two valid texts. */
static bool has_controls_for(const CanonicalValue *original, const CanonicalValue *converted)
{
    const char *from = original->data;
    const char *to = converted->data;
    const char *from_end = from + original->length;
    const char *to_end = to + converted->length;
    for (; from < from_end && to < to_end; from = g_utf8_next_char(from), to = g_utf8_next_char(to)) {
        const gunichar character = g_utf8_get_char(to);
        if (g_utf8_get_char(from) != (character <= UINT8_MAX ? cp1252_character((uint8_t)character) : character))
            return false;
    }
    return from == from_end && to == to_end;
}

static size_t count_substitutes(const CanonicalValue *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += text->data[i] == '?' || (text->length - i >= 3 && memcmp(text->data + i, "\xEF\xBF\xBD", 3) == 0);
    return count;
}

/* Converts a piece at a time, since the values may be large. */
static bool is_in_gbk(const CanonicalValue *bytes, const CanonicalValue *text)
{
    GIConv converter = g_iconv_open("GB18030", "UTF-8");
    if (converter == (GIConv)-1)
        return false;
    char *in = (char *)text->data;
    gsize in_left = text->length;
    size_t matched = 0;
    bool same = true;
    while (same && in_left > 0) {
        char piece[4096];
        char *out = piece;
        gsize room = sizeof piece;
        const gsize converted = g_iconv(converter, &in, &in_left, &out, &room);
        const size_t length = sizeof piece - room;
        same = (converted != (gsize)-1 || errno == E2BIG) && length <= bytes->length - matched &&
               memcmp(piece, bytes->data + matched, length) == 0;
        matched += length;
    }
    g_iconv_close(converter);
    return same && matched == bytes->length;
}

/* UTF-8 read as a one-byte character set has a character for each byte; read as GBK, it is what GBK makes of it. */
static bool is_encoded_twice(const CanonicalValue *source, const CanonicalValue *target, size_t ascii)
{
    if (target->length <= ascii || memcmp(source->data, target->data, ascii) != 0 ||
        !g_utf8_validate_len(target->data, target->length, NULL))
        return false;
    if (g_utf8_get_char(target->data + ascii) == (uint8_t)source->data[ascii] &&
        (size_t)g_utf8_strlen(target->data, (gssize)target->length) == source->length)
        return true;
    return is_in_gbk(source, target);
}

ValueChange charset_conversion_of(const CanonicalValue *original, const CanonicalValue *converted)
{
    if (!is_utf8(original))
        return (ValueChange){0};
    uint32_t traits = 0;
    if (!is_utf8(converted)) {
        if (reads_as(converted, original, &traits))
            return (ValueChange){.pattern = PATTERN_RAW_BYTES, .traits = traits, .conclusive = true};
        if (is_in_gbk(converted, original))
            return (ValueChange){.pattern = PATTERN_RAW_BYTES, .traits = TRAIT_GBK, .conclusive = true};
        return (ValueChange){0};
    }
    if (has_controls_for(original, converted))
        return (ValueChange){.pattern = PATTERN_CONTROLS, .conclusive = true};
    if (reads_as(original, converted, &traits))
        return (ValueChange){.pattern = PATTERN_MISREAD, .traits = traits, .conclusive = true};
    return (ValueChange){0};
}

ValueChange charset_damage_of(const CanonicalValue *source, const CanonicalValue *target)
{
    size_t ascii = 0;
    while (ascii < source->length && (uint8_t)source->data[ascii] < 0x80)
        ascii++;
    if (ascii == source->length)
        return (ValueChange){0};
    const bool twice = is_utf8(source) && is_encoded_twice(source, target, ascii);
    if (twice || count_substitutes(target) > count_substitutes(source))
        return (ValueChange){.pattern = PATTERN_CHARSET, .detail = twice, .conclusive = true};
    return (ValueChange){0};
}
