#include "checks/verdict/null_columns.h"

#include "checks/scan/summary_query.h"

typedef struct {
    const GArray *columns; /* size_t: that of each count */
    bool *is_null;
} ValueCounts;

static bool keep_counts(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    const ValueCounts *counts = context;
    for (guint i = 0; i < counts->columns->len; i++) {
        g_autofree char *text = value_to_text(&row[i]);
        counts->is_null[g_array_index(counts->columns, size_t, i)] = *text != '\0' && g_ascii_strtod(text, NULL) == 0;
    }
    return true;
}

void null_columns_confirm(ResourceBudget *budget, const Plan *plan, bool *is_null)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        if (!is_null[i])
            continue;
        g_string_append_printf(list, "%sCOUNT(%s)", list->len > 0 ? ", " : "", relation_input(target, i)->expression);
        g_array_append_val(columns, i);
        is_null[i] = false;
    }
    if (columns->len == 0)
        return;
    g_autoptr(Sql) conditions = sql_new(target->dialect);
    relation_append_filter(target, conditions);
    g_autoptr(Sql) sql = relation_select(target, list->str, conditions);
    ValueCounts counts = {.columns = columns, .is_null = is_null};
    const SummaryQuery query = {.sql = sql, .width = columns->len, .sink = keep_counts, .context = &counts};
    g_autoptr(GError) error = NULL;
    /* The verdict is in, and is not given up for want of a cause. */
    if (summary_query_run(budget, target, &query, &error))
        return;
    g_info("could not tell whether columns are wholly NULL: %s", error->message);
    memset(is_null, 0, plan->role_end[ROLE_MEASURED] * sizeof *is_null);
}
