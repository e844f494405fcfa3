#include "service/setup/datax/job_reader.h"

#include "service/setup/datax/fixed_dates.h"

/* A query is parsed up to three times. */
enum { MAX_PARSED_BYTES = 2 * DATAX_MAX_FILE_BYTES };

/* One table or one querySql. */
typedef struct {
    const JobLogin *login;
    const char *query; /* borrowed; NULL for a table */
    char *table;       /* as SQL */
} ReaderTask;

typedef struct {
    const JobPlugin *plugin;
    GArray *tasks; /* ReaderTask */
    JobSqlStyle style;
    bool has_several_targets;
    bool had_fixed_dates;
    size_t parsed_bytes;
} JobReading;

static void clear_task(void *task)
{
    g_free(((ReaderTask *)task)->table);
}

static bool add_tasks(JobReading *reading, const json_t *connection, guint *allowance, DataxJob *job, GError **error)
{
    const JobLogin *login = job_plugin_login(reading->plugin, connection, job, error);
    if (!login)
        return false;
    g_autoptr(GPtrArray) queries =
        job_member_texts(json_object_get(connection, "querySql") ? connection : reading->plugin->parameter, "querySql");
    g_autoptr(GPtrArray) tables =
        queries->len > 0 ? g_ptr_array_new() : job_plugin_tables(reading->plugin, connection, allowance);
    if (!tables || queries->len > *allowance)
        return FAIL(error, ERROR_USAGE, "its file names more than %d tables", DATAX_MAX_TABLES_IN_FILE);
    *allowance -= queries->len;
    for (guint i = 0; i < queries->len; i++)
        g_array_append_vals(reading->tasks, &(ReaderTask){.login = login, .query = queries->pdata[i]}, 1);
    for (guint i = 0; i < tables->len; i++)
        g_array_append_vals(reading->tasks, &(ReaderTask){.login = login, .table = g_strdup(tables->pdata[i])}, 1);
    return queries->len + tables->len > 0 || FAIL(error, ERROR_USAGE, "its reader has no table and no querySql");
}

/* The statement that DataX sends. */
static char *task_text(const JobReading *reading, const ReaderTask *task)
{
    if (task->query)
        return g_strdup(task->query);
    g_autoptr(GPtrArray) columns = job_member_texts(reading->plugin->parameter, "column");
    g_autofree char *list = columns->len > 0 ? g_strjoinv(", ", (char **)columns->pdata) : g_strdup("*");
    g_autoptr(GPtrArray) where = job_member_texts(reading->plugin->parameter, "where");
    g_autofree char *condition = g_strstrip(g_strdup(where->len > 0 ? where->pdata[0] : ""));
    if (g_str_has_suffix(condition, "；"))
        condition[strlen(condition) - strlen("；")] = '\0';
    return g_strdup_printf("SELECT %s FROM %s%s%s", list, task->table, *condition ? " WHERE " : "", condition);
}

static JobSelect *parse_task(JobReading *reading, const ReaderTask *task, GError **error)
{
    g_autofree char *text = task_text(reading, task);
    reading->parsed_bytes += strlen(text);
    if (reading->parsed_bytes > MAX_PARSED_BYTES) {
        error_set(error, ERROR_USAGE, "its queries come to more than %d MB", MAX_PARSED_BYTES >> 20);
        return NULL;
    }
    if (job_variable_length(text) == strlen(text)) {
        job_variable_refuse(text, "querySql", error);
        return NULL;
    }
    g_autofree char *restored = fixed_dates_to_variables(text);
    reading->had_fixed_dates = reading->had_fixed_dates || restored;
    JobSelect *select = job_select_parse(restored ? restored : text, reading->style.flavor, error);
    if (select)
        job_sql_learn_formats(sql_span(select->tokens), reading->style.variables);
    return select;
}

/* No glob names tables such as orders and order_archive. */
static bool need_union(const GArray *sources)
{
    const JobTable *tables = (const JobTable *)sources->data;
    g_autofree char *stem = job_shard_stem(tables->name);
    bool are_alike = true;
    for (guint i = 1; i < sources->len; i++) {
        if (!g_str_equal(job_login_url(tables[i].login)->url, job_login_url(tables->login)->url))
            return false;
        g_autofree char *other = job_shard_stem(tables[i].name);
        are_alike = are_alike && g_str_equal(stem, other);
    }
    return !are_alike;
}

