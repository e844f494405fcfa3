/* codec_read() for the commonest values, in a form that can be inlined. A test checks that the two agree. */
#pragma once

#include "checks/values/codec.h"

enum { FAST_PATH_MAX_DIGITS = 18, FAST_PATH_DATE_LENGTH = 10, FAST_PATH_SECONDS_LENGTH = 19, FAST_PATH_MAX_PLACES = 6 };

static inline bool fast_path_units(int64_t units, int32_t places, CanonicalValue *canonical)
{
    for (; places > 0 && units % 10 == 0; places--)
        units /= 10;
    canonical->kind = CANONICAL_NUMBER;
    canonical->number.form = NUMBER_SHORT;
    canonical->number.exponent = -places;
    canonical->number.units = units;
    return places <= MAX_SHORT_PLACES;
}

/* -12.50 */
static inline bool fast_path_number(const char *text, size_t length, CanonicalValue *canonical)
{
    if (length == 0 || length > FAST_PATH_MAX_DIGITS || (uint8_t)(text[length - 1] - '0') > 9)
        return false;
    const bool negative = *text == '-';
    int64_t units = 0;
    size_t places = 0;
    for (size_t i = negative; i < length; i++) {
        const uint8_t digit = (uint8_t)(text[i] - '0');
        if (G_LIKELY(digit <= 9))
            units = units * 10 + digit;
        else if (text[i] == '.' && places == 0)
            places = length - 1 - i;
        else
            return false;
    }
    return fast_path_units(negative ? -units : units, (int32_t)places, canonical);
}

/* Over 99 unless both are digits. */
static inline uint32_t fast_path_two_digits(const char *text)
{
    const uint32_t ones = (uint8_t)(text[1] - '0');
    return (uint8_t)(text[0] - '0') * 10U + (ones <= 9 ? ones : 100);
}

static inline bool fast_path_clock(const char *text, size_t length, Moment *moment)
{
    static const int64_t picos_per_unit[FAST_PATH_MAX_PLACES + 1] = {0,         100000000000, 10000000000, 1000000000,
                                                                     100000000, 10000000,     1000000};
    const size_t places = length > FAST_PATH_SECONDS_LENGTH ? length - FAST_PATH_SECONDS_LENGTH - 1 : 0;
    if (length < FAST_PATH_SECONDS_LENGTH || text[10] != ' ' || text[13] != ':' || text[16] != ':' ||
        (length > FAST_PATH_SECONDS_LENGTH && (text[19] != '.' || places == 0 || places > FAST_PATH_MAX_PLACES)))
        return false;
    const uint32_t hours = fast_path_two_digits(text + 11);
    const uint32_t minutes = fast_path_two_digits(text + 14);
    const uint32_t seconds = fast_path_two_digits(text + 17);
    int64_t fraction = 0;
    for (size_t i = length - places; i < length; i++) {
        if ((uint8_t)(text[i] - '0') > 9)
            return false;
        fraction = fraction * 10 + (text[i] - '0');
    }
    moment->seconds += hours * SECONDS_PER_HOUR + minutes * 60 + seconds;
    moment->picos = fraction * picos_per_unit[places];
    return hours < 24 && minutes < 60 && seconds < 60;
}

/* 2026-12-24, or 2026-12-24 10:00:00.120 */
static inline bool fast_path_wall_time(Codec *codec, const char *text, size_t length, CanonicalValue *canonical)
{
    if (length < FAST_PATH_DATE_LENGTH)
        return false;
    if (memcmp(text, codec->last_date, FAST_PATH_DATE_LENGTH) != 0) {
        Moment midnight;
        if (text[4] != '-' || moment_parse(text, FAST_PATH_DATE_LENGTH, &midnight) != MOMENT_DATE)
            return false;
        memcpy(codec->last_date, text, FAST_PATH_DATE_LENGTH);
        codec->last_midnight = midnight.seconds;
    }
    canonical->kind = CANONICAL_MOMENT;
    canonical->moment.seconds = codec->last_midnight;
    canonical->moment.picos = 0;
    return length == FAST_PATH_DATE_LENGTH || fast_path_clock(text, length, &canonical->moment);
}

static inline bool fast_path_moment(const Value *value, CanonicalValue *canonical)
{
    canonical->kind = CANONICAL_MOMENT;
    canonical->moment.seconds = value->moment.seconds;
    canonical->moment.picos = value->moment.picos;
    return true;
}

/* False if the value needs codec_read(). It is never a lenient NULL. */
static inline bool fast_path_read(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    const ValueKind kind = value->kind;
    if (kind == VALUE_NULL) {
        canonical->kind = CANONICAL_NULL;
        return true;
    }
    switch (codec->fast_path) {
    case FAST_PATH_NUMBER:
        return kind == VALUE_NUMBER ? fast_path_units(value->units, value->scale, canonical)
                                    : kind == VALUE_TEXT && fast_path_number(value->data, value->length, canonical);
    case FAST_PATH_TEXT:
        canonical->kind = CANONICAL_TEXT;
        canonical->data = value->data;
        canonical->length = value->length;
        return (kind == VALUE_TEXT || kind == VALUE_BYTES) && value->length > 0 && value->length <= MAX_VALUE_BYTES;
    case FAST_PATH_WALL_TIME:
        return kind == VALUE_TEXT
                   ? fast_path_wall_time(codec, value->data, value->length, canonical)
                   : (kind == VALUE_TIMESTAMP || kind == VALUE_DATE) && fast_path_moment(value, canonical);
    case FAST_PATH_INSTANT:
        return kind == VALUE_INSTANT && fast_path_moment(value, canonical);
    default:
        return false;
    }
}
