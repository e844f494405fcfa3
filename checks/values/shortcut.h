/* What codec_read() gives for the commonest values, in a form that can be inlined. A test holds the two together. */
#pragma once

#include "checks/values/codec.h"

enum { SHORTCUT_MAX_DIGITS = 18, SHORTCUT_DATE_LENGTH = 10, SHORTCUT_SECONDS_LENGTH = 19, SHORTCUT_MAX_PLACES = 6 };

static inline bool shortcut_units(int64_t units, int32_t places, Canon *canon)
{
    for (; places > 0 && units % 10 == 0; places--)
        units /= 10;
    canon->kind = CANON_NUMBER;
    canon->number.form = NUMBER_SHORT;
    canon->number.exponent = -places;
    canon->number.units = units;
    return places <= MAX_SHORT_PLACES;
}

/* -12.50 */
static inline bool shortcut_number(const char *text, size_t length, Canon *canon)
{
    if (length == 0 || length > SHORTCUT_MAX_DIGITS || (uint8_t)(text[length - 1] - '0') > 9)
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
    return shortcut_units(negative ? -units : units, (int32_t)places, canon);
}

/* Over 99 unless both are digits. */
static inline uint32_t shortcut_two_digits(const char *text)
{
    const uint32_t ones = (uint8_t)(text[1] - '0');
    return (uint8_t)(text[0] - '0') * 10U + (ones <= 9 ? ones : 100);
}

static inline bool shortcut_clock(const char *text, size_t length, Moment *moment)
{
    static const int64_t picos_per_unit[SHORTCUT_MAX_PLACES + 1] = {0,         100000000000, 10000000000, 1000000000,
                                                                    100000000, 10000000,     1000000};
    const size_t places = length > SHORTCUT_SECONDS_LENGTH ? length - SHORTCUT_SECONDS_LENGTH - 1 : 0;
    if (length < SHORTCUT_SECONDS_LENGTH || text[10] != ' ' || text[13] != ':' || text[16] != ':' ||
        (length > SHORTCUT_SECONDS_LENGTH && (text[19] != '.' || places == 0 || places > SHORTCUT_MAX_PLACES)))
        return false;
    const uint32_t hours = shortcut_two_digits(text + 11);
    const uint32_t minutes = shortcut_two_digits(text + 14);
    const uint32_t seconds = shortcut_two_digits(text + 17);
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
static inline bool shortcut_wall_time(Codec *codec, const char *text, size_t length, Canon *canon)
{
    if (length < SHORTCUT_DATE_LENGTH)
        return false;
    if (memcmp(text, codec->last_date, SHORTCUT_DATE_LENGTH) != 0) {
        Moment midnight;
        if (text[4] != '-' || moment_parse(text, SHORTCUT_DATE_LENGTH, &midnight) != MOMENT_DATE)
            return false;
        memcpy(codec->last_date, text, SHORTCUT_DATE_LENGTH);
        codec->last_midnight = midnight.seconds;
    }
    canon->kind = CANON_MOMENT;
    canon->moment.seconds = codec->last_midnight;
    canon->moment.picos = 0;
    return length == SHORTCUT_DATE_LENGTH || shortcut_clock(text, length, &canon->moment);
}

static inline bool shortcut_moment(const Value *value, Canon *canon)
{
    canon->kind = CANON_MOMENT;
    canon->moment.seconds = value->moment.seconds;
    canon->moment.picos = value->moment.picos;
    return true;
}

/* False if the value needs codec_read(). It is never a lenient NULL. */
static inline bool shortcut_read(Codec *codec, const Value *value, Canon *canon)
{
    const ValueKind kind = value->kind;
    if (kind == VALUE_NULL) {
        canon->kind = CANON_NULL;
        return true;
    }
    switch (codec->shortcut) {
    case SHORTCUT_NUMBER:
        return kind == VALUE_NUMBER ? shortcut_units(value->units, value->scale, canon)
                                    : kind == VALUE_TEXT && shortcut_number(value->data, value->length, canon);
    case SHORTCUT_TEXT:
        canon->kind = CANON_TEXT;
        canon->data = value->data;
        canon->length = value->length;
        return (kind == VALUE_TEXT || kind == VALUE_BYTES) && value->length > 0 && value->length <= MAX_VALUE_BYTES;
    case SHORTCUT_WALL_TIME:
        return kind == VALUE_TEXT ? shortcut_wall_time(codec, value->data, value->length, canon)
                                  : (kind == VALUE_TIMESTAMP || kind == VALUE_DATE) && shortcut_moment(value, canon);
    case SHORTCUT_INSTANT:
        return kind == VALUE_INSTANT && shortcut_moment(value, canon);
    default:
        return false;
    }
}
