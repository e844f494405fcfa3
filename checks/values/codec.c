#include "checks/values/codec.h"

#include "checks/values/bytes.h"
#include "checks/values/json.h"

#include <float.h>
#include <math.h>

enum { UUID_BYTES = 16, UUID_TEXT_BYTES = 36, MAX_UTF8_GROWTH = 4 };

/* The type of the other side's member: by position in an array or map, by name in a struct. */
static const DbType *member_type(const DbType *type, const DbType *nested, guint position)
{
    static const DbType untyped = {.kind = TYPE_ANY, .name = "any", .digits = UNBOUNDED};
    const DbColumn *wanted = nested->members->pdata[position];
    for (guint i = 0; type->kind == nested->kind && i < type->members->len; i++) {
        const DbColumn *member = type->members->pdata[i];
        if (type->kind == TYPE_STRUCT ? g_ascii_strcasecmp(member->name, wanted->name) == 0 : i == position)
            return &member->type;
    }
    return &untyped;
}

static void add_members(Codec *codec)
{
    const DbType *const *types = codec->comparison.types;
    codec->nested = type_is_nested(types[SOURCE]) ? types[SOURCE] : types[TARGET];
    codec->members = g_ptr_array_new_with_free_func((GDestroyNotify)codec_free);
    for (guint i = 0; i < codec->nested->members->len; i++) {
        const Comparison member =
            comparison_choose(member_type(types[SOURCE], codec->nested, i),
                              member_type(types[TARGET], codec->nested, i), &codec->comparison.options);
        g_ptr_array_add(codec->members, codec_new(&member, codec->side, member.types[codec->side], codec->zone));
    }
}

static FastPath choose_fast_path(const Codec *codec)
{
    const Comparison *comparison = &codec->comparison;
    if (comparison->rounds || comparison->trims || codec->type->charset != NULL)
        return FAST_PATH_NONE;
    if (comparison->kind == COMPARE_NUMBER && type_is_exact_number(codec->type))
        return FAST_PATH_NUMBER;
    if (comparison->kind == COMPARE_MOMENT)
        return comparison->wall_clock ? FAST_PATH_WALL_TIME : FAST_PATH_INSTANT;
    return comparison->kind <= COMPARE_BINARY ? FAST_PATH_TEXT : FAST_PATH_NONE;
}

Codec *codec_new(const Comparison *comparison, Side side, const DbType *type, GTimeZone *zone)
{
    Codec *codec = g_new(Codec, 1);
    *codec = (Codec){.comparison = *comparison,
                     .side = side,
                     .type = type,
                     .zone = zone,
                     .float_width = comparison_float_width(comparison, side),
                     .converter = type->charset != NULL ? g_iconv_open("UTF-8", type->charset) : (GIConv)-1,
                     .text = g_string_new(NULL),
                     .scratch = g_string_new(NULL)};
    codec->fast_path = choose_fast_path(codec);
    memcpy(codec->last_date, "1970-01-01", sizeof codec->last_date);
    if (comparison->kind == COMPARE_NESTED)
        add_members(codec);
    return codec;
}

void codec_free(Codec *codec)
{
    if (codec == NULL)
        return;
    if (codec->converter != (GIConv)-1)
        g_iconv_close(codec->converter);
    g_clear_pointer(&codec->members, g_ptr_array_unref);
    zone_cache_free(codec->zone_cache);
    bytes_free(codec->text);
    bytes_free(codec->scratch);
    g_free(codec);
}

static ZoneCache *zone_cache_of(Codec *codec)
{
    if (codec->zone_cache == NULL)
        codec->zone_cache = zone_cache_new(codec->zone);
    return codec->zone_cache;
}

static bool has_bytes(const Value *value)
{
    return value->kind == VALUE_TEXT || value->kind == VALUE_BYTES;
}

Value codec_decode(Codec *codec, const Value *value)
{
    if (G_LIKELY(codec->converter == (GIConv)-1) || !has_bytes(value))
        return *value;
    char *in = (char *)value->data;
    gsize in_left = value->length;
    gsize out_left = MAX_UTF8_GROWTH * value->length;
    char *out = bytes_reserve(g_string_truncate(codec->text, 0), out_left);
    if (g_iconv(codec->converter, &in, &in_left, &out, &out_left) == (gsize)-1)
        return value_bytes(value->data, value->length);
    return value_text(codec->text->str, (size_t)(out - codec->text->str));
}

static Value as_text(Codec *codec, const Value *value)
{
    if (has_bytes(value))
        return *value;
    value_append(g_string_truncate(codec->text, 0), value);
    return value_text(codec->text->str, codec->text->len);
}

