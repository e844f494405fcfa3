/*
 * Differing keys are looked up with IN lists where there are few enough; otherwise the table is scanned again, and the
 * keys are picked as the rows arrive. The keys of extra rows may then be sought outside the source's filter, to tell a
 * row that moved from one that was deleted.
 */
#include "checks/match/refetch.h"

#include "checks/match/value_list.h"
#include "checks/plan/bounds.h"

enum {
    MAX_LISTED_KEYS = 30000,
    MAX_LIST_BYTES = 500 << 10,
    MAX_COMBINATIONS = 200000,     /* of the lists for a composite key, each of which may cost an index probe */
    MAX_SCAN_FOR_CAUSE = 10000000, /* rows of an unindexed source that are worth reading only to explain extra rows */
};

/* Keys, and for each key column the distinct values in them. */
typedef struct {
    const Plan *plan;
    GPtrArray *values; /* by column: a GPtrArray of CanonicalValue, in order */
    int64_t rows[SIDES];
    bool usable;
    int64_t changed_after; /* if not usable, read the rows updated after this time; or 0 */
} KeyList;

static void key_list_clear(KeyList *list)
{
    g_ptr_array_unref(list->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyList, key_list_clear)

static int compare_canonicals(gconstpointer a, gconstpointer b)
{
    return canonical_compare(*(const CanonicalValue *const *)a, *(const CanonicalValue *const *)b);
}

static GPtrArray *without_repeats(GPtrArray *values)
{
    GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_sort(values, compare_canonicals);
    for (guint i = 0; i < values->len; i++)
        if (i == 0 || canonical_compare(values->pdata[i - 1], values->pdata[i]) != 0)
            g_ptr_array_add(distinct, g_memdup2(values->pdata[i], sizeof(CanonicalValue)));
    g_ptr_array_unref(values);
    return distinct;
}

static KeyList list_keys(const Plan *plan, const GPtrArray *keys, bool complete)
{
    KeyList list = {.plan = plan,
                    .values = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                    .usable = complete && plan_has_key(plan) && keys->len <= MAX_LISTED_KEYS};
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++)
        g_ptr_array_add(list.values, g_ptr_array_new_with_free_func(g_free));
    for (guint i = 0; i < keys->len; i++) {
        const DifferingKey *key = keys->pdata[i];
        list.rows[SOURCE] += key->rows[SOURCE];
        list.rows[TARGET] += key->rows[TARGET];
        const char *at = key->bytes;
        for (guint column = 0; column < list.values->len && list.usable; column++) {
            const CanonicalValue value = canonical_take(&at);
            g_ptr_array_add(list.values->pdata[column], g_memdup2(&value, sizeof value));
        }
    }
    for (guint column = 0; column < list.values->len; column++)
        list.values->pdata[column] = without_repeats(list.values->pdata[column]);
    return list;
}

/* The server may send more than these keys: they are matched again as they arrive. */
static void narrow_to_keys(const KeyList *list, Side side, const Relation *relation, Sql *conditions)
{
    const uint32_t most_values =
        relation->dialect->max_parameters != 0 ? relation->dialect->max_parameters - relation->bounds->len : UINT32_MAX;
    uint64_t combinations = 1;
    uint32_t count = 0;
    for (guint i = 0; i < list->values->len; i++) {
        const GPtrArray *values = list->values->pdata[i];
        const Comparison *comparison = &plan_column(list->plan, i)->comparison;
        if (comparison->rounds || comparison->kind >= COMPARE_JSON || combinations * values->len > MAX_COMBINATIONS ||
            count + values->len > most_values)
            continue;
        const Input *input = relation_input(relation, i);
        g_autoptr(Codec) codec = codec_new(comparison, side, &input->column->type, relation->zone);
        g_autoptr(Sql) one_of = sql_new(relation->dialect);
        sql_append_one_of(one_of, input, codec, values);
        if (conditions->text->len + one_of->text->len > MAX_LIST_BYTES)
            continue;
        combinations *= values->len;
        count += values->len;
        sql_and(conditions);
        sql_append_sql(conditions, one_of);
    }
}

/* Starts two hours early, in case the clocks changed. The exact time is applied when the rows are classified. */
static void narrow_to_changes(const KeyList *list, const Relation *relation, Sql *conditions)
{
    const Input *updated = relation_input(relation, (size_t)list->plan->updated);
    const DbType *type = &updated->column->type;
    if ((type->kind != TYPE_TIMESTAMP && type->kind != TYPE_INSTANT) || type->dynamic)
        return;
    const Value since = bounds_instant(relation, type, list->changed_after / G_USEC_PER_SEC - 2 * SECONDS_PER_HOUR);
    sql_and(conditions);
    g_string_append_printf(conditions->text, "%s > ", updated->expression);
    sql_append_value(conditions, type, &since);
}

