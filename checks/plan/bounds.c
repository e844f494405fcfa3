#include "checks/plan/bounds.h"

#include "checks/db/sqlite/time_functions.h"

#include <inttypes.h>

static void add_bound(Relation *relation, const DbColumn *column, const char *sign, Value value)
{
    if (value.kind == VALUE_TEXT)
        value.data = g_string_chunk_insert_len(relation->bound_texts, value.data, (gssize)value.length);
    const Bound bound = {.column = column,
                         .expression = sql_name(relation->dialect, column->name),
                         .sign = sign,
                         .value = value,
                         .names_partition = *sign == '=' || (value.kind == VALUE_DATE && *sign == '>')};
    g_array_append_val(relation->bounds, bound);
}

static void add_range(Relation *relation, const DbColumn *column, Value start, Value end)
{
    add_bound(relation, column, ">=", start);
    add_bound(relation, column, "<", end);
}

/* The instant, after `before` and up to `after`, at which the zone's offset changes. */
static int64_t change_between(GTimeZone *zone, int64_t before, int64_t after)
{
    while (after - before > 1) {
        const int64_t middle = before + (after - before) / 2;
        if (zone_offset_at(zone, middle) == zone_offset_at(zone, after))
            after = middle;
        else
            before = middle;
    }
    return after;
}

Value bounds_instant(const Relation *relation, const DbType *type, int64_t unix_seconds)
{
    if (type->kind == TYPE_INSTANT)
        return value_moment(VALUE_INSTANT, (Moment){.seconds = unix_seconds});
    /*
     * A wall time in a skipped hour means an instant after the change, so an edge at the change comes before that hour.
     * One in a repeated hour means the earlier instant, so an edge in the later one moves to the hour's end.
     */
    GTimeZone *zone = relation->zone;
    int64_t wall = unix_seconds + MIN(zone_offset_at(zone, unix_seconds - 1), zone_offset_at(zone, unix_seconds));
    const int64_t earlier = zone_to_utc(zone, wall);
    if (earlier < unix_seconds)
        wall = change_between(zone, earlier, unix_seconds) + zone_offset_at(zone, earlier);
    return value_moment(VALUE_TIMESTAMP, (Moment){.seconds = wall});
}

static Value date_of(Partition day)
{
    return value_moment(VALUE_DATE, (Moment){.seconds = day.wall});
}

/* Selects a SQLite column's times through a function, whatever their forms. */
static void add_stored_times(Relation *relation, const DbColumn *column, TimeReading reading, Partition partition,
                             GTimeZone *business_zone)
{
    if (reading == READING_DECLARED)
        reading = column->type.kind == TYPE_DATE ? READING_DATES : READING_INSTANTS;
    if (reading == READING_DATES || column->type.kind == TYPE_DATE)
        partition = partition_day(partition);
    if (reading == READING_DATES)
        add_range(relation, column, date_of(partition), date_of(partition_add(partition, 1)));
    else
        add_range(relation, column,
                  value_moment(VALUE_TIMESTAMP, (Moment){.seconds = partition_start(partition, business_zone)}),
                  value_moment(VALUE_TIMESTAMP, (Moment){.seconds = partition_end(partition, business_zone)}));
    GTimeZone *date_zone = reading == READING_DATES_AND_INSTANTS ? business_zone : relation->zone;
    for (guint i = relation->bounds->len - 2; i < relation->bounds->len; i++) {
        Bound *bound = &g_array_index(relation->bounds, Bound, i);
        g_autofree char *name = bound->expression;
        bound->expression = reading == READING_DATES ? time_functions_date(name, relation->zone)
                                                     : time_functions_utc(name, relation->zone, date_zone);
        bound->calls_function = true;
    }
}

int64_t bounds_epoch_unit(const char *format)
{
    return g_strcmp0(format, "epoch_s") == 0    ? 1
           : g_strcmp0(format, "epoch_ms") == 0 ? 1000
           : g_strcmp0(format, "epoch_us") == 0 ? G_USEC_PER_SEC
                                                : 0;
}

const char *bounds_default_format(const DbType *type, Grain grain)
{
    if (grain == GRAIN_HOUR)
        return type_is_number(type) ? "%Y%m%d%H" : "%Y-%m-%d-%H";
    return type_is_number(type) ? "%Y%m%d" : "%Y-%m-%d";
}

static void add_epoch(Relation *relation, const DbColumn *column, int64_t start, int64_t end)
{
    g_autofree char *start_text = g_strdup_printf("%" PRId64, start);
    g_autofree char *end_text = g_strdup_printf("%" PRId64, end);
    if (column->type.kind == TYPE_TEXT)
        add_range(relation, column, value_text(start_text, strlen(start_text)), value_text(end_text, strlen(end_text)));
    else
        add_range(relation, column, value_integer(start), value_integer(end));
}

static bool add_formatted(Relation *relation, const DbColumn *column, Partition partition, const char *format,
                          GError **error)
{
    const bool numeric = type_is_number(&column->type);
    if (format == NULL)
        format = bounds_default_format(&column->type, partition.grain);
    g_autofree char *text = partition_format(partition, format);
    gint64 number = 0;
    if (text == NULL)
        return FAIL(error, ERROR_USAGE, "partition: '%s' is not a valid format; write one like %%Y%%m%%d", format);
    if (numeric && !g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &number, NULL))
        return FAIL(error, ERROR_USAGE, "partition: column '%s' of %s is %s, but the format '%s' gives '%s'",
                    column->name, relation->label, column->type.name, format, text);
    add_bound(relation, column, "=", numeric ? value_integer(number) : value_text(text, strlen(text)));
    return true;
}

bool bounds_add(Relation *relation, const GArray *columns, Partition partition, GTimeZone *business_zone,
                GError **error)
{
    for (guint i = 0; i < columns->len; i++) {
        const PartitionColumn *spec = &g_array_index(columns, PartitionColumn, i);
        const DbColumn *column = relation_need_column(relation, spec->column, "partition", error);
        if (column == NULL)
            return false;
        const DbType *type = &column->type;
        const Partition moved = {.grain = partition.grain, .wall = partition.wall + spec->offset / G_TIME_SPAN_SECOND};
        const int64_t start = partition_start(moved, business_zone);
        const int64_t end = partition_end(moved, business_zone);
        const int64_t epoch_unit = bounds_epoch_unit(spec->format);
        if (type->dynamic && (type_is_moment(type) || spec->reading != READING_DECLARED))
            add_stored_times(relation, column, spec->reading, moved, business_zone);
        else if (type->kind == TYPE_DATE)
            add_bound(relation, column, "=", date_of(partition_day(moved)));
        else if (type_is_moment(type))
            add_range(relation, column, bounds_instant(relation, type, start), bounds_instant(relation, type, end));
        else if (epoch_unit != 0)
            add_epoch(relation, column, start * epoch_unit, end * epoch_unit);
        else if (!add_formatted(relation, column, moved, spec->format, error))
            return false;
    }
    return true;
}