static bool read_boolean(const Value *text, Number *number)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "off", "on"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strlen(words[i]) == text->length && g_ascii_strncasecmp(words[i], text->data, text->length) == 0) {
            *number = (Number){.units = (int64_t)(i % 2)};
            return true;
        }
    }
    return false;
}

static Number from_real(Codec *codec, double real, bool single)
{
    single = single || (codec->float_width == TYPE_FLOAT32 && fabs(real) < 0x1.ffffffp127);
    return number_from_real(single ? (float)real : real, single, codec->scratch);
}

/* A decimal of up to 15 digits, or 6, is already the shortest for its float. */
static void fit_to_float(Codec *codec, Number *number)
{
    const bool single = codec->float_width == TYPE_FLOAT32;
    const double most = single ? 1e6 : 1e15;
    if (number->form == NUMBER_SHORT && fabs((double)number->units) < most && number->exponent > FLT_MIN_10_EXP)
        return;
    const double real = number_to_real(number);
    if (isfinite(real))
        *number = from_real(codec, real, false);
}

static bool read_number(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    const Comparison *comparison = &codec->comparison;
    Number *number = &canonical->number;
    if (value->kind == VALUE_FLOAT32 || value->kind == VALUE_FLOAT64) {
        *number = from_real(codec, value->real, value->kind == VALUE_FLOAT32);
    } else {
        if (value->kind == VALUE_NUMBER)
            *number = number_from_units(value->units, -value->scale, codec->scratch);
        else if (!has_bytes(value) ||
                 !(number_parse(value->data, value->length, type_is_number(codec->type), codec->scratch, number) ||
                   (comparison->booleans && read_boolean(value, number))))
            return false;
        if (codec->float_width != TYPE_OTHER)
            fit_to_float(codec, number);
    }
    if (comparison->rounds)
        *number = number_round(number, comparison->options.scale, comparison->options.digits,
                               comparison->options.rounding, codec->scratch);
    canonical->kind = CANONICAL_NUMBER;
    return true;
}

/* A negative time of day is a span, so it is rounded by its size. */
static Moment round_moment(Moment moment, const CompareOptions *options, bool by_size)
{
    if (G_LIKELY(options->scale == UNBOUNDED) || options->scale >= MOMENT_PLACES || moment.picos == 0)
        return moment;
    int64_t step = PICOS_PER_SECOND;
    for (int32_t place = 0; place < options->scale; place++)
        step /= 10;
    const int64_t nudge = options->rounding == ROUNDING_ROUND ? step / 2 : 0;
    moment.picos = (moment.picos + (by_size && moment.seconds < 0 ? step - 1 - nudge : nudge)) / step * step;
    return (Moment){.seconds = moment.seconds + moment.picos / PICOS_PER_SECOND,
                    .picos = moment.picos % PICOS_PER_SECOND};
}

static MomentShape parse_moment(Codec *codec, const Value *value, Moment *moment)
{
    MomentShape shape = value->kind == VALUE_INSTANT ? MOMENT_ZONED : MOMENT_ZONELESS;
    if (value->kind == VALUE_DATE || value->kind == VALUE_TIMESTAMP || value->kind == VALUE_INSTANT) {
        *moment = value->moment;
    } else {
        const Value text = as_text(codec, value);
        shape = moment_parse(text.data, text.length, moment);
    }
    if (shape == MOMENT_INVALID || shape == MOMENT_ZONED || codec->type->kind != TYPE_INSTANT ||
        !moment_is_finite(*moment))
        return shape;
    moment->seconds -= codec->type->utc_offset;
    return MOMENT_ZONED;
}

static bool is_zero_date(const Value *value)
{
    static const char zeros[] = "0000-00-00 00:00:00.000000";
    return has_bytes(value) && value->length >= strlen("0000-00-00") && value->length < sizeof zeros &&
           memcmp(value->data, zeros, value->length) == 0;
}

static bool read_moment(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    Moment moment;
    const MomentShape shape = parse_moment(codec, value, &moment);
    if (shape == MOMENT_INVALID) {
        if (!is_zero_date(value))
            return false;
        codec->leniency = !codec->comparison.options.strict;
        *canonical = (CanonicalValue){
            .kind = codec->leniency != 0 ? CANONICAL_NULL : CANONICAL_TEXT, .data = "0000-00-00", .length = 10};
        return true;
    }
    canonical->kind = CANONICAL_MOMENT;
    if (moment_is_finite(moment) && shape != MOMENT_ZONED && !codec->comparison.wall_clock) {
        moment.seconds = zone_cache_to_utc(zone_cache_of(codec), moment.seconds);
    } else if (moment_is_finite(moment) && shape == MOMENT_ZONED && codec->comparison.wall_clock) {
        const int64_t wall = zone_cache_to_wall(zone_cache_of(codec), moment.seconds);
        if (zone_cache_to_utc(codec->zone_cache, wall) == moment.seconds)
            moment.seconds = wall;
        else
            canonical->kind = CANONICAL_REPEATED_HOUR;
    }
    canonical->moment = round_moment(moment, &codec->comparison.options, false);
    return true;
}