/* Fills `sources` if each task reads the same from another table. */
static bool read_as_tables(JobReading *reading, const JobSelect *first, DataxJob *job)
{
    const bool first_is_table = g_array_index(reading->tasks, ReaderTask, 0).table;
    for (guint i = 0; first->is_simple && i < reading->tasks->len; i++) {
        const ReaderTask *task = &g_array_index(reading->tasks, ReaderTask, i);
        g_autofree char *name =
            task->table && first_is_table ? job_table_name(task->table, reading->style.flavor) : NULL;
        g_autoptr(JobSelect) select = name ? NULL : parse_task(reading, task, NULL);
        if (!name && !(select && job_selects_are_alike(first, select)))
            break;
        const JobTable table = {.login = task->login, .name = job_table_on(task->login, name ? name : select->table)};
        g_array_append_val(job->sources, table);
    }
    if (job->sources->len < reading->tasks->len || (!reading->has_several_targets && need_union(job->sources)))
        g_array_set_size(job->sources, 0);
    return job->sources->len > 0;
}

/* The tasks of one connection, from `*next` on, as one query. */
static char *join_tasks(JobReading *reading, guint *next, GError **error)
{
    const ReaderTask *tasks = &g_array_index(reading->tasks, ReaderTask, *next);
    guint count = 1;
    while (*next + count < reading->tasks->len &&
           g_str_equal(job_login_url(tasks[count].login)->url, job_login_url(tasks->login)->url))
        count++;
    *next += count;
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_autoptr(JobSelect) select = parse_task(reading, &tasks[i], error);
        g_autofree char *text = select ? job_select_write(select, &reading->style, error) : NULL;
        if (!text || count == 1)
            return g_steal_pointer(&text);
        g_string_append_printf(out, "%sSELECT * FROM (%s) part_%u", i > 0 ? " UNION ALL " : "", text, i + 1);
    }
    return g_string_free(g_steal_pointer(&out), false);
}

static bool reads_shards_of(const char *query, const char *table, SqlFlavor flavor)
{
    g_autofree char *stem = job_shard_stem(table);
    g_autoptr(GPtrArray) tables = job_query_tables(query, flavor);
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *other = job_shard_stem(tables->pdata[i]);
        if (g_str_equal(stem, other) && !g_str_equal(table, tables->pdata[i]))
            return true;
    }
    return false;
}

static bool read_as_query(JobReading *reading, JobSelect *first, DataxJob *job, GError **error)
{
    for (guint next = 0; next < reading->tasks->len;) {
        const JobLogin *login = g_array_index(reading->tasks, ReaderTask, next).login;
        g_autofree char *query = join_tasks(reading, &next, error);
        if (!query)
            return false;
        if (job->query && !g_str_equal(job->query, query))
            return FAIL(error, ERROR_USAGE, "it sends different queries to its databases, and an entry takes one");
        job->query = job->query ? job->query : g_steal_pointer(&query);
        const JobTable table = {.login = login, .name = first->table ? job_table_on(login, first->table) : NULL};
        g_array_append_val(job->sources, table);
    }
    job->query_unites_shards = first->table && reads_shards_of(job->query, first->table, reading->style.flavor);
    /* This names the items as the query does. */
    g_free(job_select_write(first, &reading->style, NULL));
    return true;
}

JobSelect *job_reader_read(const JobPlugin *reader, JobVariables *variables, guint targets, guint *allowance,
                           DataxJob *job, GError **error)
{
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(ReaderTask));
    g_array_set_clear_func(tasks, clear_task);
    JobReading reading = {
        .plugin = reader, .tasks = tasks, .style.variables = variables, .has_several_targets = targets > 1};
    g_autoptr(GPtrArray) connections = job_plugin_connections(reader);
    for (guint i = 0; i < connections->len; i++)
        if (!add_tasks(&reading, connections->pdata[i], allowance, job, error))
            return NULL;
    reading.style.flavor = job_login_url(g_array_index(tasks, ReaderTask, 0).login)->flavor;
    g_autoptr(JobSelect) first = parse_task(&reading, &g_array_index(tasks, ReaderTask, 0), error);
    if (!first)
        return NULL;
    if (reading.had_fixed_dates)
        datax_job_note(job, "The job spells out one day, which is taken for the day of each load.");
    if (!read_as_tables(&reading, first, job))
        return read_as_query(&reading, first, job, error) ? g_steal_pointer(&first) : NULL;
    reading.style.drops_qualifiers = !sql_find_anywhere(first->where, "select");
    return job_filter_read(first->where, &reading.style, &job->filter, error) ? g_steal_pointer(&first) : NULL;
}
