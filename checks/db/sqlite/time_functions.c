#include "checks/db/sqlite/time_functions.h"

#include "checks/db/sqlite/dialect.h"
#include "checks/db/sqlite/stored_time.h"
#include "common/zone_cache.h"

#include <sqlite3.h>

enum { DATE_LENGTH = 10, ZONE_ARGUMENT = 1, DATE_ZONE_ARGUMENT = 2 };

/* A zone argument, which SQLite keeps from one row to the next. */
typedef struct {
    GTimeZone *zone;
    ZoneCache *cache;
    int64_t midnight;
    GString *text; /* the last result, which begins with that day; dates come in runs */
} ZoneArgument;

static void zone_argument_free(void *data)
{
    ZoneArgument *argument = data;
    zone_cache_free(argument->cache);
    g_time_zone_unref(argument->zone);
    g_string_free(argument->text, TRUE);
    g_free(argument);
}

/* NULL, with the call's error set, if it names no zone. */
static ZoneArgument *zone_argument(sqlite3_context *call, sqlite3_value **arguments, int position)
{
    if (sqlite3_get_auxdata(call, position) == NULL) {
        const char *name = (const char *)sqlite3_value_text(arguments[position]);
        GTimeZone *zone = name != NULL && *name != '/' ? g_time_zone_new_identifier(name) : NULL;
        if (zone == NULL) {
            sqlite3_result_error(call, "odsrecon_utc() and odsrecon_date() need a time zone, such as 'UTC'", -1);
            return NULL;
        }
        const ZoneArgument made = {.zone = zone, .cache = zone_cache_new(zone), .text = g_string_new("1970-01-01")};
        sqlite3_set_auxdata(call, position, g_memdup2(&made, sizeof made), zone_argument_free);
    }
    ZoneArgument *argument = sqlite3_get_auxdata(call, position);
    if (argument == NULL)
        sqlite3_result_error_nomem(call);
    return argument;
}

static Value value_of(sqlite3_value *stored)
{
    const int type = sqlite3_value_type(stored);
    if (type == SQLITE_INTEGER)
        return value_integer(sqlite3_value_int64(stored));
    if (type == SQLITE_FLOAT)
        return (Value){.kind = VALUE_FLOAT64, .real = sqlite3_value_double(stored)};
    const void *data = type == SQLITE_BLOB ? sqlite3_value_blob(stored) : sqlite3_value_text(stored);
    if (data == NULL)
        return value_null();
    return (Value){.kind = type == SQLITE_BLOB ? VALUE_BYTES : VALUE_TEXT,
                   .data = data,
                   .length = (size_t)sqlite3_value_bytes(stored)};
}

static void append_two_digits(GString *out, char separator, int64_t number)
{
    g_string_append_c(out, separator);
    g_string_append_c(out, (char)('0' + number / 10));
    g_string_append_c(out, (char)('0' + number % 10));
}

/* As moment_append_timestamp(), but fast enough for each row of a table. Only the years 1 to 9999 sort as text. */
static void give_time(sqlite3_context *call, ZoneArgument *last, Moment moment)
{
    if (!sql_is_in_common_era(moment)) {
        sqlite3_result_text(call, moment.seconds < 0 ? "-infinity" : "infinity", -1, SQLITE_STATIC);
        return;
    }
    const int64_t clock = (moment.seconds % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    if (moment.seconds - clock != last->midnight) {
        last->midnight = moment.seconds - clock;
        moment_append_date(g_string_truncate(last->text, 0), moment);
    }
    GString *text = g_string_truncate(last->text, DATE_LENGTH);
    append_two_digits(text, ' ', clock / SECONDS_PER_HOUR);
    append_two_digits(text, ':', clock / 60 % 60);
    append_two_digits(text, ':', clock % 60);
    if (moment.picos != 0)
        g_string_append_c(text, '.');
    for (int64_t rest = moment.picos; rest != 0; rest = rest * 10 % PICOS_PER_SECOND)
        g_string_append_c(text, (char)('0' + rest * 10 / PICOS_PER_SECOND));
    sqlite3_result_text(call, text->str, (int)text->len, SQLITE_TRANSIENT);
}

static void call_utc(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const Value value = value_of(arguments[0]);
    Moment moment;
    const MomentShape shape = stored_time_read(&value, false, &moment);
    const bool in_date_zone = shape == MOMENT_DATE && count > DATE_ZONE_ARGUMENT;
    ZoneArgument *zone = zone_argument(call, arguments, in_date_zone ? DATE_ZONE_ARGUMENT : ZONE_ARGUMENT);
    if (zone == NULL || shape == MOMENT_INVALID)
        return;
    if (shape != MOMENT_ZONED && moment_is_finite(moment))
        moment.seconds = zone_cache_to_utc(zone->cache, moment.seconds);
    give_time(call, zone, moment);
}

static void call_date(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    const Value value = value_of(arguments[0]);
    Moment moment;
    const MomentShape shape = stored_time_read(&value, true, &moment);
    ZoneArgument *zone = zone_argument(call, arguments, ZONE_ARGUMENT);
    if (zone == NULL || shape == MOMENT_INVALID)
        return;
    if (shape == MOMENT_ZONED)
        moment.seconds = zone_cache_to_wall(zone->cache, moment.seconds);
    give_time(call, zone, moment);
}

static int add_functions(sqlite3 *session, G_GNUC_UNUSED char **message, G_GNUC_UNUSED const sqlite3_api_routines *api)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {{"odsrecon_utc", 2, call_utc}, {"odsrecon_utc", 3, call_utc}, {"odsrecon_date", 2, call_date}};
    int code = SQLITE_OK;
    for (size_t i = 0; i < G_N_ELEMENTS(functions) && code == SQLITE_OK; i++)
        code = sqlite3_create_function(session, functions[i].name, functions[i].arguments,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, NULL, functions[i].call,
                                       NULL, NULL);
    return code;
}

void time_functions_register(void)
{
    sqlite3_auto_extension((void (*)(void))add_functions);
}

static char *zone_literal(GTimeZone *zone)
{
    return sql_string(&dialect_sqlite, g_time_zone_get_identifier(zone));
}

char *time_functions_utc(const char *expression, GTimeZone *zone, GTimeZone *date_zone)
{
    g_autofree char *of_times = zone_literal(zone);
    g_autofree char *of_dates = zone_literal(date_zone);
    if (g_str_equal(of_times, of_dates))
        return g_strdup_printf("odsrecon_utc(%s, %s)", expression, of_times);
    return g_strdup_printf("odsrecon_utc(%s, %s, %s)", expression, of_times, of_dates);
}

char *time_functions_date(const char *expression, GTimeZone *zone)
{
    g_autofree char *name = zone_literal(zone);
    return g_strdup_printf("odsrecon_date(%s, %s)", expression, name);
}

bool time_functions_are_called(const char *sql)
{
    return g_regex_match_simple("\\bodsrecon_(utc|date)\\s*\\(", sql, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}
