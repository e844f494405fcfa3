#include "checks/values/interval.h"

#include "checks/values/codec_moment.h"
#include "checks/values/interval_text.h"

enum { MAX_PLACES = 6, MONTHS_PER_YEAR = 12 };

static bool read_interval(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    Interval interval;
    if (!value_has_bytes(value) || !interval_parse(value->data, value->length, &interval))
        return false;
    const Value time = value_moment(VALUE_TIME, interval.time);
    CanonicalValue rounded;
    codec_read_time(codec, &time, &rounded);
    interval.time = rounded.moment;
    interval_append(g_string_truncate(codec->scratch, 0), &interval);
    *canonical = notation_scratch_text(codec);
    return true;
}

static bool is_multiple(Moment time, int64_t seconds)
{
    return time.picos == 0 && time.seconds % seconds == 0;
}

/* The type's name gives its smallest field, or its places of seconds: "interval day to hour", "interval(3)". */
static bool keeps_precision(const char *name, const Interval *interval)
{
    const bool has_time = interval->time.seconds != 0 || interval->time.picos != 0;
    if (g_str_has_suffix(name, " year"))
        return interval->months % MONTHS_PER_YEAR == 0 && interval->days == 0 && !has_time;
    if (g_str_has_suffix(name, " month"))
        return interval->days == 0 && !has_time;
    if (g_str_has_suffix(name, " day"))
        return !has_time;
    if (g_str_has_suffix(name, " hour"))
        return is_multiple(interval->time, SECONDS_PER_HOUR);
    if (g_str_has_suffix(name, " minute"))
        return is_multiple(interval->time, 60);
    int64_t places = UNBOUNDED;
    int32_t unused = UNBOUNDED;
    type_name_bounds(name, &places, &unused);
    int64_t step = PICOS_PER_SECOND;
    for (int64_t place = 0; place < (places == UNBOUNDED ? MAX_PLACES : MIN(places, MAX_PLACES)); place++)
        step /= 10;
    return interval->time.picos % step == 0;
}

static bool is_word(const Value *text, const char *word)
{
    return bytes_compare(text->data, text->length, word, strlen(word)) == 0;
}

static bool holds(const DbType *type, const Value *text)
{
    Interval interval;
    if (!interval_parse(text->data, text->length, &interval))
        return is_word(text, "infinity") || is_word(text, "-infinity");
    const Int128 micros =
        (Int128)interval.time.seconds * G_USEC_PER_SEC + interval.time.picos / (PICOS_PER_SECOND / G_USEC_PER_SEC);
    return interval.months == (int32_t)interval.months && interval.days == (int32_t)interval.days &&
           micros == (int64_t)micros && keeps_precision(type->name, &interval);
}

static bool write_interval(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    if (!codec_plain_value(codec, canonical, value))
        return false;
    return codec->type->notation != NOTATION_INTERVAL || holds(codec->type, value);
}

const NotationReader interval_reader = {
    .kind = COMPARE_NOTATION, .suits = notation_suits_like_or_text, .read = read_interval, .write = write_interval};

static bool suits_time(G_GNUC_UNUSED const DbType *own, const DbType *other)
{
    return other->kind == TYPE_TIME;
}

const NotationReader interval_time_reader = {.kind = COMPARE_TIME, .suits = suits_time, .write = write_interval};