static bool read_time(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    Moment moment = value->moment;
    if (value->kind != VALUE_TIME && !(has_bytes(value) && moment_parse_time(value->data, value->length, &moment)))
        return false;
    *canonical =
        (CanonicalValue){.kind = CANONICAL_TIME, .moment = round_moment(moment, &codec->comparison.options, true)};
    return true;
}

/* Its 16 bytes, or 32 hex digits with the usual hyphens or none, in braces or not. */
static bool read_uuid(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (!has_bytes(value))
        return false;
    *canonical = (CanonicalValue){.kind = CANONICAL_UUID, .data = value->data, .length = UUID_BYTES};
    if (value->kind == VALUE_BYTES && value->length == UUID_BYTES)
        return true;
    const bool braced = value->length > 2 && value->data[0] == '{' && value->data[value->length - 1] == '}';
    const size_t length = value->length - 2 * (size_t)braced;
    if (length != UUID_TEXT_BYTES && length != 2 * UUID_BYTES)
        return false;
    char *bytes = bytes_reserve(g_string_truncate(codec->scratch, 0), UUID_BYTES);
    const char *at = value->data + braced;
    for (int i = 0; i < UUID_BYTES; i++, at += 2) {
        if (length == UUID_TEXT_BYTES && i >= 4 && i <= 10 && i % 2 == 0 && *at++ != '-')
            return false;
        if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1]))
            return false;
        bytes[i] = (char)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]));
    }
    canonical->data = bytes;
    return true;
}

static bool read_json(Codec *codec, const Value *value, CanonicalValue *canonical, GError **error)
{
    const Value text = as_text(codec, value);
    const JsonOutcome outcome = json_canonicalize(codec, text.data, text.length, g_string_truncate(codec->scratch, 0));
    if (outcome == JSON_TOO_DEEP)
        return FAIL(error, ERROR_FAILED, "a JSON value is nested deeper than the limit of %d levels", MAX_JSON_DEPTH);
    *canonical =
        outcome == JSON_VALID
            ? (CanonicalValue){.kind = CANONICAL_JSON, .data = codec->scratch->str, .length = codec->scratch->len}
            : (CanonicalValue){.kind = CANONICAL_TEXT, .data = text.data, .length = text.length};
    return true;
}

static bool read_typed(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    switch (codec->comparison.kind) {
    case COMPARE_NUMBER:
        return read_number(codec, value, canonical);
    case COMPARE_MOMENT:
        return read_moment(codec, value, canonical);
    case COMPARE_TIME:
        return read_time(codec, value, canonical);
    case COMPARE_UUID:
        return read_uuid(codec, value, canonical);
    case COMPARE_AS_STORED:
        return !has_bytes(value) && read_number(codec, value, canonical);
    default:
        return false;
    }
}

bool codec_read(Codec *codec, const Value *value, CanonicalValue *canonical, GError **error)
{
    Value text;
    codec->leniency = 0;
    if (has_bytes(value)) {
        if (G_UNLIKELY(value->length > MAX_VALUE_BYTES))
            return FAIL(error, ERROR_FAILED, "a value of %zu MB is over the limit of %d MB; see large_columns",
                        value->length >> 20, MAX_VALUE_BYTES >> 20);
        text = codec_decode(codec, value);
        while (codec->comparison.trims && text.kind == VALUE_TEXT && text.length > 0 &&
               text.data[text.length - 1] == ' ')
            text.length--;
        codec->leniency = text.length == 0 && comparison_is_lenient(&codec->comparison);
        value = &text;
    }
    if (value->kind == VALUE_NULL || codec->leniency != 0) {
        canonical->kind = CANONICAL_NULL;
        return true;
    }
    if (codec->comparison.kind >= COMPARE_JSON)
        return read_json(codec, value, canonical, error);
    if (!read_typed(codec, value, canonical)) {
        text = as_text(codec, value);
        canonical->kind = CANONICAL_TEXT;
        canonical->data = text.data;
        canonical->length = text.length;
    }
    return true;
}

