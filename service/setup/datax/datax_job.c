#include "service/setup/datax/datax_job.h"

#include "common/names.h"

/* More columns than a day and an hour are not a partition. */
enum { MAX_PARTITION_COLUMNS = 4 };

static void free_login(void *data)
{
    JobLogin *login = data;
    g_ptr_array_unref(login->urls);
    g_free(login->password);
    g_free(login);
}

static void clear_table(void *table)
{
    g_free(((JobTable *)table)->name);
}

static void clear_column(void *data)
{
    JobColumn *column = data;
    g_free(column->source);
    g_free(column->target);
    g_free(column->sql);
}

static void clear_partition(void *partition)
{
    g_free(((JobPartition *)partition)->column);
}

static GArray *new_array(guint item_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, false, item_size);
    g_array_set_clear_func(array, clear);
    return array;
}

DataxJob *datax_job_new(const char *origin)
{
    DataxJob *job = g_new0(DataxJob, 1);
    job->origin = g_strdup(origin);
    job->logins = g_ptr_array_new_with_free_func(free_login);
    job->sources = new_array(sizeof(JobTable), clear_table);
    job->target_columns = g_ptr_array_new_with_free_func(g_free);
    job->partition = new_array(sizeof(JobPartition), clear_partition);
    job->constants = g_ptr_array_new_with_free_func(g_free);
    job->columns = new_array(sizeof(JobColumn), clear_column);
    job->notes = g_ptr_array_new_with_free_func(g_free);
    return job;
}

void datax_job_free(DataxJob *job)
{
    if (!job)
        return;
    g_free(job->origin);
    g_free(job->name);
    g_free(job->target_folder);
    g_free(job->target_where);
    g_ptr_array_unref(job->logins);
    g_array_unref(job->sources);
    g_free(job->query);
    job_filter_clear(&job->filter);
    clear_table(&job->target);
    g_ptr_array_unref(job->target_columns);
    g_array_unref(job->partition);
    g_ptr_array_unref(job->constants);
    g_array_unref(job->columns);
    g_ptr_array_unref(job->notes);
    g_free(job);
}

void datax_job_note(DataxJob *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(job->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void datax_job_add_partition(DataxJob *job, char *column, const JobVariable *value)
{
    bool is_new = job->partition->len < MAX_PARTITION_COLUMNS;
    for (guint i = 0; i < job->partition->len; i++) {
        const char *known = g_array_index(job->partition, JobPartition, i).column;
        is_new = is_new && !(known && column && name_equal_any_case(known, column));
    }
    const JobPartition partition = {.column = column, .format = value->format, .meaning = value->meaning};
    if (is_new)
        g_array_append_val(job->partition, partition);
    else
        g_free(column);
}

char *job_shard_stem(const char *table)
{
    const char *name = strrchr(table, '.') ? strrchr(table, '.') : table;
    GString *stem = g_string_new_len(table, name - table);
    for (const char *at = name; *at; at += MAX(strspn(at, G_CSET_DIGITS), 1))
        g_string_append_c(stem, g_ascii_isdigit(*at) ? '*' : *at);
    return g_string_free(stem, false);
}
