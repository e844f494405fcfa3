#include "service/setup/datax/shard_union.h"

#include "checks/db/sql.h"
#include "checks/plan/table_lookup.h"
#include "common/names.h"
#include "service/setup/init_shards.h"

static char *union_of(const GPtrArray *names, const Dialect *dialect, const char *where)
{
    GString *query = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *schema = NULL;
        g_autofree char *name = NULL;
        name_split(names->pdata[i], &schema, &name);
        g_autofree char *table = sql_table(dialect, schema, name);
        g_string_append_printf(query, "%sSELECT * FROM %s%s%s", i > 0 ? " UNION ALL " : "", table,
                               where ? " WHERE " : "", where ? where : "");
    }
    return g_string_free(query, false);
}

void job_unite_shards(DataxJob *job, JobConnections *connections)
{
    const JobTable *tables = (const JobTable *)job->sources->data;
    if (job->query || job->sources->len < 2 || (job->filter.is_dated && !job->filter.dated))
        return;
    DbPool *pool = job_connection_pool(connections, tables);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < job->sources->len; i++) {
        if (!pool || job_connection_pool(connections, &tables[i]) != pool || strchr(tables[i].name, '{'))
            return;
        g_ptr_array_add(names, tables[i].name);
    }
    g_autofree char *glob = shards_glob(names, &pool, 1, names->len);
    const Dialect *dialect = glob ? NULL : catalog_dialect(pool, NULL);
    if (!dialect)
        return;
    /* A target that keeps every day's rows, and has no partition, is compared whole. */
    const bool by_day = job->partition->len > 0 || job->empties_target;
    g_autofree char *where = by_day ? job_filter_whole(&job->filter) : g_strdup(job->filter.undated);
    job->query = union_of(names, dialect, where);
    job->query_has_all_columns = true;
    datax_job_note(job, "No glob picks just the job's %u tables, so a query names them; see that none is missing.",
                   names->len);
    job_filter_clear(&job->filter);
    g_array_set_size(job->sources, 1);
}
