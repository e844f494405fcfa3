#include "service/setup/datax/untested_entry.h"

#include "checks/plan/table_lookup.h"
#include "common/config_writer.h"
#include "common/names.h"
#include "common/terminal.h"
#include "service/setup/init_entry_text.h"
#include "service/setup/proposal.h"

typedef struct {
    const DataxJob *job;
    const DbTable *source; /* NULL if it was not reached */
    GString *settings;
    GString *comment;
} UntestedEntry;

static void write_text(UntestedEntry *entry, const char *name, const char *value)
{
    config_write_setting(entry->settings, name, value, true);
}

static void remark(UntestedEntry *entry, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void remark(UntestedEntry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = terminal_safe(text);
    g_string_append_printf(entry->comment, " %s", safe);
}

/* With ? for each digit if all numbers are as long, since orders_* also matches orders_backup. */
static char *shard_glob(const GArray *sources, GError **error)
{
    const char *first = g_array_index(sources, JobTable, 0).name;
    g_autofree char *stem = job_shard_stem(first);
    g_autofree char *narrow = g_strdup(first);
    bool are_as_long = true;
    for (guint i = 1; i < sources->len; i++) {
        const char *name = g_array_index(sources, JobTable, i).name;
        g_autofree char *other = job_shard_stem(name);
        if (!g_str_equal(stem, other) || (strchr(name, '"') && !g_str_equal(name, first))) {
            error_set(error, ERROR_USAGE, "no glob names both of its tables %s and %s", first, name);
            return NULL;
        }
        are_as_long = are_as_long && strlen(name) == strlen(first);
        for (size_t at = 0; are_as_long && name[at]; at++)
            if (name[at] != narrow[at])
                narrow[at] = '?';
    }
    return are_as_long ? g_steal_pointer(&narrow) : g_steal_pointer(&stem);
}

static bool write_tables(UntestedEntry *entry, const JobConnections *connections, GError **error)
{
    const DataxJob *job = entry->job;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < job->sources->len; i++) {
        const char *name = job_connection_of(connections, &g_array_index(job->sources, JobTable, i))->spec.name;
        if (g_hash_table_add(seen, (char *)name))
            g_ptr_array_add(names, (char *)name);
    }
    g_autofree char *table = job->query ? NULL : shard_glob(job->sources, error);
    if (!job->query && !table)
        return false;
    write_text(entry, "name", job->name);
    if (names->len == 1)
        write_text(entry, "source", names->pdata[0]);
    else
        config_write_list(entry->settings, "source", names);
    write_text(entry, "source_table", g_strcmp0(table, job->name) == 0 ? NULL : table);
    if (job->sources->len > 1)
        g_string_append_printf(entry->settings, " shards = %u;", job->sources->len);
    write_text(entry, "target", job_connection_of(connections, &job->target)->spec.name);
    write_text(entry, "target_table", job->target.name);
    write_text(entry, "level", "L3");
    return true;
}

static void write_partition_column(UntestedEntry *entry, const char *column, const char *format, const char *offset)
{
    g_string_append(entry->settings, " {");
    write_text(entry, "column", column);
    write_text(entry, "format", format);
    write_text(entry, "offset", offset);
    g_string_append(entry->settings, " }");
}

static bool is_hourly(const DataxJob *job)
{
    for (guint i = 0; i < job->partition->len; i++)
        if (g_array_index(job->partition, JobPartition, i).meaning == VARIABLE_HOUR)
            return job->partition->len > 1;
    return false;
}

static void write_target_partition(UntestedEntry *entry)
{
    const DataxJob *job = entry->job;
    const bool hourly = is_hourly(job);
    /* A path with year=…/month=…/day=… has a column for each. */
    static const char *const parts[][2] = {{"y*", "%Y"}, {"m*", "%m"}, {"d*", "%d"}, {"h*", "%H"}};
    const bool is_in_parts = job->partition->len >= 3;
    g_string_append(entry->settings, " target = (");
    for (guint i = 0; i < (hourly || is_in_parts ? job->partition->len : 1); i++) {
        const JobPartition *partition = &g_array_index(job->partition, JobPartition, i);
        const char *column = partition->column ? partition->column : "dt";
        const char *format = partition->meaning == VARIABLE_HOUR ? "%H" : partition->format;
        format = is_in_parts && name_matches(parts[i][0], column) ? parts[i][1] : format;
        if (!partition->column)
            remark(entry, "The path does not name the partition's column: correct dt if it is another.");
        if (!format)
            remark(entry, "If %s is text such as 20261224, set format = \"%%Y%%m%%d\".", column);
        const bool is_day_after = partition->meaning == VARIABLE_RUN_DAY && !job->filter.is_run_day;
        g_string_append(entry->settings, i > 0 ? "," : "");
        write_partition_column(entry, column, format ? format : hourly ? "%Y-%m-%d" : NULL, is_day_after ? "1d" : NULL);
    }
    g_string_append(entry->settings, hourly ? " ); grain = \"hour\";" : " );");
}

