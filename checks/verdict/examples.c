#include "checks/verdict/examples.h"

#include "checks/values/canonical_hash.h"
#include "checks/verdict/late_changes.h"

static void example_free(gpointer data)
{
    Example *example = data;
    g_bytes_unref(example->key);
    g_free(example);
}

static int compare_hashes(gconstpointer a, gconstpointer b)
{
    const Example *first = a;
    const Example *second = b;
    if (first->hash != second->hash)
        return first->hash < second->hash ? -1 : 1;
    return (first->tie > second->tie) - (first->tie < second->tie);
}

Examples examples_new(const Plan *plan, const Measures *measures)
{
    Examples examples = {.plan = plan,
                         .measures = measures,
                         .described = difference_list_new(),
                         .changes = spool_new(),
                         .in_flight = top_k_new(plan->spec->max_differences, compare_hashes, example_free),
                         .waived = top_k_new(plan->spec->max_differences, compare_hashes, example_free)};
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        examples.graded[kind] =
            top_k_new(MAX(plan->spec->max_differences, EXAMINED_ROWS), compare_hashes, example_free);
    return examples;
}

void examples_clear(Examples *examples)
{
    g_clear_pointer(&examples->described, difference_list_unref);
    g_clear_pointer(&examples->changes, spool_free);
    top_k_clear(&examples->in_flight);
    top_k_clear(&examples->waived);
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        top_k_clear(&examples->graded[kind]);
}

static const Row *either_row(const ClassifiedPair *pair)
{
    return pair->row[SOURCE] != NULL ? pair->row[SOURCE] : pair->row[TARGET];
}

static Difference *describe(const Plan *plan, const ClassifiedPair *pair)
{
    Difference *difference = difference_new(pair->kind);
    difference->in_flight = pair->in_flight;
    difference->waived = pair->waived;
    const Row *source = pair->row[SOURCE] != NULL ? pair->row[SOURCE] : pair->outside;
    if (source != NULL && plan_is_sharded(plan))
        difference->shard = g_utf8_make_valid(source->relation->label, -1);
    if (plan_has_key(plan))
        difference->key = fields_new();
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        g_autofree char *value = row_show(either_row(pair), plan, i);
        fields_add(difference->key, plan_column(plan, i)->name, value);
    }
    for (size_t i = plan->role_end[ROLE_KEY]; i < plan->role_end[ROLE_MEASURED]; i++) {
        if (i >= plan->role_end[ROLE_HASHED] && !plan_sets_apart(plan, i))
            continue;
        if (plan_has_key(plan) && (pair->kind != ROW_CHANGED || !pair->differs[i]))
            continue;
        char *values[SIDES];
        row_show_excerpts(pair->row, plan, i, values);
        difference_add_column(difference, plan_column(plan, i)->name, values[SOURCE], values[TARGET]);
        g_free(values[SOURCE]);
        g_free(values[TARGET]);
    }
    return difference;
}

static void observe_missing(const Examples *examples, const Row *row, Example *example)
{
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++) {
        const ssize_t column = accumulator_watermark_column(examples->plan, watermark);
        const CanonicalValue highest = measures_watermark(examples->measures, watermark, TARGET);
        if (column == NO_COLUMN || highest.kind == CANONICAL_NULL || row->canonicals[column].kind != highest.kind)
            continue;
        const int order = canonical_compare(&row->canonicals[column], &highest);
        example->against_target[watermark] = order < 0 ? ORDER_BELOW : order == 0 ? ORDER_EQUAL : ORDER_ABOVE;
    }
}

static ValueChange change_in(const Plan *plan, const ClassifiedPair *pair, size_t column)
{
    const CanonicalValue *const values[SIDES] = {&pair->row[SOURCE]->canonicals[column],
                                                 &pair->row[TARGET]->canonicals[column]};
    GTimeZone *const zones[SIDES] = {pair->row[SOURCE]->relation->zone, pair->row[TARGET]->relation->zone};
    return pattern_of(column, &plan_column(plan, column)->comparison, values, zones);
}

/* Such as milliseconds that became seconds. A version that went from 1 to 10 is not the same. */
static bool is_same_time(ValueChange change)
{
    return change.pattern == PATTERN_PRECISION || change.pattern == PATTERN_EPOCH ||
           (change.pattern == PATTERN_SCALE && change.detail % 3 == 0);
}

static void observe_changes(Examples *examples, const ClassifiedPair *pair, Example *example)
{
    const Plan *plan = examples->plan;
    example->changes_offset = spool_length(examples->changes);
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        if (!pair->differs[i] || plan_column(plan, i)->mapping->waiver != NULL)
            continue;
        const ValueChange change = change_in(plan, pair, i);
        spool_append(examples->changes, &change, sizeof change);
        example->change_count++;
    }
    if (!plan_is_shared(plan, plan->updated))
        return;
    const CanonicalValue *source = &pair->row[SOURCE]->canonicals[plan->updated];
    const CanonicalValue *target = &pair->row[TARGET]->canonicals[plan->updated];
    example->updated_later = (source->kind == target->kind || target->kind == CANONICAL_NULL) &&
                             canonical_compare(source, target) > 0 &&
                             !is_same_time(change_in(plan, pair, (size_t)plan->updated));
}

