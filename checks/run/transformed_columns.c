#include "checks/run/transformed_columns.h"

#include "checks/run/diff_rows.h"
#include "common/names.h"

/* Fewer changed values than this are no pattern, even if a column has hardly any others. */
enum { MIN_CHANGES_IF_SPARSE = 3 };

void transformed_columns_clear(TransformedColumns *columns)
{
    g_clear_pointer(&columns->names, g_ptr_array_unref);
    g_clear_pointer(&columns->unknown, g_ptr_array_unref);
}

static bool has_name(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* The columns that a repair would write, but that the table's own check does not grade whole. Names are borrowed. */
static GPtrArray *find_candidates(const Plan *repair, char *const *allowed, GError **error)
{
    CheckRequest request = check_request_default(repair->spec, repair->request.partition);
    request.waivers = repair->request.waivers;
    g_autoptr(Plan) own = plan_new(&request, PLAN_FOR_CHECK);
    if (!plan_make(own, error))
        return NULL;
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    for (size_t i = 0; i < own->role_end[ROLE_MEASURED]; i++)
        if (plan_column(own, i)->mapping->waiver == NULL)
            g_ptr_array_add(compared, plan_column(own, i)->mapping->name);
    GPtrArray *candidates = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = repair->role_end[ROLE_KEY]; i < repair->role_end[ROLE_DETAIL]; i++) {
        const ColumnMapping *mapping = plan_column(repair, i)->mapping;
        const bool computed = mapping->stored[TARGET] != NULL && mapping->stored[TARGET]->generated;
        if (!computed && !has_name(compared, mapping->name) && !name_matches_any(allowed, mapping->name))
            g_ptr_array_add(candidates, mapping->name);
    }
    return candidates;
}

/* Compares the sides by that key, and in those columns alone, or with NULL in no others. No row is excused. */
static TableResult *compare(ResourceBudget *budget, const Plan *repair, char **key, char **columns, GError **error)
{
    TableSpec spec = *repair->spec;
    spec.key = key;
    spec.hash_columns = columns;
    spec.ignore_columns = spec.sums = spec.group_by = spec.quantiles = NULL;
    spec.updated_column = NULL;
    spec.recheck = 0;
    CheckRequest request = check_request_default(&spec, repair->request.partition);
    request.level = columns != NULL ? LEVEL_L3 : LEVEL_L2;
    g_autoptr(Plan) plan = plan_new(&request, PLAN_FOR_STATISTICS);
    g_autoptr(TableResult) result = result_new(&spec, request.partition);
    if (!plan_make(plan, error))
        return NULL;
    return diff_rows(budget, plan, NULL, NULL, result, error) ? g_steal_pointer(&result) : NULL;
}

static void add_copies(GPtrArray *names, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(names, g_strdup(more->pdata[i]));
}

static TableResult *compare_values(ResourceBudget *budget, const Plan *plan, char *column, GError **error)
{
    return compare(budget, plan, (char *[]){column, NULL}, NULL, error);
}

/* Of compare_values(): the rows in which the column is neither NULL nor empty. */
static int64_t filled_rows(const TableResult *values, Side side)
{
    return values->rows.side[side] - g_ascii_strtoll(result_find_metric(values, "null_keys")->value[side], NULL, 10);
}

/* Masking leaves NULL as it is, so the rows that have no value do not count against it. */
static bool is_most(double changed, double rows, double filled)
{
    return 2 * changed > rows || (changed >= MIN_CHANGES_IF_SPARSE && 2 * changed > filled);
}

/* The changed rows that were examined are an even sample of all. */
static bool find_by_key(ResourceBudget *budget, const Plan *plan, GPtrArray *candidates, TransformedColumns *columns,
                        GError **error)
{
    g_autofree char **key = g_new0(char *, plan->role_end[ROLE_KEY] + 1);
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++)
        key[i] = plan_column(plan, i)->mapping->name;
    g_autoptr(TableResult) result = compare(budget, plan, key, (char **)candidates->pdata, error);
    if (result == NULL)
        return false;
    const int64_t paired = result->rows.side[SOURCE] - result->rows.kind[ROW_MISSING];
    if (paired == 0)
        add_copies(columns->unknown, candidates);
    for (guint i = 0; i < result->column_rows->len; i++) {
        const NamedCount *changed = result->column_rows->pdata[i];
        const double rows =
            (double)changed->rows / (double)result->examined_rows * (double)result->rows.kind[ROW_CHANGED];
        double filled = (double)paired;
        if (!is_most(rows, (double)paired, filled) && rows >= MIN_CHANGES_IF_SPARSE) {
            g_autoptr(TableResult) values = compare_values(budget, plan, changed->name, error);
            if (values == NULL)
                return false;
            filled = (double)filled_rows(values, SOURCE) * (double)paired / (double)MAX(values->rows.side[SOURCE], 1);
        }
        if (is_most(rows, (double)paired, filled))
            g_ptr_array_add(columns->names, g_strdup(changed->name));
    }
    return true;
}

/* With no key, a column's values are paired among themselves, one column at a time. */
static bool find_by_values(ResourceBudget *budget, const Plan *plan, const GPtrArray *candidates,
                           TransformedColumns *columns, GError **error)
{
    for (guint i = 0; i < candidates->len; i++) {
        g_autoptr(TableResult) result = compare_values(budget, plan, candidates->pdata[i], error);
        if (result == NULL)
            return false;
        const RowCounts *rows = &result->rows;
        const int64_t pairable = MIN(rows->side[SOURCE], rows->side[TARGET]);
        if (pairable == 0) {
            add_copies(columns->unknown, candidates);
            return true;
        }
        const int64_t changed = MIN(rows->kind[ROW_MISSING], rows->kind[ROW_EXTRA]);
        if (is_most((double)changed, (double)pairable,
                    (double)MIN(filled_rows(result, SOURCE), filled_rows(result, TARGET))))
            g_ptr_array_add(columns->names, g_strdup(candidates->pdata[i]));
    }
    return true;
}

bool transformed_columns_find(ResourceBudget *budget, const Plan *plan, char *const *allowed,
                              TransformedColumns *columns, GError **error)
{
    *columns = (TransformedColumns){.names = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                                    .unknown = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) candidates = find_candidates(plan, allowed, error);
    if (candidates == NULL)
        return false;
    if (candidates->len == 0)
        return true;
    return plan_has_key(plan) ? find_by_key(budget, plan, candidates, columns, error)
                              : find_by_values(budget, plan, candidates, columns, error);
}
