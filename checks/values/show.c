#include "checks/values/show.h"

#include "checks/db/sqlite/stored_time.h"
#include "checks/values/bits.h"
#include "checks/values/codec_moment.h"
#include "checks/values/notation.h"

#include <inttypes.h>

enum { EXCERPT_BYTES = 2000, EXCERPT_LEAD_BYTES = 200 };

/* How a value reads, without a copy of its text or bytes. */
typedef struct {
    const char *data; /* NULL for NULL */
    size_t length;    /* of the text as it reads */
    bool in_hex;
    char *owned;
} ValueView;

static ValueView view_of_bytes(const char *data, size_t length, bool binary)
{
    const bool in_hex = binary || !g_utf8_validate_len(data, length, NULL);
    return (ValueView){
        .data = length > 0 ? data : "", .length = in_hex ? strlen("0x") + 2 * length : length, .in_hex = in_hex};
}

/* Takes over `text`, which may be NULL. */
static ValueView view_of_text(char *text)
{
    return (ValueView){.data = text, .length = text != NULL ? strlen(text) : 0, .owned = text};
}

/* NUL at the end. */
static char byte_at(const ValueView *view, size_t offset)
{
    if (offset == view->length)
        return '\0';
    if (!view->in_hex)
        return view->data[offset];
    if (offset < strlen("0x"))
        return "0x"[offset];
    const uint8_t byte = (uint8_t)view->data[offset / 2 - 1];
    return "0123456789abcdef"[offset % 2 == 0 ? byte >> 4 : byte & 15];
}

/* Frees what the view owns. */
static char *take_part(ValueView view, size_t start, size_t end)
{
    if (view.data == NULL)
        return NULL;
    GString *text = g_string_new(start > 0 ? "…" : "");
    for (size_t offset = start; offset < end; offset++)
        g_string_append_c(text, byte_at(&view, offset));
    g_string_append(text, end < view.length ? "…" : "");
    g_free(view.owned);
    return g_string_free(text, FALSE);
}

static char *take_whole(ValueView view)
{
    return view.owned != NULL ? view.owned : take_part(view, 0, view.length);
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

/* A Unix time or Julian day as the time that it stands for. NULL for any other value. */
static char *show_stored_time(const Codec *codec, const Value *value)
{
    const DbType *const *types = codec->comparison.types;
    if (codec->comparison.kind != COMPARE_MOMENT || !codec_reads_stored_times(codec) ||
        stored_time_form(value) < STORED_JULIAN_DAY)
        return NULL;
    Moment moment;
    const MomentShape shape = stored_time_read(value, types_are_dates(types[SOURCE], types[TARGET]), &moment);
    return value_to_text(&(Value){.kind = shape == MOMENT_DATE ? VALUE_DATE : VALUE_INSTANT, .moment = moment});
}

/* It lives until the value goes or the codec is used again. */
static ValueView view_of_value(Codec *codec, const Value *value)
{
    const DbType *type = codec->type;
    const Value decoded = codec_decode(codec, value);
    if (decoded.kind == VALUE_NULL)
        return view_of_text(NULL);
    const NotationReader *reader = codec->comparison.reader;
    char *shown =
        reader != NULL && reader->show != NULL ? reader->show(codec, &decoded) : show_stored_time(codec, &decoded);
    if (shown != NULL)
        return view_of_text(shown);
    if (decoded.kind == VALUE_BYTES && type->kind == TYPE_UUID && decoded.length == 16)
        return view_of_text(show_uuid(decoded.data));
    if (decoded.kind == VALUE_TEXT && !type->dynamic &&
        (type_is_number(type) || type_is_moment(type) || type->kind == TYPE_TIME))
        return view_of_text(show_typed_text(codec, &decoded));
    if (decoded.kind == VALUE_TEXT || decoded.kind == VALUE_BYTES)
        return view_of_bytes(decoded.data, decoded.length, decoded.kind == VALUE_BYTES);
    return view_of_text(value_to_text(&decoded));
}

char *show_value(Codec *codec, const Value *value)
{
    return take_whole(view_of_value(codec, value));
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
    const bool is_binary = canonical->kind == CANONICAL_TEXT && notation_is_binary(comparison);
    char *shown = is_binary ? comparison->reader->show_canonical(canonical) : NULL;
    if (shown != NULL)
        return shown;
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
        return take_whole(view_of_bytes(canonical->data, canonical->length,
                                        comparison->kind == COMPARE_BINARY || canonical->kind == CANONICAL_JSON));
    }
}

static size_t character_start(const ValueView *view, size_t offset)
{
    while (offset > 0 && ((uint8_t)byte_at(view, offset) & 0xC0) == 0x80)
        offset--;
    return offset;
}

static size_t common_length(const ValueView *a, const ValueView *b)
{
    size_t same = 0;
    while (same < MIN(a->length, b->length) && byte_at(a, same) == byte_at(b, same))
        same++;
    return same;
}

static ValueView view_in_pair(Codec *const codecs[SIDES], const Value *const values[SIDES], Side side)
{
    if (values[side] == NULL)
        return view_of_text(NULL);
    char *digits =
        values[!side] != NULL ? bits_show_beside(codecs[side], values[side], codecs[!side], values[!side]) : NULL;
    return digits != NULL ? view_of_text(digits) : view_of_value(codecs[side], values[side]);
}

void show_excerpts(Codec *const codecs[SIDES], const Value *const values[SIDES], char *texts[SIDES])
{
    ValueView views[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        views[side] = view_in_pair(codecs, values, side);
    const bool is_long = MAX(views[SOURCE].length, views[TARGET].length) > EXCERPT_BYTES;
    const size_t same = is_long ? common_length(&views[SOURCE], &views[TARGET]) : 0;
    for (Side side = SOURCE; side < SIDES; side++) {
        const ValueView *view = &views[side];
        const size_t start = character_start(view, same > EXCERPT_LEAD_BYTES ? same - EXCERPT_LEAD_BYTES : 0);
        const size_t end = character_start(view, MIN(start + EXCERPT_BYTES, view->length));
        texts[side] = is_long ? take_part(*view, start, end) : take_whole(*view);
    }
}
