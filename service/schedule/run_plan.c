#include "service/schedule/run_plan.h"

#include "common/interrupt.h"
#include "common/names.h"
#include "service/alerts/config_incidents.h"
#include "service/schedule/record.h"

#include <inttypes.h>

enum { MAX_CHECKS = 200000 };
#define WAIT_STEP G_TIME_SPAN_SECOND

static char *describe_request(const RunRequest *request)
{
    const CheckOptions *options = &request->options;
    g_autofree char *patterns = request->patterns ? g_strjoinv(",", request->patterns) : g_strdup("");
    return g_strdup_printf("%d %" PRId64 " %d %" PRId64 " %d %d %d %d %g %" PRId64 " %s", request->range.first.grain,
                           request->range.first.wall, request->range.last.grain, request->range.last.wall,
                           options->force, options->quiet, options->schema_only, options->level, options->sample,
                           options->as_of, patterns);
}

typedef struct {
    const Config *config;
    const TableSet *tables;
    char **patterns;
} TableSelection;

static bool may_be_selected(const TableConfig *entry, const void *context)
{
    const TableSelection *selection = context;
    for (char **pattern = selection->patterns; pattern && *pattern; pattern++) {
        g_autofree char *name = table_entry_name_for(selection->config, entry, *pattern);
        if (name_is_glob(*pattern) || (name && !table_set_get(selection->tables, *pattern)))
            return true;
    }
    return !selection->patterns;
}

static bool may_mean(TableSet *tables, const char *pattern, const BrokenEntry *broken)
{
    if (name_is_glob(pattern))
        return broken_entry_may_match(broken, pattern);
    return broken_entry_is_selected(broken, pattern) || table_set_broken_entry(tables, pattern) == broken;
}

static bool means_any(TableSet *tables, const char *pattern, const GPtrArray *broken)
{
    for (guint i = 0; i < broken->len; i++)
        if (may_mean(tables, pattern, broken->pdata[i]))
            return true;
    return false;
}

static GPtrArray *select_broken(TableSet *tables, char **patterns)
{
    GPtrArray *selected = g_ptr_array_new();
    const GPtrArray *broken = tables->config->broken;
    for (guint i = 0; i < broken->len; i++) {
        bool meant = !patterns;
        for (char **pattern = patterns; !meant && *pattern; pattern++)
            meant = may_mean(tables, *pattern, broken->pdata[i]);
        if (meant)
            g_ptr_array_add(selected, broken->pdata[i]);
    }
    return selected;
}

static bool has_failures(const RunPlan *plan)
{
    return plan->tables->failures->len > 0 || plan->broken->len > 0;
}

static bool check_patterns(const RunPlan *plan, GError **error)
{
    TableSet *tables = plan->tables;
    const Config *config = tables->config;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < tables->tables->len; i++)
        g_ptr_array_add(ids, (char *)((const TableConfig *)tables->tables->pdata[i])->spec.id);
    for (char **pattern = plan->request->patterns; pattern && *pattern && tables->failures->len == 0; pattern++) {
        bool matched = table_set_get(tables, *pattern) || means_any(tables, *pattern, plan->broken);
        for (guint i = 0; i < ids->len && !matched; i++)
            matched = name_matches(*pattern, ids->pdata[i]);
        g_autofree char *suggestion = matched ? NULL : settings_suggest(ids, *pattern);
        if (!matched)
            return FAIL(error, ERROR_USAGE, "--tables: no table of %s matches %s%s", config->path, *pattern,
                        suggestion);
    }
    return ids->len > 0 || has_failures(plan) ||
           FAIL(error, ERROR_USAGE, "%s has no table to check: %s", config->path,
                config->entries->len ? "its globs match none at the source" : "list some in `tables`");
}

static bool add_jobs(RunPlan *plan, GError **error)
{
    const TableSet *tables = plan->tables;
    const RunRequest *request = plan->request;
    GArray *jobs = plan->jobs;
    for (guint i = 0; i < tables->tables->len; i++) {
        const TableConfig *table = tables->tables->pdata[i];
        if (request->patterns && !name_matches_any(request->patterns, table->spec.id))
            continue;
        g_autoptr(GArray) partitions = dates_partitions(request->range, &table->spec);
        guint count = request->options.schema_only ? MIN(partitions->len, 1) : partitions->len;
        if (jobs->len + count > MAX_CHECKS)
            return FAIL(error, ERROR_USAGE, "that is more than the limit of %d checks in one run", MAX_CHECKS);
        for (guint j = 0; j < count; j++) {
            Job job = {.table = table, .partition = g_array_index(partitions, Partition, j)};
            g_array_append_val(jobs, job);
        }
    }
    jobs_sort(jobs);
    return jobs->len > 0 || has_failures(plan) ||
           FAIL(error, ERROR_USAGE, "--date names an hour, and none of these tables has such a partition");
}

/* Drops the results of the jobs that wait, so that they are performed again. */
static bool wait_again(GArray *jobs, int64_t until, bool *again, GError **error)
{
    *again = false;
    int64_t left = until - g_get_monotonic_time();
    for (guint i = 0; i < jobs->len && left > 0 && !interrupt_requested(); i++) {
        Job *job = &g_array_index(jobs, Job, i);
        if (job->result && job->result->status == STATUS_WAITING) {
            g_clear_pointer(&job->result, result_free);
            *again = true;
        }
    }
    return !*again || interrupt_sleep(MIN(left, WAIT_STEP), error);
}

