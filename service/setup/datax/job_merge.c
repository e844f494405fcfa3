#include "service/setup/datax/job_merge.h"

#include "common/names.h"

/* Jobs for one target that no merge brings together. More are taken for a mistake. */
enum { MAX_ENTRIES_OF_TARGET = 256 };

static char *table_key(const JobTable *table)
{
    const JdbcUrl *url = table->login ? job_login_url(table->login) : NULL;
    return g_strdup_printf("%s/%s/%s", url ? url->server : "", url ? url->database : "",
                           table->name ? table->name : "");
}

static bool columns_are_equal(const DataxJob *first, const DataxJob *second)
{
    if (first->columns->len != second->columns->len)
        return false;
    for (guint i = 0; i < first->columns->len; i++) {
        const JobColumn *a = &g_array_index(first->columns, JobColumn, i);
        const JobColumn *b = &g_array_index(second->columns, JobColumn, i);
        if (!name_equal_any_case(a->source, b->source) || !name_equal_any_case(a->target, b->target) ||
            g_strcmp0(a->sql, b->sql) != 0)
            return false;
    }
    return true;
}

static bool has_constant(const DataxJob *job, const char *condition)
{
    return g_ptr_array_find_with_equal_func(job->constants, condition, g_str_equal, NULL);
}

/* Gives the condition of `job` that sets a column to another value than `other` does, or NULL. */
static const char *telling_constant(const DataxJob *job, const DataxJob *other)
{
    for (guint i = 0; i < job->constants->len; i++) {
        const char *condition = job->constants->pdata[i];
        for (guint j = 0; j < other->constants->len && !has_constant(other, condition); j++)
            if (strncmp(condition, other->constants->pdata[j], strcspn(condition, "=") + 1) == 0)
                return condition;
    }
    return NULL;
}

typedef struct {
    DataxJob *job;
    GHashTable *sources; /* table_key() */
    guint merged;
} MergedJob;

static void free_merged(void *data)
{
    MergedJob *merged = data;
    g_hash_table_unref(merged->sources);
    g_free(merged);
}

static guint count_shared_sources(const MergedJob *merged, const DataxJob *job)
{
    guint count = 0;
    for (guint i = 0; i < job->sources->len; i++) {
        g_autofree char *key = table_key(&g_array_index(job->sources, JobTable, i));
        count += g_hash_table_contains(merged->sources, key) != 0;
    }
    return count;
}

static void remember_sources(MergedJob *merged, const DataxJob *job)
{
    for (guint i = 0; i < job->sources->len; i++)
        g_hash_table_add(merged->sources, table_key(&g_array_index(job->sources, JobTable, i)));
}

static bool are_shards(const DataxJob *first, const DataxJob *second)
{
    return g_strcmp0(first->query, second->query) == 0 && g_strcmp0(first->filter.dated, second->filter.dated) == 0 &&
           g_strcmp0(first->filter.undated, second->filter.undated) == 0 &&
           g_strcmp0(first->filter.cut_column, second->filter.cut_column) == 0 && columns_are_equal(first, second);
}

static void take_shards(MergedJob *merged, DataxJob *job)
{
    remember_sources(merged, job);
    for (guint i = 0; i < job->sources->len; i++) {
        JobTable *table = &g_array_index(job->sources, JobTable, i);
        const JobTable moved = {.login = table->login, .name = g_steal_pointer(&table->name)};
        g_array_append_val(merged->job->sources, moved);
    }
    g_ptr_array_extend_and_steal(merged->job->logins, job->logins);
    job->logins = g_ptr_array_new();
    merged->merged++;
}

/* Jobs that each take some of a table's rows, as by ranges of its key. */
static bool take_rows(MergedJob *merged, const DataxJob *job)
{
    JobFilter *filter = &merged->job->filter;
    if (!filter->undated || !job->filter.undated || g_str_equal(filter->undated, job->filter.undated) ||
        g_strcmp0(filter->dated, job->filter.dated) != 0 || g_strcmp0(merged->job->query, job->query) != 0 ||
        !columns_are_equal(merged->job, job) || merged->merged >= MAX_ENTRIES_OF_TARGET)
        return false;
    g_autofree char *before = filter->undated;
    filter->undated = g_strdup_printf("(%s OR %s)", before, job->filter.undated);
    merged->merged++;
    return true;
}

static bool is_nightly(const DataxJob *job)
{
    return job->filter.is_dated ||
           (job->query && (strstr(job->query, "{date") || strstr(job->query, "{start") || strstr(job->query, "{end")));
}

static void refuse_rival(DataxJobs *list, const DataxJob *job, const DataxJob *kept)
{
    g_autofree char *why =
        g_strdup_printf("%s loads %s too, and has the entry for it", kept->origin, kept->target.name);
    datax_jobs_refuse(list, job->origin, why);
}

