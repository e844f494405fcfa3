#include "checks/verdict/text_patterns.h"

#include "checks/values/notation.h"
#include "checks/verdict/charset_patterns.h"

const TextEscape text_escapes[TEXT_ESCAPES] = {{'\\', "\\", 1}, {'%', "\\%", 2},  {'_', "\\_", 2}, {'0', "\0", 1},
                                               {'b', "\b", 1},  {'f', "\f", 1},   {'n', "\n", 1},  {'r', "\r", 1},
                                               {'t', "\t", 1},  {'Z', "\x1A", 1}, {'v', "\v", 1}};

/* Moves `*at` past `bytes`, if the text has them there. */
static bool take_bytes(const CanonicalValue *text, size_t *at, const char *bytes, size_t length)
{
    if (text->length - *at < length || memcmp(text->data + *at, bytes, length) != 0)
        return false;
    *at += length;
    return true;
}

/* With `fill` 0, nothing stands in the character's place. */
static bool is_replaced(const CanonicalValue *whole, const CanonicalValue *other, char character, char fill)
{
    size_t at = 0;
    for (const char *byte = whole->data; byte < whole->data + whole->length; byte++)
        if (!(*byte == character ? take_bytes(other, &at, &fill, fill != 0) : take_bytes(other, &at, byte, 1)))
            return false;
    return at == other->length;
}

/* Before any other character, a backslash is dropped. Adds the traits of the escapes that were read. */
static bool is_unescaped(const CanonicalValue *whole, const CanonicalValue *other, uint32_t *traits)
{
    size_t at = 0;
    for (size_t i = 0; i < whole->length; i++) {
        const bool escapes = whole->data[i] == '\\';
        if (escapes && ++i == whole->length)
            break;
        size_t escape = escapes ? 0 : TEXT_ESCAPES;
        while (escape < TEXT_ESCAPES && text_escapes[escape].letter != whole->data[i])
            escape++;
        if (escape < TEXT_ESCAPES && take_bytes(other, &at, text_escapes[escape].text, text_escapes[escape].length))
            *traits |= (uint32_t)TRAIT_FIRST_ESCAPE << escape;
        else if (!take_bytes(other, &at, &whole->data[i], 1))
            return false;
    }
    return at == other->length;
}

static ValueChange stripping(const CanonicalValue *whole, const CanonicalValue *other)
{
    const bool blanked = is_replaced(whole, other, '\0', ' ');
    if (blanked || is_replaced(whole, other, '\0', 0))
        return (ValueChange){.pattern = PATTERN_NULS, .detail = blanked ? ' ' : 0, .conclusive = true};
    uint32_t traits = 0;
    if (is_replaced(whole, other, '\\', 0) || is_unescaped(whole, other, &traits))
        return (ValueChange){.pattern = PATTERN_BACKSLASHES, .traits = traits, .conclusive = true};
    return (ValueChange){0};
}

/* Encodes a piece at a time, since the values may be large. */
static ValueChange base64_encoding(const CanonicalValue *plain, const CanonicalValue *text)
{
    enum { PIECE_BYTES = 3 * 256 };
    const char *at = text->data;
    const char *end = at + text->length;
    size_t line_breaks = 0;
    for (size_t done = 0; done < plain->length; done += PIECE_BYTES) {
        g_autofree char *piece =
            g_base64_encode((const guchar *)plain->data + done, MIN(PIECE_BYTES, plain->length - done));
        for (const char *wanted = piece; *wanted != '\0'; wanted++) {
            if (at == end || *at++ != *wanted)
                return (ValueChange){0};
            for (; at < end && (*at == '\n' || *at == '\r'); at++)
                line_breaks++;
        }
    }
    if (at != end)
        return (ValueChange){0};
    return (ValueChange){.pattern = PATTERN_BASE64, .traits = line_breaks > 0 ? TRAIT_WRAPPED : 0, .conclusive = true};
}

static bool ends_in(const CanonicalValue *text, size_t from, char character)
{
    while (from < text->length && text->data[from] == character)
        from++;
    return from == text->length;
}

static ValueChange truncation(const CanonicalValue *source, const CanonicalValue *target, bool binary)
{
    ValueChange change = {.pattern = PATTERN_TRUNCATION,
                          .detail = binary || !g_utf8_validate_len(target->data, target->length, NULL)
                                        ? (int64_t)target->length
                                        : g_utf8_strlen(target->data, (gssize)target->length),
                          .conclusive = true,
                          .cut = !ends_in(source, target->length, ' ')};
    if (!binary && is_replaced(source, target, '\0', 0))
        change.traits = TRAIT_LOST_ONLY_NULS;
    else if (!binary && is_replaced(source, target, '\\', 0))
        change.traits = TRAIT_LOST_ONLY_BACKSLASHES;
    return change;
}

static ValueChange conversion(const CanonicalValue *original, const CanonicalValue *converted, bool binary)
{
    ValueChange change = base64_encoding(original, converted);
    if (change.pattern == PATTERN_NONE && !binary)
        change = stripping(original, converted);
    if (change.pattern == PATTERN_NONE && !binary)
        change = charset_conversion_of(original, converted);
    return change;
}

ValueChange text_pattern_of(const Comparison *comparison, const CanonicalValue *const values[SIDES])
{
    const CanonicalValue *source = values[SOURCE];
    const CanonicalValue *target = values[TARGET];
    if (notation_is_binary(comparison))
        return (ValueChange){.pattern = PATTERN_NONE};
    const bool binary = comparison->kind == COMPARE_BINARY;
    if (target->length < source->length && memcmp(source->data, target->data, target->length) == 0)
        return truncation(source, target, binary);
    for (Side side = SOURCE; side < SIDES; side++) {
        ValueChange change = conversion(values[!side], values[side], binary);
        change.side = side;
        if (change.pattern != PATTERN_NONE)
            return change;
    }
    return binary ? (ValueChange){0} : charset_damage_of(source, target);
}
