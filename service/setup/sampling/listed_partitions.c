#include "service/setup/sampling/listed_partitions.h"

#include "checks/db/partition_values.h"
#include "service/setup/sampling/column_names.h"

enum { MAX_TRIED_PARTITIONS = 1024 };

typedef struct {
    const DbTable *table;
    GHashTable *columns;
} Listing;

typedef struct {
    const char *text;
    bool is_open;     /* its day or hour is not over */
    int64_t distance; /* from the last one that is */
} ListedDay;

typedef struct {
    PartitionCandidate candidate;
    GArray *days; /* ListedDay, in the order in which to try them; never empty */
} DatedColumn;

static bool list(Db *db, void *context, GError **error)
{
    Listing *listing = context;
    listing->columns = db_partition_values(db, listing->table, error);
    return listing->columns != NULL;
}

/* A row for each value, with only the cell at `position`. They borrow the texts. */
static GPtrArray *as_rows(GHashTable *values, guint position)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    void *text;
    for (g_hash_table_iter_init(&each, values); g_hash_table_iter_next(&each, &text, NULL);) {
        SampledRow *row = g_malloc0(sizeof(SampledRow) + (position + 1) * sizeof(Value));
        row->cells[position] = value_text(text, strlen(text));
        g_ptr_array_add(rows, row);
    }
    return rows;
}

static int compare_days(const void *first, const void *second)
{
    const ListedDay *one = first;
    const ListedDay *other = second;
    if (one->is_open != other->is_open)
        return one->is_open - other->is_open;
    return (one->distance > other->distance) - (one->distance < other->distance);
}

/* `days` is NULL unless its values are days or hours. */
static DatedColumn examine(const TableSample *sample, guint position, GHashTable *values)
{
    DatedColumn column = {.candidate.sign = PARTITION_BY_NAME};
    TimeColumn *time = &column.candidate.time;
    g_autoptr(GPtrArray) rows = as_rows(values, position);
    if (!time_column_detect(sample->sides[TARGET], position, rows, time) || time->unit == TIME_UNIT_SECOND)
        return column;
    column.candidate.grain = time->unit == TIME_UNIT_HOUR ? GRAIN_HOUR : GRAIN_DAY;
    const Partition limit = partition_last_ended(column.candidate.grain, sample->business_zone);
    g_autoptr(GArray) days = g_array_new(false, false, sizeof(ListedDay));
    for (guint i = 0; i < rows->len; i++) {
        Partition own;
        if (!partition_of_row(sample, &column.candidate, rows->pdata[i], &own))
            continue;
        const ListedDay day = {.text = sampled_row(rows, i)->cells[position].data,
                               .is_open = own.wall > limit.wall,
                               .distance = ABS(own.wall - limit.wall)};
        g_array_append_val(days, day);
    }
    g_array_sort(days, compare_days);
    column.days = days->len > 0 ? g_steal_pointer(&days) : NULL;
    return column;
}

static SampleResult read_days(const TableSample *sample, const DatedColumn *column, guint first, guint end)
{
    SampledSide *target = sample->sides[TARGET];
    const DbColumn *stored = column->candidate.time.column;
    g_autoptr(Sql) among = sql_new(sampled_relation(target)->dialect);
    sql_append_name(among, stored->name);
    for (guint i = first; i < end; i++) {
        const char *text = g_array_index(column->days, ListedDay, i).text;
        const Value value = value_text(text, strlen(text));
        sql_append(among, i == first ? " IN (" : ", ");
        sql_append_value(among, &stored->type, &value);
    }
    sql_append(among, ")");
    return sampled_side_read(target, &(SampleQuery){.day = sample->day, .keys = among, .limit = SAMPLE_ROWS});
}

/* A loader adds a partition before it has rows for it, and may never have any. So each read takes in more of them. */
static SampleResult read_head(const TableSample *sample, const DatedColumn *column)
{
    const guint count = MIN(column->days->len, MAX_TRIED_PARTITIONS);
    SampleResult head = read_days(sample, column, 0, 1);
    for (guint first = 1; first < count && head.rows->len == 0 && !head.failed; first *= 2)
        head = read_days(sample, column, first, MIN(2 * first, count));
    head.complete = false;
    return head;
}

static int preference(const TableSample *sample, guint position)
{
    if (sample_position(sample, TARGET, sample->hints->partition_column) == (gint)position)
        return 2;
    return column_is_named(sample_column(sample, TARGET, position), NAMED_PARTITION) ? 1 : 0;
}

ListedPartitions listed_partitions_read(const TableSample *sample)
{
    SampledSide *target = sample->sides[TARGET];
    const Relation *relation = sampled_relation(target);
    ListedPartitions listed = {0};
    Listing listing = {.table = target->table};
    g_autoptr(GError) failure = NULL;
    if (!relation->dialect->list_partitions || !db_pool_run(relation->pool, list, &listing, &failure))
        return listed;
    g_autoptr(GHashTable) columns = listing.columns;
    DatedColumn best = {0};
    for (guint i = 0; i < sample_width(sample, TARGET); i++) {
        GHashTable *values = g_hash_table_lookup(columns, sampled_column(target, i)->name);
        if (!values)
            continue;
        if (g_hash_table_size(values) == 0)
            listed.head = (SampleResult){.rows = sampled_side_new_rows(target), .complete = true};
        if (best.days && preference(sample, i) <= preference(sample, best.candidate.time.position))
            continue;
        const DatedColumn column = examine(sample, i, values);
        if (!column.days)
            continue;
        g_clear_pointer(&best.days, g_array_unref);
        best = column;
    }
    if (!best.days)
        return listed;
    listed = (ListedPartitions){.is_dated = true, .candidate = best.candidate, .head = read_head(sample, &best)};
    g_array_unref(best.days);
    return listed;
}