static void narrow(const void *context, Side side, const Relation *relation, Sql *conditions)
{
    const KeyList *list = context;
    if (list->usable)
        narrow_to_keys(list, side, relation, conditions);
    else if (list->changed_after != 0)
        narrow_to_changes(list, relation, conditions);
}

static void restart(SideScan *side_scan, const Plan *plan, Side side)
{
    Spill *spill = side_scan->output.entries->spill;
    side_scan_clear(side_scan);
    *side_scan = side_scan_empty(plan, side, spill);
}

/* A server may refuse a key that its column could not hold; a scan then does the job. */
static bool ignore_refusal(GError **error)
{
    if (!error_is_refusal(*error))
        return false;
    g_info("scanning instead of looking keys up, after: %s", (*error)->message);
    g_clear_error(error);
    return true;
}

/*
 * A lookup tries one written form of each key, and may miss rows. It counts only if it finds as many as the first pass
 * saw.
 */
static bool read_inside(const Refetch *request, const KeyList *list, Pass pass, SideScan scans[SIDES], GError **error)
{
    SideScan *wanted[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        wanted[side] = list->rows[side] > 0 || request->expects_change || !list->usable ? &scans[side] : NULL;
    if (list->usable) {
        pass.narrow = narrow;
        pass.context = list;
        const bool answered = scan_sides(&pass, wanted, NULL, error);
        if (!answered && !ignore_refusal(error))
            return false;
        for (Side side = SOURCE; side < SIDES; side++) {
            if (answered && scans[side].output.rows >= list->rows[side])
                wanted[side] = NULL;
            else
                restart(&scans[side], pass.plan, side);
        }
    }
    pass.narrow = request->first_pass->narrow;
    pass.context = request->first_pass->context;
    return scan_sides(&pass, wanted, NULL, error);
}

static bool is_cheap_to_search(const Plan *plan)
{
    const DbTable *table = plan_relation(plan, SOURCE, 0)->table;
    const DbColumn *first = plan_column(plan, 0)->mapping->stored[SOURCE];
    for (guint i = 0; i < table->indexes->len && first != NULL; i++)
        if (strcmp(((const DbIndex *)table->indexes->pdata[i])->columns->pdata[0], first->name) == 0)
            return true;
    return table->estimated_rows <= MAX_SCAN_FOR_CAUSE && !plan_relation(plan, SOURCE, 0)->dialect->prefers_pushdown;
}

static bool read_outside(const Refetch *request, Pass pass, SideScan *source, bool *looked, GError **error)
{
    const Plan *plan = pass.plan;
    const TopK *extra = &request->key_diff->keys[ROW_EXTRA];
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();
    for (guint i = 0; i < extra->items->len; i++)
        if (((const DifferingKey *)extra->items->pdata[i])->rows[SOURCE] == 0)
            g_ptr_array_add(orphans, extra->items->pdata[i]);
    g_auto(KeyList) list = list_keys(plan, orphans, orphans->len > 0 && (request->as_of == 0 || !extra->trimmed));
    list.changed_after = request->as_of;
    if (request->as_of == 0 && !(list.usable && is_cheap_to_search(plan)))
        return true;

    pass.kind = PASS_OUTSIDE;
    pass.narrow = narrow;
    pass.context = &list;
    SideScan *const wanted[SIDES] = {source, NULL};
    *looked = list.usable;
    if (scan_sides(&pass, wanted, NULL, error))
        return true;
    *looked = false;
    if (!list.usable || !ignore_refusal(error))
        return false;
    list.usable = false;
    if (request->as_of == 0)
        return true;
    return scan_sides(&pass, wanted, NULL, error);
}

bool refetch_rows(const Refetch *request, SideScan scans[SIDES], bool *looked_outside, GError **error)
{
    const Plan *plan = request->first_pass->plan;
    const KeyDiff *key_diff = request->key_diff;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        g_ptr_array_extend(keys, key_diff->keys[kind].items, NULL, NULL);
    g_autoptr(KeyFilter) kept = key_filter_new(keys->len, true);
    for (guint i = 0; i < keys->len; i++)
        key_filter_add(kept, ((const DifferingKey *)keys->pdata[i])->hash);

    const bool complete = key_diff->all_keys == NULL || key_diff_has_all_keys(key_diff);
    const Pass pass = {.plan = plan,
                       .kind = PASS_DETAIL,
                       .filter = complete ? kept : key_diff->all_keys,
                       .checksums = request->first_pass->checksums};
    g_auto(KeyList) list = list_keys(plan, keys, complete);
    const bool may_be_outside =
        plan_has_key(plan) && key_diff->orphan_rows > 0 && relation_is_filtered(plan_relation(plan, SOURCE, 0));
    GError *failure = NULL;
    *looked_outside = false;
    bool ok = read_inside(request, &list, pass, scans, &failure);
    if (ok && may_be_outside)
        ok = read_outside(request, pass, &scans[SOURCE], looked_outside, &failure);
    if (!ok)
        g_propagate_error(error, failure);
    return ok;
}