/* Rows of one key are ordered by their values, which do not depend on how they were read. */
static uint64_t tie_of(const Plan *plan, const ClassifiedPair *pair)
{
    return canonical_hash64(either_row(pair)->canonicals, plan->role_end[ROLE_MEASURED]);
}

void examples_add(Examples *examples, const ClassifiedPair *pair)
{
    const Plan *plan = examples->plan;
    TopK *top = pair->in_flight ? &examples->in_flight
                : pair->waived  ? &examples->waived
                                : &examples->graded[pair->kind];
    Example found = {.hash = hash_bytes(pair->key->key, pair->key->key_length),
                     .count = pair->count,
                     .kind = pair->kind,
                     .in_flight = pair->in_flight,
                     .waived = pair->waived,
                     .is_counted = pair->is_counted};
    if (((pair->in_flight || pair->waived) && !pair->is_counted) || !top_k_wants(top, &found))
        return;
    found.tie = tie_of(plan, pair);
    found.key = g_bytes_new(pair->key->key, pair->key->key_length);
    if (pair->is_counted) {
        g_autoptr(Difference) difference = describe(plan, pair);
        found.place = difference_list_add(examples->described, difference);
    }
    found.late_change_at = late_change_time(plan, examples->measures, pair);
    found.found_outside = pair->outside != NULL;
    found.has_event_time =
        row_instant(pair->outside != NULL ? pair->outside : either_row(pair), plan->event_time, &found.event_time);
    if (pair->kind == ROW_MISSING)
        observe_missing(examples, pair->row[SOURCE], &found);
    else if (pair->kind == ROW_CHANGED)
        observe_changes(examples, pair, &found);
    top_k_add(top, g_memdup2(&found, sizeof found));
}

void examples_finish(Examples *examples)
{
    top_k_finish(&examples->in_flight);
    top_k_finish(&examples->waived);
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        top_k_finish(&examples->graded[kind]);
}

static int compare_for_list(gconstpointer a, gconstpointer b, gpointer plan)
{
    const Example *first = *(const Example *const *)a;
    const Example *second = *(const Example *const *)b;
    if (first->waived != second->waived)
        return first->waived ? 1 : -1;
    if (first->in_flight != second->in_flight)
        return first->in_flight ? 1 : -1;
    const int order =
        !plan_has_key(plan)
            ? (int)first->kind - (int)second->kind
            : canonical_compare_tuples(g_bytes_get_data(first->key, NULL), g_bytes_get_size(first->key),
                                       g_bytes_get_data(second->key, NULL), g_bytes_get_size(second->key));
    return order != 0 ? order : compare_hashes(first, second);
}

static void choose(GPtrArray *chosen, const TopK *top, guint position, guint limit)
{
    const Example *example = position < top->items->len ? example_at(top, position) : NULL;
    for (int64_t i = 0; example != NULL && example->is_counted && i < example->count && chosen->len < limit; i++)
        g_ptr_array_add(chosen, (gpointer)example);
}

ValueChange *example_changes(const Examples *examples, const Example *example)
{
    ValueChange *changes = g_new(ValueChange, example->change_count);
    spool_read(examples->changes, example->changes_offset, changes, example->change_count * sizeof *changes);
    return changes;
}

static int most_rows_first(gconstpointer a, gconstpointer b)
{
    const NamedCount *first = *(const NamedCount *const *)a;
    const NamedCount *second = *(const NamedCount *const *)b;
    return (first->rows < second->rows) - (first->rows > second->rows);
}

static void count_by_column(const Examples *examples, TableResult *result)
{
    const Plan *plan = examples->plan;
    const TopK *changed = &examples->graded[ROW_CHANGED];
    g_autofree int64_t *rows = g_new0(int64_t, plan->columns->len);
    for (guint i = 0; i < changed->items->len; i++) {
        const Example *example = example_at(changed, i);
        result->examined_rows += example->is_counted ? example->count : 0;
        g_autofree ValueChange *changes = example_changes(examples, example);
        for (guint k = 0; k < example->change_count; k++)
            rows[changes[k].column] += example->count;
    }
    for (size_t i = 0; i < plan->role_end[ROLE_HASHED]; i++)
        if (rows[i] > 0)
            counts_add(result->column_rows, plan_column(plan, i)->name, rows[i]);
    g_ptr_array_sort(result->column_rows, most_rows_first);
}

/* The kinds take turns, so that a short list shows each. */
void examples_list(const Examples *examples, TableResult *result)
{
    const guint limit = examples->plan->spec->max_differences;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    guint longest = 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        longest = MAX(longest, examples->graded[kind].items->len);
    for (guint position = 0; position < longest; position++)
        for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
            choose(chosen, &examples->graded[kind], position, limit);
    for (guint position = 0; position < examples->in_flight.items->len; position++)
        choose(chosen, &examples->in_flight, position, limit);
    for (guint position = 0; position < examples->waived.items->len; position++)
        choose(chosen, &examples->waived, position, limit);
    g_ptr_array_sort_with_data(chosen, compare_for_list, (gpointer)examples->plan);
    for (guint i = 0; i < chosen->len; i++)
        difference_list_add_from(result->difference_list, examples->described,
                                 ((const Example *)chosen->pdata[i])->place);
    count_by_column(examples, result);
}

int64_t example_rows(const TopK *top)
{
    int64_t rows = 0;
    for (guint i = 0; i < top->items->len; i++)
        rows += example_at(top, i)->count;
    return rows;
}
