#include "service/setup/sampling/time_column.h"

#include "checks/db/sqlite/stored_time.h"

enum { MAX_SPELLED_LENGTH = 40, EPOCH_SECONDS_DIGITS = 10 };
enum { YEAR_2000 = 946684800, EPOCH_HORIZON = 2 * 366 * SECONDS_PER_DAY };
#define YEAR_2200 INT64_C(7258118400)

typedef struct {
    const char *shape; /* with 9 for each digit */
    TimeForm form;
    TimeUnit unit;
    const char *format;
} Spelling;

static const Spelling spellings[] = {
    {"9999-99-99", TIME_SPELLED, TIME_UNIT_DAY, "%Y-%m-%d"},
    {"99999999", TIME_SPELLED, TIME_UNIT_DAY, "%Y%m%d"},
    {"9999/99/99", TIME_SPELLED, TIME_UNIT_DAY, "%Y/%m/%d"},
    {"9999_99_99", TIME_SPELLED, TIME_UNIT_DAY, "%Y_%m_%d"},
    {"9999.99.99", TIME_SPELLED, TIME_UNIT_DAY, "%Y.%m.%d"},
    {"9999999999", TIME_SPELLED, TIME_UNIT_HOUR, "%Y%m%d%H"},
    {"9999-99-99-99", TIME_SPELLED, TIME_UNIT_HOUR, "%Y-%m-%d-%H"},
    {"9999-99-99 99", TIME_SPELLED, TIME_UNIT_HOUR, "%Y-%m-%d %H"},
    {"9999-99-99 99:99:99", TIME_SPELLED, TIME_UNIT_SECOND, "%Y-%m-%d %H:%M:%S"},
    {"9999-99-99T99:99:99", TIME_SPELLED, TIME_UNIT_SECOND, "%Y-%m-%dT%H:%M:%S"},
    {"99999999999999", TIME_SPELLED, TIME_UNIT_SECOND, "%Y%m%d%H%M%S"},
    {"9999999999", TIME_EPOCH, TIME_UNIT_SECOND, "epoch_s"},
    {"9999999999999", TIME_EPOCH, TIME_UNIT_SECOND, "epoch_ms"},
    {"9999999999999999", TIME_EPOCH, TIME_UNIT_SECOND, "epoch_us"},
};

/* The digits of `text`, if it has the shape. A time of day may go on, with a fraction or a zone. */
static bool take_digits(const char *text, const char *shape, char digits[static MAX_SPELLED_LENGTH])
{
    const bool may_go_on = strchr(shape, ':') != NULL;
    for (; *shape; shape++, text++) {
        if (*shape == '9' ? !g_ascii_isdigit(*text) : *text != *shape)
            return false;
        if (*shape == '9')
            *digits++ = *text;
    }
    *digits = '\0';
    return may_go_on || text[strspn(text, " ")] == '\0';
}

static bool read_spelled(const Spelling *spelling, const char *text, int64_t *seconds)
{
    char digits[MAX_SPELLED_LENGTH];
    if (!take_digits(text, spelling->shape, digits))
        return false;
    if (spelling->form == TIME_EPOCH) {
        digits[EPOCH_SECONDS_DIGITS] = '\0';
        *seconds = g_ascii_strtoll(digits, NULL, 10);
        return *seconds >= YEAR_2000 && *seconds < g_get_real_time() / G_USEC_PER_SEC + EPOCH_HORIZON;
    }
    g_strlcat(digits, "000000", sizeof digits);
    char iso[MAX_SPELLED_LENGTH];
    g_snprintf(iso, sizeof iso, "%.4s-%.2s-%.2s %.2s:%.2s:%.2s", digits, digits + 4, digits + 6, digits + 8,
               digits + 10, digits + 12);
    Moment moment = {0};
    const bool valid = moment_parse(iso, strlen(iso), &moment) != MOMENT_INVALID;
    *seconds = moment.seconds;
    return valid && strcmp(iso, "1900") > 0;
}

static char *short_text(const Value *value)
{
    const bool has_bytes = value->kind == VALUE_TEXT || value->kind == VALUE_BYTES;
    return has_bytes && value->length > MAX_SPELLED_LENGTH ? g_strdup("?") : value_to_text(value);
}

static bool is_placeholder(const char *text)
{
    return !*text || g_str_equal(text, "0") || g_str_has_prefix(text, "0000") || g_str_has_prefix(text, "9999") ||
           g_str_has_prefix(text, "__HIVE_DEFAULT");
}

static bool read_typed(const TimeColumn *time, const Value *value, GTimeZone *zone, int64_t *seconds)
{
    Moment moment = value->moment;
    MomentShape shape = value->kind == VALUE_INSTANT ? MOMENT_ZONED : MOMENT_ZONELESS;
    if (time->column->type.dynamic)
        shape = stored_time_read(value, time->column->type.kind == TYPE_DATE, &moment);
    else if (value->kind == VALUE_TEXT)
        shape = moment_parse(value->data, value->length, &moment);
    else if (value->kind != VALUE_DATE && value->kind != VALUE_TIMESTAMP && value->kind != VALUE_INSTANT)
        return false;
    if (shape == MOMENT_INVALID || !moment_is_finite(moment) || moment.seconds >= YEAR_2200)
        return false;
    *seconds = shape == MOMENT_ZONED                     ? moment.seconds
               : time->column->type.kind == TYPE_INSTANT ? moment.seconds - time->column->type.utc_offset
                                                         : zone_to_utc(zone, moment.seconds);
    return ABS(*seconds) > SECONDS_PER_DAY;
}

