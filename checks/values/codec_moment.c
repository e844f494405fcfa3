#include "checks/values/codec_moment.h"

#include "checks/db/sqlite/stored_time.h"

static ZoneCache *zone_cache_of(Codec *codec)
{
    if (codec->zone_cache == NULL)
        codec->zone_cache = zone_cache_new(codec->zone);
    return codec->zone_cache;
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

/* A copy of a SQLite column of times may keep its numbers, in a column of numbers or text. */
bool codec_reads_stored_times(const Codec *codec)
{
    const DbType *other = codec->comparison.types[!codec->side];
    return codec->type->dynamic || (other->dynamic && type_is_moment(other) && !type_is_moment(codec->type));
}

static MomentShape parse_moment(Codec *codec, const Value *value, Moment *moment)
{
    MomentShape shape = value->kind == VALUE_INSTANT ? MOMENT_ZONED : MOMENT_ZONELESS;
    if (value->kind == VALUE_DATE || value->kind == VALUE_TIMESTAMP || value->kind == VALUE_INSTANT) {
        *moment = value->moment;
    } else if (codec_reads_stored_times(codec)) {
        const DbType *const *types = codec->comparison.types;
        shape = stored_time_read(value, types_are_dates(types[SOURCE], types[TARGET]), moment);
    } else {
        const Value text = codec_text(codec, value);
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
    return value_has_bytes(value) && value->length >= strlen("0000-00-00") && value->length < sizeof zeros &&
           memcmp(value->data, zeros, value->length) == 0;
}

bool codec_read_moment(Codec *codec, const Value *value, CanonicalValue *canonical)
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

bool codec_read_time(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    Moment moment = value->moment;
    if (value->kind != VALUE_TIME &&
        !(value_has_bytes(value) && moment_parse_time(value->data, value->length, &moment)))
        return false;
    *canonical =
        (CanonicalValue){.kind = CANONICAL_TIME, .moment = round_moment(moment, &codec->comparison.options, true)};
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
        const Value text = codec_text(codec, value);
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

Value codec_moment_value(Codec *codec, const CanonicalValue *canonical)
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