static void write_selection(UntestedEntry *entry)
{
    const DataxJob *job = entry->job;
    const JobFilter *filter = &job->filter;
    const bool has_partition = job->partition->len > 0 || (job->empties_target && filter->is_dated);
    const bool cuts = has_partition && filter->cut_column && (filter->is_one_day || !filter->dated);
    g_autofree char *where = cuts || !has_partition ? g_strdup(filter->undated) : job_filter_whole(filter);
    write_text(entry, "source_query", job->query);
    write_text(entry, "source_where", where);
    write_text(entry, "target_where", job->target_where);
    if (!has_partition && filter->is_dated)
        remark(entry, "The job adds a day's rows and names no partition, so the whole table is compared.");
    if (!cuts && job->partition->len == 0)
        return;
    g_string_append(entry->settings, " partition = {");
    if (cuts && filter->cut_format) {
        g_string_append(entry->settings, " source = (");
        write_partition_column(entry, filter->cut_column, filter->cut_format, NULL);
        g_string_append(entry->settings, " );");
    } else if (cuts) {
        write_text(entry, "source", filter->cut_column);
    }
    if (job->partition->len > 0)
        write_target_partition(entry);
    g_string_append(entry->settings, " };");
}

static void write_rule(GString *rules, const char *source, const char *target, const char *sql)
{
    if (!sql && name_equal_any_case(source, target))
        return;
    g_string_append(rules, rules->len > 0 ? ", {" : " {");
    config_write_setting(rules, "name", source, true);
    config_write_setting(rules, "target", name_equal_any_case(source, target) ? NULL : target, true);
    config_write_setting(rules, "source_sql", sql, true);
    g_string_append(rules, " }");
}

static void write_rules(UntestedEntry *entry)
{
    const DataxJob *job = entry->job;
    g_autoptr(GString) rules = g_string_new(NULL);
    for (guint i = 0; i < job->columns->len; i++) {
        const JobColumn *column = &g_array_index(job->columns, JobColumn, i);
        write_rule(rules, column->source, column->target, column->sql);
    }
    const GPtrArray *all = job->copies_all && entry->source ? entry->source->columns : NULL;
    for (guint i = 0; all && all->len <= job->target_columns->len && i < all->len; i++)
        write_rule(rules, ((const DbColumn *)all->pdata[i])->name, job->target_columns->pdata[i], NULL);
    if (rules->len > 0)
        g_string_append_printf(entry->settings, " columns = (%s );", rules->str);
}

static void write_omitted_columns(UntestedEntry *entry)
{
    const DataxJob *job = entry->job;
    if (job->copies_all)
        return;
    g_autoptr(GHashTable) copied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < job->columns->len; i++)
        g_hash_table_add(copied, g_ascii_strdown(g_array_index(job->columns, JobColumn, i).source, -1));
    for (guint i = 0; entry->source && i < entry->source->columns->len; i++) {
        char *name = ((const DbColumn *)entry->source->columns->pdata[i])->name;
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (!g_hash_table_contains(copied, lower))
            g_ptr_array_add(names, name);
    }
    config_write_list(entry->settings, "ignore_columns", names);
    if (!entry->source && !job->query)
        remark(entry, "Put the columns that the job leaves out in ignore_columns.");
}

static const char *time_named(const DbTable *table, NameMeaning meaning)
{
    const char *name = NULL;
    for (guint i = 0; table && i < table->columns->len; i++) {
        const DbColumn *column = table->columns->pdata[i];
        const bool is_time = column->type.kind == TYPE_TIMESTAMP || column->type.kind == TYPE_INSTANT;
        if (is_time && meaning == NAMED_UPDATED && column->self_updating && column_name_is_printable(column))
            return column->name;
        if (is_time && !name && column_is_named(column, meaning))
            name = column->name;
    }
    return name;
}

static bool describe_source(const DataxJob *job, JobConnections *connections, DbTable **table, GError **error)
{
    const JobTable *first = &g_array_index(job->sources, JobTable, 0);
    DbPool *pool = job->query && !job->query_has_all_columns ? NULL : job_connection_pool(connections, first);
    if (pool && !catalog_describe(pool, first->name, table, error))
        return false;
    return !pool || *table || FAIL(error, ERROR_USAGE, "'%s' has no table '%s'", db_pool_spec(pool)->name, first->name);
}

static const char *unreached_name(const DataxJob *job, const JobConnections *connections)
{
    for (guint i = 0; i < job->sources->len; i++) {
        const InitConnection *source = job_connection_of(connections, &g_array_index(job->sources, JobTable, i));
        if (source->comment)
            return source->spec.name;
    }
    return job_connection_of(connections, &job->target)->spec.name;
}

char *untested_entry_text(const DataxJob *job, JobConnections *connections, GError **error)
{
    g_autoptr(DbTable) source = NULL;
    if (!describe_source(job, connections, &source, error))
        return NULL;
    g_autoptr(GString) settings = g_string_new(NULL);
    g_autoptr(GString) comment = g_string_new(NULL);
    UntestedEntry entry = {job, source, settings, comment};
    remark(&entry, "UNTESTED, as %s was not reached: from %s.", unreached_name(job, connections), job->origin);
    if (!write_tables(&entry, connections, error))
        return NULL;
    write_selection(&entry);
    init_write_row_times(settings, time_named(source, NAMED_CREATED), time_named(source, NAMED_UPDATED));
    write_rules(&entry);
    write_omitted_columns(&entry);
    for (guint i = 0; i < job->notes->len; i++)
        remark(&entry, "%s", (const char *)job->notes->pdata[i]);
    return g_strdup_printf("  {%s }, #%s", settings->str, comment->str);
}
