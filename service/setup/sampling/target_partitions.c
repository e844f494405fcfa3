#include "service/setup/sampling/target_partitions.h"

#include "checks/plan/bounds.h"
#include "service/setup/sampling/column_names.h"

enum { MIN_ROWS_PER_DAY = 3, MAX_UNNAMED_CANDIDATES = 3 };

Partition partition_last_ended(Grain grain, GTimeZone *zone)
{
    return partition_add(partition_containing(grain, g_get_real_time() / G_USEC_PER_SEC, zone), -1);
}

bool partition_of_row(const TableSample *sample, const PartitionCandidate *candidate, const SampledRow *row,
                      Partition *partition)
{
    int64_t seconds = 0;
    if (!time_column_read(&candidate->time, row, sample->business_zone, &seconds))
        return false;
    *partition = partition_containing(candidate->grain, seconds, sample->business_zone);
    return true;
}

static bool holds_few_days(const TableSample *sample, const PartitionCandidate *candidate, const GPtrArray *rows)
{
    g_autoptr(GHashTable) days = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    guint dated = 0;
    for (guint i = 0; i < rows->len; i++) {
        Partition day;
        if (partition_of_row(sample, candidate, rows->pdata[i], &day) && ++dated)
            g_hash_table_add(days, g_memdup2(&day.wall, sizeof day.wall));
    }
    return dated > 0 && dated + rows->len / 50 >= rows->len && g_hash_table_size(days) * MIN_ROWS_PER_DAY <= dated;
}

static bool has_no_value(const GPtrArray *rows, guint position)
{
    for (guint i = 0; i < rows->len; i++)
        if (sampled_row(rows, i)->cells[position].kind != VALUE_NULL)
            return false;
    return true;
}

static bool examine(const TableSample *sample, guint position, const GPtrArray *head, PartitionCandidate *candidate)
{
    const DbColumn *column = sample_column(sample, TARGET, position);
    const bool is_hinted = sample_position(sample, TARGET, sample->hints->partition_column) == (gint)position;
    const bool is_time = time_column_detect(sample->sides[TARGET], position, head, &candidate->time);
    candidate->grain = is_time && candidate->time.unit == TIME_UNIT_HOUR ? GRAIN_HOUR : GRAIN_DAY;
    candidate->sign = is_hinted ? PARTITION_BY_JOB : PARTITION_BY_NAME;
    const bool is_usable =
        is_time && (candidate->time.unit != TIME_UNIT_SECOND || candidate->time.form != TIME_SPELLED);
    if (is_hinted || column_is_named(column, NAMED_PARTITION)) {
        const char *format = is_hinted ? sample->hints->partition_format : NULL;
        if (is_time || !has_no_value(head, position))
            return is_usable;
        candidate->time.format = format;
        candidate->grain = format && strstr(format, "%H") ? GRAIN_HOUR : GRAIN_DAY;
        return true;
    }
    if (!is_usable || !column_name_is_printable(column))
        return false;
    const gint origin = sample_origin(sample, position);
    candidate->sign =
        origin == NO_COPY && candidate->time.unit != TIME_UNIT_SECOND ? PARTITION_BY_VALUES : PARTITION_BY_TIME;
    if (candidate->sign == PARTITION_BY_VALUES)
        return holds_few_days(sample, candidate, head);
    return head->len > 0 && origin != NO_COPY &&
           (candidate->time.unit != TIME_UNIT_SECOND ? holds_few_days(sample, candidate, head)
                                                     : !column_is_named(column, NAMED_UPDATED));
}

/* A partition column is seldom named after the load, and often comes last. */
static int compare_candidates(const void *first, const void *second)
{
    const PartitionCandidate *one = first;
    const PartitionCandidate *other = second;
    if (one->sign != other->sign)
        return (int)one->sign - (int)other->sign;
    if (one->sign == PARTITION_BY_TIME)
        return column_is_named(other->time.column, NAMED_CREATED) - column_is_named(one->time.column, NAMED_CREATED);
    const int stamps =
        column_is_named(one->time.column, NAMED_LOAD_TIME) - column_is_named(other->time.column, NAMED_LOAD_TIME);
    return stamps != 0 ? stamps : (int)other->time.position - (int)one->time.position;
}

GArray *partition_candidates(const TableSample *sample, const GPtrArray *head)
{
    GArray *candidates = g_array_new(false, false, sizeof(PartitionCandidate));
    guint named = 0;
    for (guint i = 0; i < sample_width(sample, TARGET); i++) {
        PartitionCandidate candidate;
        if (!examine(sample, i, head, &candidate))
            continue;
        g_array_append_val(candidates, candidate);
        named += candidate.sign <= PARTITION_BY_NAME;
    }
    g_array_sort(candidates, compare_candidates);
    return g_array_set_size(candidates, MIN(candidates->len, named + MAX_UNNAMED_CANDIDATES));
}

/* The first condition that selects the next partition gives its start, in the column's own type. */
static Sql *before_next(const TableSample *sample, const PartitionCandidate *candidate, Partition limit)
{
    Relation scoped = *sampled_relation(sample->sides[TARGET]);
    g_autoptr(GArray) bounds = scoped.bounds = g_array_new(false, false, sizeof(Bound));
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(PartitionColumn));
    const PartitionColumn column = time_column_partition(&candidate->time);
    g_array_append_val(columns, column);
    if (!bounds_add(&scoped, columns, partition_add(limit, 1), sample->business_zone, NULL))
        return NULL;
    const Bound *start = &g_array_index(bounds, Bound, 0);
    Sql *sql = sql_new(scoped.dialect);
    g_string_printf(sql->text, "%s < ", start->expression);
    sql_append_value(sql, &start->column->type, &start->value);
    for (guint i = 0; i < bounds->len; i++)
        g_free(g_array_index(bounds, Bound, i).expression);
    return sql;
}

static bool find_end(const TableSample *sample, const PartitionCandidate *candidate, Partition limit, bool is_newest,
                     Partition *end)
{
    g_autoptr(Sql) before = before_next(sample, candidate, limit);
    if (!before)
        return false;
    const SampleQuery query = {.day = limit,
                               .keys = before,
                               .order = candidate->time.column,
                               .descending = is_newest,
                               .limit = 1,
                               .optional = true};
    const GPtrArray *rows = sampled_side_read(sample->sides[TARGET], &query).rows;
    return rows->len > 0 && partition_of_row(sample, candidate, rows->pdata[0], end);
}

bool partition_find_newest(const TableSample *sample, const PartitionCandidate *candidate, Partition limit,
                           Partition *newest)
{
    return find_end(sample, candidate, limit, true, newest);
}

bool partition_find_oldest(const TableSample *sample, const PartitionCandidate *candidate, Partition *oldest)
{
    return find_end(sample, candidate, partition_last_ended(candidate->grain, sample->business_zone), false, oldest);
}
