#include "checks/db/sqlite/stored_time.h"

#include <math.h>

enum { MAX_TEXT_LENGTH = 80, MILLIS_PER_DAY = 1000 * SECONDS_PER_DAY, DATE_LENGTH = 10 };

/* The Julian days of 0001-01-01, 1970-01-01 and 10000-01-01. */
#define FIRST_JULIAN_DAY 1721425.5
#define JULIAN_DAY_OF_EPOCH 2440587.5
#define END_OF_JULIAN_DAYS 5373484.5

/* In Unix seconds: the year 5138, from which a number is of the next finer unit; and 10000-01-01. */
#define END_OF_UNIT 1e11
#define END_OF_9999 253402300800.0

typedef struct {
    double real;
    int64_t integer;
    bool is_integer;
} StoredNumber;

static bool number_of_real(double real, StoredNumber *number)
{
    const bool is_integer = fabs(real) < 0x1p53 && real == floor(real);
    *number = (StoredNumber){.real = real, .integer = is_integer ? (int64_t)real : 0, .is_integer = is_integer};
    return fabs(real) < 0x1p63;
}

static bool number_of_integer(int64_t integer, StoredNumber *number)
{
    *number = (StoredNumber){.real = (double)integer, .integer = integer, .is_integer = true};
    return true;
}

