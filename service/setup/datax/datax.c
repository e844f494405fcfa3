#include "service/setup/datax/datax.h"

#include "common/interrupt.h"
#include "service/setup/datax/job_folder.h"
#include "service/setup/datax/job_merge.h"
#include "service/setup/datax/shard_union.h"
#include "service/setup/datax/untested_entry.h"
#include "service/setup/init.h"

static bool read_parameters(char *const *parameters, GHashTable *values, GError **error)
{
    for (char *const *each = parameters; each && *each; each++) {
        const char *sign = strchr(*each, '=');
        if (!sign || sign == *each || !g_utf8_validate(*each, -1, NULL))
            return FAIL(error, ERROR_USAGE, "--param takes NAME=VALUE, in UTF-8");
        g_hash_table_insert(values, g_strndup(*each, (gsize)(sign - *each)), g_strdup(sign + 1));
    }
    return true;
}

static bool can_be_sampled(const DataxJob *job, const JobConnections *connections)
{
    for (guint i = 0; i < job->sources->len; i++)
        if (job_connection_of(connections, &g_array_index(job->sources, JobTable, i))->comment)
            return false;
    return !job_connection_of(connections, &job->target)->comment;
}

static void clear_hint(void *data)
{
    PairHint *hint = data;
    g_array_unref(hint->sources);
    g_clear_pointer(&hint->columns, g_array_unref);
    g_free((char *)hint->where);
}

static PairHint hint_of(const DataxJob *job, const JobConnections *connections)
{
    PairHint hint = {.origin = job->origin,
                     .name = job->name,
                     .sources = g_array_new(false, false, sizeof(HintedTable)),
                     .target = {job_connection_index(connections, &job->target), job->target.name},
                     .columns = job->copies_all ? NULL : g_array_new(false, false, sizeof(HintedColumn)),
                     .where = job_filter_whole(&job->filter),
                     .filter = job->filter.undated,
                     .cut_column = job->filter.cut_column,
                     .query = job->query,
                     .target_where = job->target_where,
                     .notes = job->notes};
    for (guint i = 0; i < job->sources->len; i++) {
        const JobTable *table = &g_array_index(job->sources, JobTable, i);
        g_array_append_vals(hint.sources, &(HintedTable){job_connection_index(connections, table), table->name}, 1);
    }
    for (guint i = 0; i < job->columns->len; i++) {
        const JobColumn *column = &g_array_index(job->columns, JobColumn, i);
        g_array_append_vals(hint.columns, &(HintedColumn){column->source, column->target, column->sql}, 1);
    }
    if (job->partition->len > 0) {
        hint.partition_column = g_array_index(job->partition, JobPartition, 0).column;
        hint.partition_format = g_array_index(job->partition, JobPartition, 0).format;
    }
    return hint;
}

static bool sort_jobs(DataxJobs *list, JobConnections *connections, InitRequest *init, GError **error)
{
    for (guint i = 0; i < list->jobs->len; i++) {
        DataxJob *job = list->jobs->pdata[i];
        job_unite_shards(job, connections);
        if (can_be_sampled(job, connections)) {
            const PairHint hint = hint_of(job, connections);
            g_array_append_val(init->pairs, hint);
            continue;
        }
        g_autoptr(GError) failure = NULL;
        char *entry = untested_entry_text(job, connections, &failure);
        if (entry)
            g_ptr_array_add(init->untested, entry);
        else
            datax_jobs_refuse(list, job->origin, failure->message);
        if (!interrupt_sleep(0, error))
            return false;
    }
    return true;
}

static void warn_of_untested(const InitRequest *init)
{
    for (guint i = 0; i < init->connections->len; i++) {
        const InitConnection *connection = &g_array_index(init->connections, InitConnection, i);
        if (connection->comment)
            g_warning("connection %s. %s", connection->spec.name, connection->comment);
    }
    const guint count = init->untested->len;
    if (count > 0)
        g_warning("%u %s marked UNTESTED: no rows could be compared", count, count == 1 ? "entry is" : "entries are");
}

static char *propose(const DataxRequest *request, DataxJobs *list, GError **error)
{
    g_autoptr(JobConnections) connections = job_connections_open(request, list->jobs, error);
    if (!connections)
        return NULL;
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(PairHint));
    g_array_set_clear_func(pairs, clear_hint);
    g_autoptr(GPtrArray) untested = g_ptr_array_new_with_free_func(g_free);
    InitRequest init = {.timezone = request->side[SOURCE].timezone,
                        .connections = job_connections_list(connections),
                        .pairs = pairs,
                        .left_out = list->unused,
                        .untested = untested};
    if (!sort_jobs(list, connections, &init, error))
        return NULL;
    warn_of_untested(&init);
    if (pairs->len + untested->len == 0) {
        error_set(error, ERROR_USAGE, "no job could be used");
        return NULL;
    }
    init.failures = g_ptr_array_new_with_free_func(g_free);
    char *text = init_propose_request(&init, error);
    g_ptr_array_extend_and_steal(list->unused, init.failures);
    return text;
}

char *datax_propose_config(const DataxRequest *request, GPtrArray *unused, GError **error)
{
    g_autoptr(DataxJobs) list = datax_jobs_new();
    if (!read_parameters(request->parameters, list->parameters, error) ||
        !job_folder_read(list, request->folder, error))
        return NULL;
    job_merge(list);
    char *text = NULL;
    if (list->jobs->len > 0)
        text = propose(request, list, error);
    else
        error_set(error, ERROR_USAGE, "no job could be used");
    for (guint i = 0; i < list->unused->len; i++)
        g_ptr_array_add(unused, g_strdup(list->unused->pdata[i]));
    return text;
}