/* Seconds up to the year 5138, then milliseconds, microseconds and nanoseconds. */
static int64_t epoch_micros(double epoch)
{
    const double micros = epoch < 1e11 ? epoch * 1e6 : epoch < 1e14 ? epoch * 1e3 : epoch < 1e17 ? epoch : epoch / 1e3;
    return (int64_t)CLAMP(micros, 0, 9e18);
}

bool codec_instant(Codec *codec, const Value *value, int64_t *micros)
{
    Moment moment;
    const MomentShape shape = parse_moment(codec, value, &moment);
    if (shape == MOMENT_INVALID) {
        const Value text = as_text(codec, value);
        Number number;
        if (!number_parse(text.data, text.length, false, codec->scratch, &number) || !number_is_finite(&number))
            return false;
        *micros = epoch_micros(number_to_real(&number));
        return true;
    }
    if (moment.seconds >= INT64_MAX / G_USEC_PER_SEC / 2 || moment.seconds <= INT64_MIN / G_USEC_PER_SEC / 2)
        return false;
    const int64_t seconds =
        shape == MOMENT_ZONED ? moment.seconds : zone_cache_to_utc(zone_cache_of(codec), moment.seconds);
    *micros = seconds * G_USEC_PER_SEC + moment.picos / (PICOS_PER_SECOND / G_USEC_PER_SEC);
    return true;
}

static Value number_value(Codec *codec, const Number *number)
{
    if (type_is_float(codec->type)) {
        const bool single = codec->type->kind == TYPE_FLOAT32;
        const double real = number_to_real(number);
        return (Value){.kind = single ? VALUE_FLOAT32 : VALUE_FLOAT64,
                       .real = single && fabs(real) < 0x1.ffffffp127 ? (float)real : real};
    }
    if (number->form == NUMBER_SHORT)
        return (Value){.kind = VALUE_NUMBER, .units = number->units, .scale = -number->exponent};
    number_append(g_string_truncate(codec->text, 0), number);
    return value_text(codec->text->str, codec->text->len);
}

static Value moment_value(Codec *codec, const CanonicalValue *canonical)
{
    Moment moment = canonical->moment;
    const bool in_utc = canonical->kind == CANONICAL_REPEATED_HOUR || !codec->comparison.wall_clock;
    if (codec->type->kind == TYPE_INSTANT || (in_utc && !type_is_moment(codec->type)))
        return value_moment(VALUE_INSTANT, moment);
    if (in_utc && moment_is_finite(moment))
        moment.seconds = zone_cache_to_wall(zone_cache_of(codec), moment.seconds);
    const bool dates = codec->type->kind == TYPE_DATE ||
                       (!type_is_moment(codec->type) && codec->comparison.types[!codec->side]->kind == TYPE_DATE);
    const bool midnight = !moment_is_finite(moment) || (moment.seconds % SECONDS_PER_DAY == 0 && moment.picos == 0);
    return value_moment(dates && midnight ? VALUE_DATE : VALUE_TIMESTAMP, moment);
}

static Value uuid_value(Codec *codec, const CanonicalValue *canonical)
{
    if (codec->type->kind == TYPE_BINARY)
        return value_bytes(canonical->data, canonical->length);
    value_append_uuid(g_string_truncate(codec->text, 0), canonical->data);
    return value_text(codec->text->str, codec->text->len);
}

bool codec_value(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    const DbType *type = codec->type;
    bool suits = false;
    switch (canonical->kind) {
    case CANONICAL_NULL:
        *value = value_null();
        return true;
    case CANONICAL_JSON:
        return false;
    case CANONICAL_NUMBER:
        *value = number_value(codec, &canonical->number);
        suits = type_is_number(type);
        break;
    case CANONICAL_MOMENT:
    case CANONICAL_REPEATED_HOUR:
        *value = moment_value(codec, canonical);
        suits = type_is_moment(type);
        break;
    case CANONICAL_TIME:
        *value = value_moment(VALUE_TIME, canonical->moment);
        suits = type->kind == TYPE_TIME;
        break;
    case CANONICAL_UUID:
        *value = uuid_value(codec, canonical);
        suits = type->kind == TYPE_UUID;
        break;
    case CANONICAL_TEXT:
        *value = value_text(canonical->data, canonical->length);
        break;
    }
    if (suits || (type->kind == TYPE_ANY && canonical->kind == CANONICAL_NUMBER))
        return true;
    *value = as_text(codec, value);
    if (type->kind == TYPE_BINARY ||
        (type->kind == TYPE_ANY && codec->comparison.types[!codec->side]->kind == TYPE_BINARY))
        value->kind = VALUE_BYTES;
    return type->dynamic || type->kind == TYPE_TEXT || type->kind == TYPE_BINARY || type->kind == TYPE_OTHER;
}