/* Only partitions before the range need a revisit: those inside it have just been checked. */
static GArray *revisits_of(const GArray *jobs, const RunRequest *request)
{
    GArray *revisits = jobs_new();
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        bool last = partition_add(job->partition, 1).wall == partition_add(request->range.last, 1).wall;
        for (int64_t back = 1; last && back <= job->revisits; back++) {
            Job revisit = {.table = job->table, .partition = partition_add(job->partition, -back), .revisit = true};
            if (revisit.partition.wall < request->range.first.wall)
                g_array_append_val(revisits, revisit);
        }
    }
    jobs_sort(revisits);
    return revisits;
}

static void take_results(GArray *jobs, GPtrArray *results)
{
    for (guint i = 0; i < jobs->len; i++)
        if (g_array_index(jobs, Job, i).result)
            g_ptr_array_add(results, g_steal_pointer(&g_array_index(jobs, Job, i).result));
}

static bool perform_until(Checker *checker, GArray *jobs, int64_t until, GError **error)
{
    for (bool again = true; again;) {
        if (!jobs_perform(checker, jobs, error))
            return false;
        if (!wait_again(jobs, until, &again, error))
            return false;
    }
    return true;
}

static bool perform_all(Checker *checker, GArray *jobs, const RunRequest *request, GPtrArray *results, GError **error)
{
    int64_t until = g_get_monotonic_time() + request->wait;
    g_autoptr(GArray) revisits = NULL;
    bool performed = perform_until(checker, jobs, until, error);
    if (performed) {
        revisits = revisits_of(jobs, request);
        performed = jobs_perform(checker, revisits, error);
    }
    take_results(jobs, results);
    if (revisits)
        take_results(revisits, results);
    if (performed && interrupt_requested())
        return FAIL(error, ERROR_INTERRUPTED, "interrupted: the same command goes on from the finished tables");
    return performed;
}

/* An unreachable glob whose tables the history knows is alerted under their names. */
static bool is_alerted_by_table(const TableResult *failure, const GArray *jobs)
{
    for (guint i = 0; i < jobs->len && failure->unreachable; i++) {
        const TableConfig *table = g_array_index(jobs, Job, i).table;
        if (table->assumed && name_matches(failure->table, table->spec.name) &&
            g_str_equal(db_pool_spec(table->spec.sources->pdata[0])->name, failure->unreachable))
            return true;
    }
    return false;
}

static bool take_failures(Checker *checker, TableSet *tables, const GArray *jobs, const RunRequest *request,
                          GPtrArray *results, GError **error)
{
    while (tables->failures->len > 0) {
        TableResult *failure = g_ptr_array_steal_index(tables->failures, 0);
        char label[PARTITION_LABEL_SIZE];
        failure->partition = g_strdup(partition_label(request->range.last, label));
        g_ptr_array_add(results, failure);
        if (!is_alerted_by_table(failure, jobs) && !failure->interrupted && !record_failure(checker, failure, error))
            return false;
    }
    return true;
}

static bool report_broken(const RunPlan *plan, GPtrArray *results, GError **error)
{
    for (guint i = 0; i < plan->broken->len; i++) {
        TableResult *result = broken_entry_result(plan->broken->pdata[i]);
        char label[PARTITION_LABEL_SIZE];
        result->partition = g_strdup(partition_label(plan->request->range.last, label));
        g_ptr_array_add(results, result);
    }
    const CheckOptions *options = &plan->request->options;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return config_incidents_update(plan->checker->config, plan->checker->store,
                                   options->quiet || options->schema_only ? none : plan->broken, error);
}

RunPlan *run_plan_new(const Config *config, const RunRequest *request, GError **error)
{
    g_autoptr(RunPlan) plan = g_new0(RunPlan, 1);
    plan->request = request;
    plan->tables = table_set_new(config);
    plan->jobs = jobs_new();
    g_autofree char *described = describe_request(request);
    plan->checker = checker_open(config, &request->options, described, error);
    if (!plan->checker)
        return NULL;
    const TableSelection selection = {.config = config, .tables = plan->tables, .patterns = request->patterns};
    if (!checker_discover(plan->checker, plan->tables, may_be_selected, &selection, error))
        return NULL;
    plan->broken = select_broken(plan->tables, request->patterns);
    if (!check_patterns(plan, error))
        return NULL;
    return add_jobs(plan, error) ? g_steal_pointer(&plan) : NULL;
}

void run_plan_free(RunPlan *plan)
{
    g_clear_pointer(&plan->broken, g_ptr_array_unref);
    g_array_unref(plan->jobs);
    table_set_free(plan->tables);
    checker_close(plan->checker);
    g_free(plan);
}

bool run_plan_perform(RunPlan *plan, GPtrArray *results, GError **error)
{
    if (!report_broken(plan, results, error))
        return false;
    if (!take_failures(plan->checker, plan->tables, plan->jobs, plan->request, results, error))
        return false;
    return perform_all(plan->checker, plan->jobs, plan->request, results, error);
}
