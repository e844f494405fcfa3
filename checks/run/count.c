#include "checks/run/count.h"

#include "checks/scan/summary_query.h"
#include "checks/scan/throttle.h"
#include "common/parallel.h"

typedef struct {
    Side side;
    const Relation *relation;
    int64_t rows;
    GTimeSpan elapsed;
    GError *error;
} CountTask;

typedef struct {
    ResourceBudget *budget;
    CountTask *tasks;
    atomic_bool failed;
} CountBatch;

void counts_clear(Counts *counts)
{
    g_clear_pointer(&counts->shards, g_free);
}

static void count_one(void *context, size_t position)
{
    CountBatch *batch = context;
    CountTask *task = &batch->tasks[position];
    if (batch->failed)
        return;
    g_autoptr(Sql) filter = sql_new(task->relation->dialect);
    relation_append_filter(task->relation, filter);
    const int64_t started = g_get_monotonic_time();
    bool ok = throttle_wait_on_pool(task->relation->pool, &task->error);
    if (ok)
        ok = summary_query_count(batch->budget, task->relation, filter, &task->rows, &task->error);
    if (!ok)
        batch->failed = true;
    task->elapsed = g_get_monotonic_time() - started;
}

bool count_both_sides(ResourceBudget *budget, const Plan *plan, Counts *counts, GError **error)
{
    const size_t shards = plan->relations[SOURCE]->len;
    const size_t total = shards + plan->relations[TARGET]->len;
    g_autofree CountTask *tasks = g_new0(CountTask, total);
    for (size_t i = 0; i < total; i++)
        tasks[i] = i < shards ? (CountTask){.side = SOURCE, .relation = plan_relation(plan, SOURCE, i)}
                              : (CountTask){.side = TARGET, .relation = plan_relation(plan, TARGET, 0)};
    parallel_for(total, budget->limits.jobs, count_one, &(CountBatch){.budget = budget, .tasks = tasks});

    *counts = (Counts){.side = {COUNT_UNKNOWN, COUNT_UNKNOWN}, .shards = g_new0(int64_t, total)};
    bool ok = true;
    for (size_t i = 0; i < total; i++) {
        CountTask *task = &tasks[i];
        counts->shards[i] = task->rows;
        counts->side[task->side] = MAX(counts->side[task->side], 0) + task->rows;
        counts->elapsed[task->side] += task->elapsed;
        if (task->error != NULL && ok) {
            g_propagate_error(error, g_steal_pointer(&task->error));
            ok = false;
        }
        g_clear_error(&task->error);
    }
    return ok;
}

const char *count_method_name(const CheckRequest *request)
{
    return request->table->rules_only ? "rules" : request->baseline_reason != NULL ? "signal" : "count";
}
