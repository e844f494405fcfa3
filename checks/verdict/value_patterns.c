#include "checks/verdict/value_patterns.h"

#include "checks/values/canonical_hash.h"

#include <errno.h>
#include <math.h>

enum { MIN_SHIFT = 60, ZONE_STEP = 15 * 60, MAX_ZONE_SHIFT = 14 * SECONDS_PER_HOUR };

static bool is_placeholder(const CanonicalValue *value)
{
    static const char *const words[] = {"",    "null", "\\n", "<null>",     "none", "nan",
                                        "n/a", "-",    "0",   "0000-00-00", NULL};
    if (value->kind == CANONICAL_NUMBER)
        return value->number.exponent == 0 && (value->number.units == 0 || value->number.units == -1);
    if (value->kind == CANONICAL_MOMENT)
        return value->moment.seconds <= SECONDS_PER_DAY && value->moment.picos == 0 &&
               value->moment.seconds % SECONDS_PER_HOUR == 0;
    g_autofree char *lower = value->kind == CANONICAL_TEXT && value->length < 16
                                 ? g_ascii_strdown(value->data, (gssize)value->length)
                                 : NULL;
    return lower != NULL && g_strv_contains(words, lower);
}

static ValueChange null_change(const CanonicalValue *source, const CanonicalValue *target)
{
    const CanonicalValue *other = source->kind == CANONICAL_NULL ? target : source;
    return (ValueChange){.pattern = other == target ? PATTERN_FROM_NULL : PATTERN_TO_NULL,
                         .detail = (int64_t)canonical_hash64(other, 1),
                         .conclusive = is_placeholder(other)};
}

static bool rounds_to(const Number *source, const Number *target, Rounding rounding)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    const Number rounded = number_round(source, number_places(target), UNBOUNDED, rounding, scratch);
    return number_compare(&rounded, target) == 0;
}

static ValueChange number_change(const DbType *target_type, const Number *source, const Number *target)
{
    if (!number_is_finite(source) || !number_is_finite(target))
        return (ValueChange){0};
    const double real = number_to_real(source);
    const double kept = number_to_real(target);
    if (type_is_float(target_type) &&
        (real == kept || (target_type->kind == TYPE_FLOAT32 && fabs(real - kept) <= fabs(real) * 0x1p-23)))
        return (ValueChange){.pattern = PATTERN_PRECISION, .detail = UNBOUNDED, .conclusive = true};
    const bool rounded = rounds_to(source, target, ROUNDING_ROUND);
    if (number_places(target) >= number_places(source) || (!rounded && !rounds_to(source, target, ROUNDING_TRUNCATE)))
        return (ValueChange){0};
    return (ValueChange){
        .pattern = PATTERN_PRECISION, .detail = number_places(target), .conclusive = true, .cut = !rounded};
}

static ValueChange time_change(const DbType *target_type, Moment source, Moment target)
{
    if (!moment_is_finite(source) || !moment_is_finite(target))
        return (ValueChange){0};
    const int64_t seconds = target.seconds - source.seconds;
    if (target_type->kind == TYPE_DATE && seconds <= 0 && seconds > -SECONDS_PER_DAY)
        return (ValueChange){.pattern = PATTERN_PRECISION, .detail = UNBOUNDED, .conclusive = true};
    if (ABS(seconds) >= MIN_SHIFT) {
        /* The fraction may have been lost as well. */
        const int64_t shift = seconds - (target.picos == 0 && source.picos != 0 && (seconds - 1) % 60 == 0);
        return (ValueChange){.pattern = PATTERN_SHIFT,
                             .detail = shift,
                             .conclusive = shift % ZONE_STEP == 0 && ABS(shift) <= MAX_ZONE_SHIFT};
    }
    int64_t step = PICOS_PER_SECOND;
    int32_t places = 0;
    for (; target.picos % step != 0; places++)
        step /= 10;
    const int64_t moved = seconds * PICOS_PER_SECOND + target.picos - source.picos;
    if (source.picos % step == 0 || moved <= -step || moved > step / 2)
        return (ValueChange){0};
    return (ValueChange){.pattern = PATTERN_PRECISION, .detail = places, .conclusive = true, .cut = moved <= -step / 2};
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

static bool ends_in_spaces(const CanonicalValue *text, size_t from)
{
    while (from < text->length && text->data[from] == ' ')
        from++;
    return from == text->length;
}

static ValueChange text_change(const CanonicalValue *source, const CanonicalValue *target, bool binary)
{
    if (target->length < source->length && memcmp(source->data, target->data, target->length) == 0)
        return (ValueChange){.pattern = PATTERN_TRUNCATION,
                             .detail = binary || !g_utf8_validate_len(target->data, target->length, NULL)
                                           ? (int64_t)target->length
                                           : g_utf8_strlen(target->data, (gssize)target->length),
                             .conclusive = true,
                             .cut = !ends_in_spaces(source, target->length)};
    size_t ascii = 0;
    while (ascii < source->length && (uint8_t)source->data[ascii] < 0x80)
        ascii++;
    if (binary || ascii == source->length)
        return (ValueChange){0};
    const bool twice = is_encoded_twice(source, target, ascii);
    if (twice || count_substitutes(target) > count_substitutes(source))
        return (ValueChange){.pattern = PATTERN_CHARSET, .detail = twice, .conclusive = true};
    return (ValueChange){0};
}

ValueChange pattern_of(size_t column, const Comparison *comparison, const CanonicalValue *source,
                       const CanonicalValue *target)
{
    const DbType *target_type = comparison->types[TARGET];
    ValueChange change = {0};
    if (source->kind == CANONICAL_NULL || target->kind == CANONICAL_NULL)
        change = null_change(source, target);
    else if (source->kind == CANONICAL_NUMBER && target->kind == CANONICAL_NUMBER)
        change = number_change(target_type, &source->number, &target->number);
    else if ((source->kind == CANONICAL_MOMENT || source->kind == CANONICAL_TIME) && target->kind == source->kind)
        change = time_change(target_type, source->moment, target->moment);
    else if (source->kind == CANONICAL_TEXT && target->kind == CANONICAL_TEXT)
        change = text_change(source, target, comparison->kind == COMPARE_BINARY);
    change.column = column;
    return change;
}