bool time_column_read(const TimeColumn *time, const SampledRow *row, GTimeZone *zone, int64_t *seconds)
{
    const Value *value = &row->cells[time->position];
    if (time->form == TIME_TYPED)
        return read_typed(time, value, zone, seconds);
    const Spelling *spelling = spellings;
    while (spelling->format != time->format)
        spelling++;
    g_autofree char *text = short_text(value);
    if (!read_spelled(spelling, text, seconds) || *seconds >= YEAR_2200)
        return false;
    if (time->form == TIME_SPELLED)
        *seconds = zone_to_utc(zone, *seconds);
    return true;
}

bool time_column_is_zoneless(const TimeColumn *time)
{
    return !time_column_is_epoch(time) && time->column->type.kind != TYPE_INSTANT && !time->is_zoned;
}

PartitionColumn time_column_partition(const TimeColumn *time)
{
    return (PartitionColumn){.column = time->column->name,
                             .format = time->format,
                             .reading = time->is_undeclared ? READING_INSTANTS : READING_DECLARED};
}

/* Oracle's DATE, for one, is a timestamp that may hold only days. */
static bool holds_only_days(const TimeColumn *time, const GPtrArray *rows, GTimeZone *zone)
{
    guint days = 0;
    for (guint i = 0; i < rows->len; i++) {
        int64_t seconds = 0;
        if (!time_column_read(time, rows->pdata[i], zone, &seconds))
            continue;
        if ((seconds + zone_offset_at(zone, seconds)) % SECONDS_PER_DAY != 0)
            return false;
        days++;
    }
    return days > 0;
}

static const Spelling *find_spelling(const GPtrArray *rows, guint position)
{
    enum { EARLY_MISSES = 10 };
    guint votes[G_N_ELEMENTS(spellings)] = {0};
    guint values = 0;
    size_t best = 0;
    for (guint i = 0; i < rows->len && (values < EARLY_MISSES || votes[best] > 0); i++) {
        g_autofree char *text = short_text(&sampled_row(rows, i)->cells[position]);
        if (is_placeholder(text))
            continue;
        values++;
        for (size_t k = 0; k < G_N_ELEMENTS(spellings); k++) {
            int64_t seconds = 0;
            if (read_spelled(&spellings[k], text, &seconds) && seconds < YEAR_2200 && ++votes[k] > votes[best])
                best = k;
        }
    }
    return values > 0 && votes[best] * 5 >= values * 4 ? &spellings[best] : NULL;
}

/* Of a column in SQLite: whether nearly all its values are recent times of any form. Sets `is_zoned`. */
static bool holds_stored_times(TimeColumn *time, const GPtrArray *rows)
{
    const int64_t horizon = g_get_real_time() / G_USEC_PER_SEC + EPOCH_HORIZON;
    guint values = 0;
    guint recent = 0;
    guint zoned = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Value *value = &sampled_row(rows, i)->cells[time->position];
        g_autofree char *text = short_text(value);
        if (is_placeholder(text))
            continue;
        Moment moment;
        const MomentShape shape = stored_time_read(value, time->column->type.kind == TYPE_DATE, &moment);
        values++;
        zoned += shape == MOMENT_ZONED;
        recent += shape != MOMENT_INVALID && moment.seconds >= YEAR_2000 && moment.seconds < horizon;
    }
    time->is_zoned = values > 0 && zoned == values;
    return values > 0 && recent * 5 >= values * 4;
}

bool time_column_detect(const SampledSide *side, guint position, const GPtrArray *rows, TimeColumn *time)
{
    const DbColumn *column = sampled_column(side, position);
    const DbType *type = &column->type;
    *time = (TimeColumn){.column = column, .position = position};
    const bool has_stored_times = type->dynamic && holds_stored_times(time, rows);
    if (type_is_moment(type) && type->kind != TYPE_DATE && !holds_only_days(time, rows, side->zone))
        return true;
    time->unit = TIME_UNIT_DAY;
    if (type_is_moment(type))
        return true;
    const bool may_spell = type_is_exact_number(type) || type->kind == TYPE_TEXT || type->kind == TYPE_ANY;
    const Spelling *spelling = may_spell ? find_spelling(rows, position) : NULL;

    /* A range of text would pass over the values that have an offset or another separator. */
    if (has_stored_times && (!spelling || strchr(spelling->format, ':'))) {
        time->unit = TIME_UNIT_SECOND;
        time->is_undeclared = true;
        return true;
    }
    if (spelling)
        *time = (TimeColumn){.column = column,
                             .position = position,
                             .form = spelling->form,
                             .unit = spelling->unit,
                             .format = spelling->format};
    return spelling != NULL;
}