/* A column of text keeps a number as its digits, or as 1.798113609e+15. */
static bool number_of_text(const char *data, size_t length, StoredNumber *number)
{
    if (length == 0 || length > MAX_TEXT_LENGTH || (length >= DATE_LENGTH && data[4] == '-'))
        return false;
    char text[MAX_TEXT_LENGTH + 1];
    memcpy(text, data, length);
    text[length] = '\0';
    const char *digits = text + (*text == '-');
    if (!g_ascii_isdigit(digits[0]) || (digits[0] == '0' && g_ascii_isdigit(digits[1])) ||
        strspn(text, "0123456789.eE+-") != length)
        return false;
    gint64 integer = 0;
    if (g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
        return number_of_integer(integer, number);
    char *end = NULL;
    const double real = g_ascii_strtod(text, &end);
    return *end == '\0' && number_of_real(real, number);
}

static bool number_of(const Value *value, StoredNumber *number)
{
    switch (value->kind) {
    case VALUE_NUMBER:
        return value->scale == 0 ? number_of_integer(value->units, number)
                                 : number_of_real((double)value->units / pow(10, value->scale), number);
    case VALUE_FLOAT32:
    case VALUE_FLOAT64:
        return number_of_real(value->real, number);
    case VALUE_TEXT:
        return number_of_text(value->data, value->length, number);
    default:
        return false;
    }
}

static bool read_day_number(const StoredNumber *number, Moment *moment)
{
    if (!number->is_integer || number->integer < 10000000 || number->integer > 99999999)
        return false;
    char digits[sizeof "20261224"];
    g_snprintf(digits, sizeof digits, "%d", (int)number->integer);
    return moment_parse(digits, strlen(digits), moment) == MOMENT_DATE;
}

static int64_t units_per_second(StoredTimeForm form)
{
    return form == STORED_UNIX_NANOS    ? 1000000000
           : form == STORED_UNIX_MICROS ? 1000000
           : form == STORED_UNIX_MILLIS ? 1000
                                        : 1;
}

static StoredTimeForm form_of_number(const StoredNumber *number)
{
    if (read_day_number(number, &(Moment){0}))
        return STORED_DAY_NUMBER;
    if (number->real >= FIRST_JULIAN_DAY && number->real < END_OF_JULIAN_DAYS)
        return STORED_JULIAN_DAY;
    for (StoredTimeForm form = STORED_UNIX_SECONDS; form < STORED_UNIX_NANOS; form++) {
        const double unit = (double)units_per_second(form);
        const bool is_9999_12_31 = fabs(number->real / unit - END_OF_9999) <= 2 * SECONDS_PER_DAY; /* in any zone */
        if (fabs(number->real) < END_OF_UNIT * unit || is_9999_12_31)
            return form;
    }
    return STORED_UNIX_NANOS;
}

static Moment unix_moment(const StoredNumber *number, int64_t unit)
{
    const int64_t whole = number->is_integer ? number->integer : (int64_t)floor(number->real);
    const int64_t rest = (whole % unit + unit) % unit;
    const int64_t seconds = whole / unit - (whole % unit < 0);
    if (number->is_integer)
        return (Moment){.seconds = seconds, .picos = rest * (PICOS_PER_SECOND / unit)};
    const double fraction = ((double)rest + (number->real - floor(number->real))) / (double)unit;
    Moment moment = moment_from_micros(llround(fraction * G_USEC_PER_SEC));
    moment.seconds += seconds;
    return moment;
}

static Moment julian_moment(double day)
{
    return moment_from_micros(llround((day - JULIAN_DAY_OF_EPOCH) * MILLIS_PER_DAY) * 1000);
}

static MomentShape read_number(const StoredNumber *number, bool among_dates, Moment *moment)
{
    if (read_day_number(number, moment))
        return MOMENT_DATE;
    const StoredTimeForm form = form_of_number(number);
    if (form == STORED_JULIAN_DAY) /* it begins at noon */
        *moment = julian_moment(among_dates && number->is_integer ? number->real - 0.5 : number->real);
    else
        *moment = unix_moment(number, units_per_second(form));
    return among_dates && moment->seconds % SECONDS_PER_DAY == 0 && moment->picos == 0 ? MOMENT_DATE : MOMENT_ZONED;
}

/* SQLite takes a fraction of any length. Places past those of a Moment are dropped. */
static MomentShape read_text(const char *data, size_t length, Moment *moment)
{
    const MomentShape shape = moment_parse(data, length, moment);
    const char *point = shape == MOMENT_INVALID && length <= MAX_TEXT_LENGTH ? memchr(data, '.', length) : NULL;
    if (point == NULL)
        return shape;
    const size_t start = (size_t)(point + 1 - data);
    char text[MAX_TEXT_LENGTH];
    memcpy(text, data, length);
    for (size_t i = start; i < length && g_ascii_isdigit(text[i]); i++)
        if (i >= start + MOMENT_PLACES)
            text[i] = '0';
    return moment_parse(text, length, moment);
}

MomentShape stored_time_read(const Value *value, bool among_dates, Moment *moment)
{
    StoredNumber number;
    if (number_of(value, &number))
        return read_number(&number, among_dates, moment);
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        return read_text(value->data, value->length, moment);
    return MOMENT_INVALID;
}

StoredTimeForm stored_time_form(const Value *value)
{
    StoredNumber number;
    if (number_of(value, &number))
        return form_of_number(&number);
    const MomentShape shape = stored_time_read(value, false, &(Moment){0});
    if (shape == MOMENT_INVALID)
        return STORED_NO_TIME;
    const bool has_t = value->length > DATE_LENGTH && value->data[DATE_LENGTH] == 'T';
    if (shape == MOMENT_ZONED)
        return has_t ? STORED_ZONED_TEXT_T : STORED_ZONED_TEXT;
    return has_t ? STORED_TEXT_T : STORED_TEXT;
}

static Value write_text(const Value *time, bool with_t, GString *buffer)
{
    value_append(g_string_truncate(buffer, 0), time);
    if (with_t) {
        g_string_replace(buffer, " ", "T", 1);
        g_string_replace(buffer, "+00:00", "Z", 1);
    }
    return value_text(buffer->str, buffer->len);
}

static Value write_day_number(Moment wall, GString *buffer)
{
    moment_append_date(g_string_truncate(buffer, 0), wall);
    g_string_replace(buffer, "-", "", 0);
    return value_integer(g_ascii_strtoll(buffer->str, NULL, 10));
}

static Value write_unix_time(Moment utc, int64_t unit)
{
    const int64_t step = PICOS_PER_SECOND / unit;
    if (utc.picos % step == 0 && utc.seconds > INT64_MIN / unit && utc.seconds < INT64_MAX / unit)
        return value_integer(utc.seconds * unit + utc.picos / step);
    return (Value){.kind = VALUE_FLOAT64,
                   .real = (double)utc.seconds * (double)unit + (double)utc.picos / (double)step};
}

static Value write_julian_day(Moment utc)
{
    const double seconds = (double)utc.seconds + (double)utc.picos / PICOS_PER_SECOND;
    return (Value){.kind = VALUE_FLOAT64, .real = JULIAN_DAY_OF_EPOCH + seconds / SECONDS_PER_DAY};
}

Value stored_time_write(StoredTimeForm form, Moment utc, const Value *wall, GString *buffer)
{
    const Value instant = value_moment(VALUE_INSTANT, utc);
    switch (form) {
    case STORED_NO_TIME:
        return value_null();
    case STORED_TEXT:
    case STORED_TEXT_T:
        return write_text(wall, form == STORED_TEXT_T, buffer);
    case STORED_ZONED_TEXT:
    case STORED_ZONED_TEXT_T:
        return write_text(&instant, form == STORED_ZONED_TEXT_T, buffer);
    case STORED_DAY_NUMBER:
        return write_day_number(wall->moment, buffer);
    case STORED_JULIAN_DAY:
        return write_julian_day(utc);
    default:
        return write_unix_time(utc, units_per_second(form));
    }
}
