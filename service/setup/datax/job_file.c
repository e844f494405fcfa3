#include "service/setup/datax/job_file.h"

#include "service/setup/datax/job_columns.h"
#include "service/setup/datax/job_reader.h"
#include "service/setup/datax/job_writer.h"
#include "service/setup/datax/lenient_json.h"

DataxJobs *datax_jobs_new(void)
{
    DataxJobs *list = g_new(DataxJobs, 1);
    list->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)datax_job_free);
    list->unused = g_ptr_array_new_with_free_func(g_free);
    list->parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return list;
}

void datax_jobs_free(DataxJobs *list)
{
    g_ptr_array_unref(list->jobs);
    g_ptr_array_unref(list->unused);
    g_hash_table_unref(list->parameters);
    g_free(list);
}

void datax_jobs_refuse(DataxJobs *list, const char *origin, const char *why)
{
    g_ptr_array_add(list->unused, g_strdup_printf("%s: %s", origin, why));
}

/* A writer with several tables pairs them with the reader's, in order. */
static bool keep_own_source(DataxJob *job, guint position, guint count, GError **error)
{
    if (count == 1)
        return true;
    if (job->query || job->sources->len != count)
        return FAIL(error, ERROR_USAGE, "it spreads its rows over %u target tables", count);
    g_array_set_size(job->sources, position + 1);
    g_array_remove_range(job->sources, 0, position);
    return true;
}

typedef struct {
    const json_t *content;
    const char *origin;
    GHashTable *parameters;
    guint *allowance;   /* how many more tables the file may name */
    size_t *bytes_read; /* of the file's jobs. A job is read once for each table of its writer */
} JobEntry;

static DataxJob *read_job(const JobEntry *entry, guint position, guint *count, GError **error)
{
    *entry->bytes_read += json_dumpb(entry->content, NULL, 0, JSON_COMPACT);
    if (position > 0 && *entry->bytes_read > DATAX_MAX_FILE_BYTES) {
        error_set(error, ERROR_USAGE,
                  "it is too long to be read for each table of its writer; split it from table %u on", position + 1);
        return NULL;
    }
    JobPlugin reader, writer;
    if (!job_plugin_open(entry->content, "reader", &reader, error) ||
        !job_plugin_open(entry->content, "writer", &writer, error))
        return NULL;
    g_autoptr(JobVariables) variables = job_variables_new(entry->parameters);
    /* The writer shows which variable is the day, and the reader how that is spelt. So the writer is read twice. */
    g_autoptr(DataxJob) trial = datax_job_new(entry->origin);
    if (!job_writer_read(&writer, variables, position, count, trial, error))
        return NULL;
    g_autoptr(DataxJob) job = datax_job_new(entry->origin);
    g_autoptr(JobSelect) select = job_reader_read(&reader, variables, *count, entry->allowance, job, error);
    if (!select || !job_writer_read(&writer, variables, position, count, job, error))
        return NULL;
    g_autoptr(GPtrArray) transformers = job_member_items(entry->content, "transformer");
    if (!job_columns_read(select, transformers, variables, job, error) ||
        !keep_own_source(job, position, *count, error))
        return NULL;
    return g_steal_pointer(&job);
}

static void read_entry(DataxJobs *list, const JobEntry *entry)
{
    for (guint position = 0, count = 1; position < count; position++) {
        g_autoptr(GError) failure = NULL;
        DataxJob *job = read_job(entry, position, &count, &failure);
        if (!job) {
            datax_jobs_refuse(list, entry->origin, failure->message);
            return;
        }
        g_ptr_array_add(list->jobs, job);
    }
}

static json_t *parse(const DataxJobs *list, const char *text, GError **error)
{
    g_autofree char *filled = job_variables_fill(text, list->parameters, DATAX_MAX_FILE_BYTES);
    if (filled)
        return lenient_json_parse(filled, error);
    error_set(error, ERROR_USAGE, "it is larger than %d MB", DATAX_MAX_FILE_BYTES >> 20);
    return NULL;
}

void job_file_read(DataxJobs *list, const char *origin, const char *text)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) root = parse(list, text, &failure);
    g_autoptr(GPtrArray) contents = job_member_items(json_object_get(root, "job"), "content");
    guint allowance = DATAX_MAX_TABLES_IN_FILE;
    if (contents->len == 0 || contents->len > allowance) {
        datax_jobs_refuse(list, origin,
                          failure              ? failure->message
                          : contents->len == 0 ? "it is not a DataX job: it has no job.content"
                                               : "it has more jobs than a file may name tables");
        return;
    }
    size_t bytes_read = 0;
    for (guint i = 0; i < contents->len; i++) {
        g_autofree char *place = contents->len > 1 ? g_strdup_printf("%s, job %u", origin, i + 1) : g_strdup(origin);
        read_entry(list, &(JobEntry){contents->pdata[i], place, list->parameters, &allowance, &bytes_read});
    }
}
