#include "checks/plan/bounds.h"

#include <inttypes.h>

static void add_bound(Relation *relation, const DbColumn *column, const char *sign, Value value)
{
    const char *sortable = type_is_moment(&column->type) ? relation->dialect->sortable_time : NULL;
    g_autofree char *name = sql_name(relation->dialect, column->name);
    if (value.kind == VALUE_TEXT)
        value.data = g_string_chunk_insert_len(relation->bound_texts, value.data, (gssize)value.length);
    const Bound bound = {.column = column,
                         .expression = sql_fill(sortable != NULL ? sortable : "$", name),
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

Value bounds_instant(const Relation *relation, const DbType *type, int64_t unix_seconds)
{
    if (type->kind == TYPE_INSTANT)
        return value_moment(VALUE_INSTANT, (Moment){.seconds = unix_seconds});
    /* A wall time in a repeated hour means the earlier instant, so an edge in the later one moves past the hour. */
    const int64_t wall = unix_seconds + zone_offset_at(relation->zone, unix_seconds);
    return value_moment(VALUE_TIMESTAMP, (Moment){.seconds = wall + unix_seconds - zone_to_utc(relation->zone, wall)});
}

static void add_date(Relation *relation, const DbColumn *column, int64_t wall)
{
    const int64_t midnight = wall - (wall % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    const Value day = value_moment(VALUE_DATE, (Moment){.seconds = midnight});
    if (relation->dialect->sortable_time != NULL)
        add_range(relation, column, day, value_moment(VALUE_DATE, (Moment){.seconds = midnight + SECONDS_PER_DAY}));
    else
        add_bound(relation, column, "=", day);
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
    if (format == NULL && partition.grain == GRAIN_HOUR)
        format = numeric ? "%Y%m%d%H" : "%Y-%m-%d-%H";
    else if (format == NULL)
        format = numeric ? "%Y%m%d" : "%Y-%m-%d";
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
        const int64_t epoch_unit = g_strcmp0(spec->format, "epoch_s") == 0    ? 1
                                   : g_strcmp0(spec->format, "epoch_ms") == 0 ? 1000
                                   : g_strcmp0(spec->format, "epoch_us") == 0 ? G_USEC_PER_SEC
                                                                              : 0;
        if (type->kind == TYPE_DATE)
            add_date(relation, column, moved.wall);
        else if (type_is_moment(type))
            add_range(relation, column, bounds_instant(relation, type, start), bounds_instant(relation, type, end));
        else if (epoch_unit != 0)
            add_epoch(relation, column, start * epoch_unit, end * epoch_unit);
        else if (!add_formatted(relation, column, moved, spec->format, error))
            return false;
    }
    return true;
}
