#include "common/moment.h"

#include <inttypes.h>

enum { DAYS_PER_ERA = 146097, DAYS_FROM_MARCH_0000 = 719468, MAX_YEAR_DIGITS = 7, MAX_HOUR_DIGITS = 9 };

typedef struct {
    const char *at;
    const char *end;
} TextCursor;

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/*
 * Days since 1970-01-01, by Howard Hinnant's days_from_civil: years start in March, which puts the leap day last, and
 * the calendar repeats in eras of 400 years.
 */
int64_t moment_days_from_civil(int64_t year, int32_t month, int32_t day)
{
    const int64_t march_year = year - (month <= 2);
    const int64_t era = floor_divide(march_year, 400);
    const uint32_t years = (uint32_t)(march_year - era * 400);
    const uint32_t months = (uint32_t)(month <= 2 ? month + 9 : month - 3);
    const uint32_t days = years * 365 + years / 4 - years / 100 + (153 * months + 2) / 5;
    return era * DAYS_PER_ERA + days + day - 1 - DAYS_FROM_MARCH_0000;
}

static bool take(TextCursor *cursor, char wanted)
{
    if (cursor->at == cursor->end || *cursor->at != wanted)
        return false;
    cursor->at++;
    return true;
}

static bool take_digits(TextCursor *cursor, int least, int most, int64_t *number)
{
    int count = 0;
    for (*number = 0; count < most && cursor->at < cursor->end && (uint8_t)(*cursor->at - '0') <= 9; count++)
        *number = *number * 10 + (*cursor->at++ - '0');
    return count >= least;
}

/* Takes the next character if it is one of `choices`. */
static bool take_any(TextCursor *cursor, const char *choices)
{
    for (; *choices != '\0'; choices++)
        if (take(cursor, *choices))
            return true;
    return false;
}

/* Takes `separator` and two digits. */
static bool take_field(TextCursor *cursor, char separator, int64_t *number)
{
    if (!take(cursor, separator))
        return false;
    return take_digits(cursor, 2, 2, number);
}

static bool is_word(TextCursor cursor, const char *word)
{
    const size_t length = strlen(word);
    return (size_t)(cursor.end - cursor.at) == length && g_ascii_strncasecmp(cursor.at, word, length) == 0;
}

static bool take_fraction(TextCursor *cursor, int64_t *picos)
{
    if (!take_any(cursor, ".,"))
        return true;
    const char *first = cursor->at;
    if (!take_digits(cursor, 1, MOMENT_PLACES, picos))
        return false;
    static const int64_t missing_places[] = {1,       10,       100,       1000,       10000,       100000,
                                             1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000};
    *picos *= missing_places[MOMENT_PLACES - (cursor->at - first)];
    while (take(cursor, '0')) {
    }
    return true;
}

static bool take_clock(TextCursor *cursor, int least_hour_digits, int most_hour_digits, bool colons, Moment *clock)
{
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;
    *clock = (Moment){0};
    if (!take_digits(cursor, least_hour_digits, most_hour_digits, &hours))
        return false;
    if (colons && !take(cursor, ':'))
        return false;
    if (!take_digits(cursor, 2, 2, &minutes))
        return false;
    const bool has_seconds = colons ? take(cursor, ':') : true;
    if (has_seconds) {
        if (!take_digits(cursor, 2, 2, &seconds))
            return false;
        if (!take_fraction(cursor, &clock->picos))
            return false;
    }
    clock->seconds = hours * SECONDS_PER_HOUR + minutes * 60 + seconds;
    return minutes < 60 && seconds < 60;
}

static bool take_date(TextCursor *cursor, bool before_christ, bool *dashes, int64_t *days)
{
    const bool negative = take(cursor, '-');
    if (!negative)
        take(cursor, '+');
    const char *first = cursor->at;
    int64_t year = 0;
    int64_t month = 0;
    int64_t day = 0;
    if (!take_digits(cursor, 4, MAX_YEAR_DIGITS + 1, &year))
        return false;
    *dashes = cursor->at - first <= MAX_YEAR_DIGITS;
    if (!*dashes) {
        day = year % 100;
        month = year / 100 % 100;
        year /= 10000;
    } else {
        if (!take_field(cursor, '-', &month))
            return false;
        if (!take_field(cursor, '-', &day))
            return false;
    }
    year = before_christ ? 1 - year : negative ? -year : year;
    if (month < 1 || month > 12 || day < 1)
        return false;
    *days = moment_days_from_civil(year, (int32_t)month, (int32_t)day);
    return day <= 28 || *days < moment_days_from_civil(year + month / 12, (int32_t)(month % 12 + 1), 1);
}

static bool take_offset(TextCursor *cursor, int64_t *offset)
{
    take(cursor, ' ');
    if (is_word(*cursor, "Z") || is_word(*cursor, "UTC"))
        return true;
    const bool negative = take(cursor, '-');
    if (!negative && !take(cursor, '+'))
        return false;
    for (int64_t unit = SECONDS_PER_HOUR; unit > 0; unit /= 60) {
        int64_t part = 0;
        if (!take_digits(cursor, 2, 2, &part) || part >= (unit == SECONDS_PER_HOUR ? 24 : 60))
            return false;
        *offset += negative ? -part * unit : part * unit;
        if (cursor->at == cursor->end)
            return true;
        take(cursor, ':');
    }
    return false;
}

