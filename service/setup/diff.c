#include "service/setup/diff.h"

#include "checks/model/result_spool.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/target_pairing.h"
#include "common/parallel.h"
#include "common/progress_bar.h"
#include "service/setup/diff_objects.h"
#include "service/setup/diff_tables.h"
#include "service/setup/target_only.h"

typedef struct {
    const CheckRequest *request;
    const GPtrArray *specs; /* TableSpec */
    ResourceBudget *budget;
    ProgressBar *progress_bar;
    bool shares_catalog;
    GPtrArray *results;     /* a slot for each spec */
    const GPtrArray *pairs; /* a TablePair for each spec; NULL unless objects are compared */
} DiffWork;

static void compare_one(void *context, size_t index)
{
    const DiffWork *work = context;
    CheckRequest request = *work->request;
    request.table = work->specs->pdata[index];
    request.progress = progress_bar_begin(work->progress_bar, index, request.table->id);
    const PlanObserver observer = {.see = table_pair_see_plan,
                                   .context = work->pairs ? work->pairs->pdata[index] : NULL};
    TableResult *result = check_table_observed(work->budget, &request, work->pairs ? &observer : NULL);
    if (work->shares_catalog && result->status == STATUS_MATCH && pairing_reads_one_table_twice(request.table))
        result_note(result, PAIRED_WITH_ITSELF);
    result_spool(result);
    work->results->pdata[index] = result;
    progress_bar_end(work->progress_bar, index);
}

static GPtrArray *compare_all(const DiffRequest *diff, const GPtrArray *specs, const GPtrArray *pairs)
{
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_ptr_array_set_size(results, (int)specs->len);
    g_autoptr(ResourceBudget) budget = resource_budget_new(&diff->limits);
    g_autoptr(ProgressBar) progress_bar = progress_bar_new(specs->len);
    DiffWork work = {.request = &diff->check,
                     .specs = specs,
                     .budget = budget,
                     .progress_bar = progress_bar,
                     .results = results,
                     .pairs = pairs};
    /* A connection that fails is the error of each table. */
    const TableSpec *first = specs->pdata[0];
    g_autoptr(GError) error = NULL;
    if (!catalog_shared(first->sources->pdata[0], first->target, &work.shares_catalog, &error))
        g_info("cannot tell whether both sides are one database: %s", error->message);
    parallel_for(specs->len, diff->limits.jobs, compare_one, &work);
    return results;
}

GPtrArray *diff_run(const DiffRequest *diff, GPtrArray *notes, GError **error)
{
    g_autoptr(DbPool) source = db_pool_new(&diff->connections[SOURCE]);
    g_autoptr(DbPool) target = db_pool_new(&diff->connections[TARGET]);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, source);
    TableSpec common = *diff->check.table;
    common.sources = sources;
    common.target = target;
    g_autoptr(DiffTables) tables = diff_tables_new(&common, diff->wanted, diff->ignored, diff->objects != NULL, error);
    if (!tables)
        return NULL;
    g_autoptr(GPtrArray) target_only =
        *diff->wanted ? g_ptr_array_new() : target_only_find(&common, tables->specs, diff->ignored, error);
    if (!target_only)
        return NULL;
    for (Side side = SOURCE; diff->identities && side < SIDES; side++)
        db_identify(side == SOURCE ? source : target, &diff->identities[side]);
    for (guint i = 0; diff->ignored_names && i < tables->ignored->len; i++)
        g_ptr_array_add(diff->ignored_names, g_strdup(tables->ignored->pdata[i]));
    g_autoptr(GPtrArray) pairs = diff->objects ? table_pairs_new(tables->specs) : NULL;
    GPtrArray *results = compare_all(diff, tables->specs, pairs);
    for (guint i = 0; i < tables->notes->len; i++)
        g_ptr_array_add(notes, g_strdup(tables->notes->pdata[i]));
    target_only_report(target_only, &common, results, notes);
    if (diff->objects)
        diff_objects_run(diff, &common, pairs, notes);
    return results;
}

void diff_note_scope(const DiffRequest *diff, GPtrArray *notes)
{
    g_autofree char *named = g_strjoinv(", ", (char **)diff->wanted);
    g_autofree char *globs = diff->ignored ? g_strjoinv(", ", (char **)diff->ignored) : g_strdup("");
    if (*named)
        g_ptr_array_add(notes, g_strdup_printf("only these tables were asked for: %s", named));
    if (*globs)
        g_ptr_array_add(notes, g_strdup_printf("tables that match %s were left out", globs));
    for (guint i = 0; diff->ignored_names && i < diff->ignored_names->len; i++)
        g_ptr_array_add(
            notes, g_strdup_printf("%s was left out by --ignore-tables", (const char *)diff->ignored_names->pdata[i]));
}
