#include "checks/values/show.h"

#include <inttypes.h>

enum { EXCERPT_BYTES = 2000, EXCERPT_LEAD_BYTES = 200 };

static char *show_bytes(const char *data, size_t length, bool binary)
{
    if (!binary && g_utf8_validate_len(data, length, NULL))
        return g_strndup(data, length);
    GString *hex = g_string_new("0x");
    value_append_hex(hex, data, length);
    return g_string_free(hex, FALSE);
}

static char *show_uuid(const char *bytes)
{
    GString *text = g_string_new(NULL);
    value_append_uuid(text, bytes);
    return g_string_free(text, FALSE);
}

/* A number or time that came as text is formatted anew, so that it reads the same through any driver. */
static char *show_typed_text(const Codec *codec, const Value *text)
{
    const DbType *type = codec->type;
    const CompareOptions exact = {.strict = true, .same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    const Comparison own = comparison_choose(type, type, &exact);
    g_autoptr(Codec) reader = codec_new(&own, SOURCE, type, codec->zone);
    CanonicalValue canonical;
    return codec_read(reader, text, &canonical, NULL) ? show_canonical(&own, &canonical) : NULL;
}

char *show_value(Codec *codec, const Value *value)
{
    const DbType *type = codec->type;
    const Value decoded = codec_decode(codec, value);
    if (decoded.kind == VALUE_NULL)
        return NULL;
    if (decoded.kind == VALUE_BYTES && type->kind == TYPE_UUID && decoded.length == 16)
        return show_uuid(decoded.data);
    if (decoded.kind == VALUE_TEXT && !type->dynamic &&
        (type_is_number(type) || type_is_moment(type) || type->kind == TYPE_TIME))
        return show_typed_text(codec, &decoded);
    if (decoded.kind == VALUE_TEXT || decoded.kind == VALUE_BYTES)
        return show_bytes(decoded.data, decoded.length, decoded.kind == VALUE_BYTES);
    return value_to_text(&decoded);
}

static ValueKind moment_kind(const Comparison *comparison, const CanonicalValue *canonical)
{
    const DbType *const *types = comparison->types;
    if (canonical->kind == CANONICAL_REPEATED_HOUR || !comparison->wall_clock)
        return VALUE_INSTANT;
    const bool dates = types[SOURCE]->kind != TYPE_TIMESTAMP && types[TARGET]->kind != TYPE_TIMESTAMP;
    return dates && canonical->moment.seconds % SECONDS_PER_DAY == 0 && canonical->moment.picos == 0 ? VALUE_DATE
                                                                                                     : VALUE_TIMESTAMP;
}

char *show_canonical(const Comparison *comparison, const CanonicalValue *canonical)
{
    switch (canonical->kind) {
    case CANONICAL_NULL:
        return NULL;
    case CANONICAL_NUMBER: {
        GString *text = g_string_new(NULL);
        number_append(text, &canonical->number);
        return g_string_free(text, FALSE);
    }
    case CANONICAL_MOMENT:
    case CANONICAL_REPEATED_HOUR:
        return value_to_text(&(Value){.kind = moment_kind(comparison, canonical), .moment = canonical->moment});
    case CANONICAL_TIME:
        return value_to_text(&(Value){.kind = VALUE_TIME, .moment = canonical->moment});
    case CANONICAL_UUID:
        return show_uuid(canonical->data);
    default:
        return show_bytes(canonical->data, canonical->length,
                          comparison->kind == COMPARE_BINARY || canonical->kind == CANONICAL_JSON);
    }
}

static size_t character_start(const char *text, size_t offset)
{
    while (offset > 0 && ((uint8_t)text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

void show_excerpt(char *texts[SIDES])
{
    const size_t lengths[SIDES] = {texts[SOURCE] != NULL ? strlen(texts[SOURCE]) : 0,
                                   texts[TARGET] != NULL ? strlen(texts[TARGET]) : 0};
    if (MAX(lengths[SOURCE], lengths[TARGET]) <= EXCERPT_BYTES)
        return;
    size_t same = 0;
    while (same < MIN(lengths[SOURCE], lengths[TARGET]) && texts[SOURCE][same] == texts[TARGET][same])
        same++;
    for (Side side = SOURCE; side < SIDES; side++) {
        g_autofree char *whole = texts[side];
        if (whole == NULL)
            continue;
        const size_t start = character_start(whole, same > EXCERPT_LEAD_BYTES ? same - EXCERPT_LEAD_BYTES : 0);
        const size_t end = character_start(whole, MIN(start + EXCERPT_BYTES, lengths[side]));
        texts[side] = g_strdup_printf("%s%.*s%s", start > 0 ? "…" : "", (int)(end - start), whole + start,
                                      end < lengths[side] ? "…" : "");
    }
}