static MomentShape parse_infinity(TextCursor cursor, Moment *moment)
{
    const bool negative = take(&cursor, '-');
    *moment = (Moment){.seconds = negative ? MOMENT_MINUS_INFINITY : MOMENT_INFINITY};
    return is_word(cursor, "infinity") ? MOMENT_ZONELESS : MOMENT_INVALID;
}

MomentShape moment_parse(const char *text, size_t length, Moment *moment)
{
    TextCursor cursor = {.at = text, .end = text + length};
    const bool before_christ = length > 3 && memcmp(cursor.end - 3, " BC", 3) == 0;
    if (before_christ)
        cursor.end -= 3;

    int64_t days = 0;
    bool dashes = false;
    if (!take_date(&cursor, before_christ, &dashes, &days))
        return parse_infinity((TextCursor){.at = text, .end = text + length}, moment);
    *moment = (Moment){.seconds = days * SECONDS_PER_DAY};
    if (cursor.at == cursor.end)
        return MOMENT_DATE;

    Moment clock;
    if (!take_any(&cursor, " Tt"))
        return MOMENT_INVALID;
    if (!take_clock(&cursor, 2, 2, dashes, &clock))
        return MOMENT_INVALID;
    if (moment_compare(clock, (Moment){.seconds = SECONDS_PER_DAY}) > 0)
        return MOMENT_INVALID;
    *moment = (Moment){.seconds = moment->seconds + clock.seconds, .picos = clock.picos};
    if (cursor.at == cursor.end)
        return MOMENT_ZONELESS;

    int64_t offset = 0;
    if (!take_offset(&cursor, &offset))
        return MOMENT_INVALID;
    moment->seconds -= offset;
    return MOMENT_ZONED;
}

static Moment negate(Moment moment)
{
    return moment.picos == 0 ? (Moment){.seconds = -moment.seconds}
                             : (Moment){.seconds = -moment.seconds - 1, .picos = PICOS_PER_SECOND - moment.picos};
}

bool moment_parse_time(const char *text, size_t length, Moment *moment)
{
    TextCursor cursor = {.at = text, .end = text + length};
    const bool negative = take(&cursor, '-');
    if (!take_clock(&cursor, 1, MAX_HOUR_DIGITS, true, moment) || cursor.at != cursor.end)
        return false;
    if (negative)
        *moment = negate(*moment);
    return true;
}

Moment moment_from_micros(int64_t micros)
{
    const int64_t rest = micros % G_USEC_PER_SEC;
    return (Moment){.seconds = floor_divide(micros, G_USEC_PER_SEC),
                    .picos = (rest < 0 ? rest + G_USEC_PER_SEC : rest) * 1000000};
}

int moment_compare(Moment a, Moment b)
{
    if (a.seconds != b.seconds)
        return a.seconds < b.seconds ? -1 : 1;
    return (a.picos > b.picos) - (a.picos < b.picos);
}

void moment_append_date(GString *out, Moment moment)
{
    if (!moment_is_finite(moment)) {
        g_string_append(out, moment.seconds < 0 ? "-infinity" : "infinity");
        return;
    }
    const int64_t days = floor_divide(moment.seconds, SECONDS_PER_DAY);
    int64_t year = 1971 + floor_divide(days * 400, DAYS_PER_ERA);
    while (moment_days_from_civil(year, 1, 1) > days)
        year--;
    int32_t month = 12;
    while (moment_days_from_civil(year, month, 1) > days)
        month--;
    g_string_append_printf(out, "%s%04" PRId64 "-%02" PRId32 "-%02" PRId64, year < 0 ? "-" : "", ABS(year), month,
                           days - moment_days_from_civil(year, month, 1) + 1);
}

void moment_append_time(GString *out, Moment moment)
{
    if (moment.seconds < 0) {
        g_string_append_c(out, '-');
        moment = negate(moment);
    }
    g_string_append_printf(out, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, moment.seconds / SECONDS_PER_HOUR,
                           moment.seconds / 60 % 60, moment.seconds % 60);
    if (moment.picos == 0)
        return;
    g_string_append_printf(out, ".%012" PRId64, moment.picos);
    while (out->str[out->len - 1] == '0')
        g_string_truncate(out, out->len - 1);
}

void moment_append_timestamp(GString *out, Moment moment)
{
    moment_append_date(out, moment);
    if (!moment_is_finite(moment))
        return;
    g_string_append_c(out, ' ');
    moment.seconds -= floor_divide(moment.seconds, SECONDS_PER_DAY) * SECONDS_PER_DAY;
    moment_append_time(out, moment);
}

void moment_append_offset(GString *out, int32_t offset)
{
    const int32_t size = ABS(offset);
    g_string_append_printf(out, "%c%02d:%02d", offset < 0 ? '-' : '+', size / SECONDS_PER_HOUR, size / 60 % 60);
    if (size % 60 != 0)
        g_string_append_printf(out, ":%02d", size % 60);
}

int32_t zone_offset_at(GTimeZone *zone, int64_t utc_seconds)
{
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utc_seconds));
}

int64_t zone_to_utc(GTimeZone *zone, int64_t wall_seconds)
{
    const int32_t before = zone_offset_at(zone, wall_seconds - SECONDS_PER_DAY);
    const int32_t after = zone_offset_at(zone, wall_seconds + SECONDS_PER_DAY);
    const bool after_change = before != after && zone_offset_at(zone, wall_seconds - before) != before &&
                              zone_offset_at(zone, wall_seconds - after) == after;
    return wall_seconds - (after_change ? after : before);
}
