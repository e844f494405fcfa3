#include "service/setup/init_partition.h"

#include "checks/plan/column_lookup.h"
#include "common/names.h"

#define PARTITION "^(dt|ds|pt|(p|biz|data|stat|snapshot|partition|part)(date|day|dt))$"
#define CREATED "^(gmt|date)?(created?|creation|inserted|insert)(at|on|time|date|ts)?$|^ctime$|^创建时间$"

enum { SAMPLE_ROWS = 200, DATE_LENGTH = 10 };

typedef struct {
    const DbTable *table; /* the target */
    const DbColumn *partition;
    GPtrArray *times; /* DbColumn of the source that the target has too; the time of creation first */
    GPtrArray *rows;  /* the partition, then each time; NULL if the engine knows no LIMIT */
} PartitionSample;

static const DbColumn *find_partition(const DbTable *table)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (column_name_matches(table->columns->pdata[i], PARTITION))
            return table->columns->pdata[i];
    return NULL;
}

static GPtrArray *find_times(const Proposal *proposal)
{
    GPtrArray *times = g_ptr_array_new();
    const GPtrArray *columns = proposal->tables[SOURCE]->columns;
    for (guint i = 0; i < columns->len; i++) {
        DbColumn *column = columns->pdata[i];
        if (type_is_moment(&column->type) && column_name_is_printable(column) &&
            table_paired_column(proposal->tables[TARGET], column->name))
            g_ptr_array_insert(times, column_name_matches(column, CREATED) ? 0 : -1, column);
    }
    return times;
}

static bool read_sample(Db *db, void *context, GError **error)
{
    PartitionSample *sample = context;
    g_autoptr(Sql) sql = sql_new(db->dialect);
    sql_append(sql, "SELECT ");
    sql_append_name(sql, sample->partition->name);
    for (guint i = 0; i < sample->times->len; i++) {
        sql_append(sql, ", ");
        sql_append_name(sql,
                        table_paired_column(sample->table, ((const DbColumn *)sample->times->pdata[i])->name)->name);
    }
    sql_append(sql, " FROM ");
    sql_append_table(sql, sample->table->schema, sample->table->name);
    g_string_append_printf(sql->text, " LIMIT %d", SAMPLE_ROWS);
    sample->rows = db_fetch(db, sql, 1 + sample->times->len, error);
    return sample->rows != NULL;
}

static bool read_day(const char *text, Partition *day)
{
    g_autofree char *date = g_strndup(text, DATE_LENGTH);
    return date && partition_parse(date, day, NULL);
}

/* A day either way allows for time zones. */
static bool follows_partition(const GPtrArray *rows, guint column)
{
    for (guint row = 0; row < rows->len; row++) {
        Partition partition;
        Partition day;
        if (!read_day(db_cell(rows, row, 0), &partition) || !read_day(db_cell(rows, row, column), &day) ||
            ABS(day.wall - partition.wall) > SECONDS_PER_DAY)
            return false;
    }
    return true;
}

/* The source's column that the partition follows; NULL for a snapshot. With no rows, its name decides. */
static const char *find_source_time_column(const PartitionSample *sample, bool has_rows)
{
    if (name_matches("*_df", sample->table->name) || name_matches("*dim_*", sample->table->name))
        return NULL;
    for (guint i = 0; i < sample->times->len; i++) {
        const DbColumn *time = sample->times->pdata[i];
        if (has_rows ? follows_partition(sample->rows, i + 1) : column_name_matches(time, CREATED))
            return time->name;
    }
    return NULL;
}

static const char *find_format(const DbColumn *column, const char *value)
{
    if (!value || type_is_number(&column->type) || type_is_moment(&column->type))
        return NULL;
    return g_regex_match_simple("^\\d{8}$", value, G_REGEX_RAW, 0) ? "%Y%m%d" : strchr(value, '/') ? "%Y/%m/%d" : NULL;
}

void init_propose_partition(DbPool *target, Proposal *proposal)
{
    const DbColumn *column = find_partition(proposal->tables[TARGET]);
    if (!column)
        return;
    g_autoptr(GPtrArray) times = find_times(proposal);
    PartitionSample sample = {.table = proposal->tables[TARGET], .partition = column, .times = times};
    g_autoptr(GError) refusal = NULL;
    const bool has_rows = db_pool_run(target, read_sample, &sample, &refusal) && sample.rows->len > 0;
    g_autoptr(GPtrArray) rows = sample.rows;
    const char *value = has_rows ? db_cell(rows, 0, 0) : NULL;
    if (value && !read_day(value, &(Partition){0}))
        return;
    const DbColumn *shared = table_paired_column(proposal->tables[SOURCE], column->name);
    proposal->partition[TARGET] = column->name;
    proposal->partition[SOURCE] = shared ? shared->name : find_source_time_column(&sample, has_rows);
    proposal->partition_format = find_format(column, value);
    proposal->partition_is_guessed = !has_rows;
}