/* Says whether the job has an entry of its own. */
static bool add_to_group(DataxJobs *list, GPtrArray *group, DataxJob *job)
{
    for (guint i = 0; i < group->len; i++) {
        MergedJob *merged = group->pdata[i];
        const guint shared = count_shared_sources(merged, job);
        const bool is_first_load = shared > 0 && is_nightly(merged->job) && !is_nightly(job);
        if (!is_first_load && telling_constant(job, merged->job) && i + 1 < MAX_ENTRIES_OF_TARGET)
            continue;
        if (shared == 0 && !telling_constant(job, merged->job) && are_shards(merged->job, job))
            take_shards(merged, job);
        else if (shared != merged->job->sources->len || shared != job->sources->len || !take_rows(merged, job))
            refuse_rival(list, job, merged->job);
        return false;
    }
    MergedJob *merged = g_new(MergedJob, 1);
    *merged = (MergedJob){.job = job, .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    remember_sources(merged, job);
    g_ptr_array_add(group, merged);
    return true;
}

static void finish_entry(const MergedJob *merged, const GPtrArray *group)
{
    DataxJob *job = merged->job;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; i < job->constants->len; i++) {
        bool tells = job->owns_only_constants;
        for (guint j = 0; j < group->len && !tells; j++)
            tells = !has_constant(((const MergedJob *)group->pdata[j])->job, job->constants->pdata[i]);
        if (tells)
            g_ptr_array_add(conditions, job->constants->pdata[i]);
    }
    job->target_where = conditions->len > 0 ? g_strjoinv(" AND ", (char **)conditions->pdata) : NULL;
    if (merged->merged > 0)
        datax_job_note(job, "It also stands for %u more %s this target.", merged->merged,
                       merged->merged == 1 ? "job that loads" : "jobs that load");
}

/* With no character that is special in a name or an id. */
static char *plain_name(const char *table, bool is_shard)
{
    g_autofree char *bare = name_without_schema(table);
    g_autoptr(GRegex) number = g_regex_new("(?<=[^\\d_])[\\d_]*\\d$", 0, 0, NULL);
    g_autofree char *stem = is_shard ? g_regex_replace_literal(number, bare, -1, 0, "", 0, NULL) : NULL;
    g_autoptr(GRegex) special = g_regex_new("[.\"*?{}\\p{C}\\p{Zl}\\p{Zp}]", 0, 0, NULL);
    return g_regex_replace_literal(special, stem ? stem : bare, -1, 0, "_", 0, NULL);
}

static char *name_by_source(const DataxJob *job)
{
    const JobTable *sources = (const JobTable *)job->sources->data;
    const bool is_shard =
        job->query_unites_shards || g_strcmp0(sources->name, sources[job->sources->len - 1].name) != 0;
    return plain_name(sources->name ? sources->name : job->target.name, is_shard);
}

static guint count_name(GHashTable *counts, const char *name, guint added)
{
    char *key = g_utf8_strdown(name, -1);
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + added;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count;
}

/* After its source; after its target if sources share a name; and then with a number. */
static void name_entries(const GPtrArray *jobs)
{
    g_autoptr(GHashTable) of_sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < jobs->len; i++) {
        DataxJob *job = jobs->pdata[i];
        job->name = name_by_source(job);
        count_name(of_sources, job->name, 1);
    }
    for (guint i = 0; i < jobs->len; i++) {
        DataxJob *job = jobs->pdata[i];
        g_autofree char *wish = job->name;
        job->name = count_name(of_sources, wish, 0) == 1 ? g_strdup(wish) : plain_name(job->target.name, false);
        for (guint count; (count = count_name(given, job->name, 1)) > 1;) {
            g_autofree char *taken = job->name;
            job->name = g_strdup_printf("%s_%u", taken, count);
        }
    }
}

void job_merge(DataxJobs *list)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    /* Nightly jobs go first, so that they win over the job that loaded the table once. */
    for (int nightly = 1; nightly >= 0; nightly--) {
        for (guint i = 0; i < list->jobs->len; i++) {
            DataxJob *job = list->jobs->pdata[i];
            if (!job || is_nightly(job) != nightly)
                continue;
            g_autofree char *table = table_key(&job->target);
            g_autofree char *key = g_strconcat(table, " in ", job->target_folder, NULL);
            if (!g_hash_table_contains(groups, key))
                g_hash_table_insert(groups, g_strdup(key), g_ptr_array_new_with_free_func(free_merged));
            if (!add_to_group(list, g_hash_table_lookup(groups, key), job))
                datax_job_free(g_steal_pointer(&list->jobs->pdata[i]));
        }
    }
    guint kept = 0;
    for (guint i = 0; i < list->jobs->len; i++) {
        DataxJob *job = g_steal_pointer(&list->jobs->pdata[i]);
        if (job)
            list->jobs->pdata[kept++] = job;
    }
    g_ptr_array_set_size(list->jobs, (gint)kept);
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *group; g_hash_table_iter_next(&each, NULL, &group);)
        for (guint i = 0; i < ((GPtrArray *)group)->len; i++)
            finish_entry(((GPtrArray *)group)->pdata[i], group);
    name_entries(list->jobs);
}
