/*
 * A column whose name says "deleted" is always counted. Any other flag or time is tried only if there are extra rows,
 * and must be set on just those.
 */
#include "checks/verdict/soft_deletes.h"

#include "checks/plan/delete_flag.h"
#include "checks/scan/summary_query.h"
#include "checks/verdict/causes.h"
#include "common/format.h"

enum { MAX_UNNAMED_CANDIDATES = 4 }; /* each costs a count of the partition */

typedef struct {
    ResourceBudget *budget;
    const Plan *plan;
    const DiffEvidence *evidence;
    TableResult *result;
    int64_t extra;
    int64_t examined; /* of the extra rows, those whose keys are known */
} FlagSearch;

static bool is_named_like_a_flag(const DbColumn *column)
{
    return g_regex_match_simple(
        "(?<!un|not|not_)(delete(?!d?_?(by|user|reason))|removed)|(^|_)(is_?)?del($|_?flag|_at)", column->name,
        G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool is_only_in_target(const Plan *plan, const DbColumn *column)
{
    for (guint i = 0; i < plan->mappings->len; i++)
        if (((const ColumnMapping *)plan->mappings->pdata[i])->stored[TARGET] == column)
            return false;
    return true;
}

static bool cuts_partition(const Relation *relation, const DbColumn *column)
{
    for (guint i = 0; i < relation->bounds->len; i++)
        if (g_array_index(relation->bounds, Bound, i).column == column)
            return true;
    return false;
}

static void narrow_to_flagged(const void *is_flagged, G_GNUC_UNUSED Side side, G_GNUC_UNUSED const Relation *relation,
                              Sql *conditions)
{
    sql_and(conditions);
    sql_append(conditions, is_flagged);
}

/* Counts the flagged rows whose keys `keys` has, or with NULL all that the check's sample has. */
static bool scan_flagged(const FlagSearch *search, const char *is_flagged, const KeyFilter *keys, int64_t *rows,
                         GError **error)
{
    g_autoptr(Spill) spill = spill_new(search->budget);
    g_auto(SideScan) scan = side_scan_empty(search->plan, TARGET, spill);
    const Pass pass = {
        .plan = search->plan, .kind = PASS_DETAIL, .filter = keys, .narrow = narrow_to_flagged, .context = is_flagged};
    const bool ok = scan_sides(&pass, (SideScan *[]){NULL, &scan}, NULL, error);
    *rows = scan.output.rows;
    return ok;
}

static bool count_flagged(const FlagSearch *search, const char *is_flagged, int64_t *rows, GError **error)
{
    if (search->evidence != NULL && search->plan->sample.in_client)
        return scan_flagged(search, is_flagged, NULL, rows, error);
    const Relation *target = plan_relation(search->plan, TARGET, 0);
    g_autoptr(Sql) conditions = sql_new(target->dialect);
    relation_append_filter(target, conditions);
    if (search->result->sampled < 1)
        narrow_to_flagged(target->sample, TARGET, target, conditions);
    narrow_to_flagged(is_flagged, TARGET, target, conditions);
    return summary_query_count(search->budget, target, conditions, rows, error);
}

/* How many of the examined extra rows are flagged. Where their keys are not known, only equal counts are evidence. */
static bool count_explained(const FlagSearch *search, const char *is_flagged, int64_t flagged, int64_t *rows,
                            GError **error)
{
    const bool too_many_to_read = plan_relation(search->plan, TARGET, 0)->dialect->prefers_pushdown &&
                                  (uint64_t)flagged > search->plan->spec->max_stream_rows;
    if (search->evidence == NULL || search->examined == 0 || too_many_to_read) {
        *rows = flagged == search->extra ? search->examined : 0;
        return true;
    }
    const TopK *extra = &search->evidence->examples.graded[ROW_EXTRA];
    g_autoptr(KeyFilter) keys = key_filter_new(extra->items->len, true);
    for (guint i = 0; i < extra->items->len; i++)
        key_filter_add(keys, example_at(extra, i)->hash);
    if (!scan_flagged(search, is_flagged, keys, rows, error))
        return false;
    *rows = MIN(*rows, search->examined);
    return true;
}

static void add_cause(const FlagSearch *search, const DbColumn *column, int64_t explained)
{
    g_autofree char *rows = causes_share(explained, search->examined, search->examined < search->extra, "extra");
    causes_add(
        search->result, "soft_deletes",
        search->evidence != NULL
            ? g_strdup_printf("%s, which only the target has, is set on %s", column->name, rows)
            : g_strdup_printf("%s, which only the target has, is set on as many rows as are extra", column->name),
        g_strdup_printf("if the sync carries deletes in that column, set deleted_column = \"%s\"", column->name));
}

static bool try_column(const FlagSearch *search, const DbColumn *column, const char *is_flagged, GError **error)
{
    const bool named = is_named_like_a_flag(column);
    int64_t flagged = 0;
    int64_t explained = 0;
    if (!count_flagged(search, is_flagged, &flagged, error))
        return false;
    if (flagged == 0 || (!named && flagged != search->extra))
        return true;
    if (!count_explained(search, is_flagged, flagged, &explained, error))
        return false;
    if (explained > 0 && (named ? 2 * explained >= search->examined : explained == search->examined))
        add_cause(search, column, explained);

    const bool all_examined = search->evidence != NULL && search->examined == search->result->rows.kind[ROW_EXTRA];
    const int64_t live =
        flagged - (all_examined ? explained : MAX(search->extra, search->result->rows.kind[ROW_EXTRA]));
    if (named && live > 0)
        result_note(search->result,
                    "%s is set on %s%s that the source still has; if it marks deletes, the target has lost them, "
                    "which deleted_column would show",
                    column->name, all_examined ? "" : "at least ", show_rows(live).text);
    return true;
}

bool soft_deletes_find(ResourceBudget *budget, const Plan *plan, const DiffEvidence *evidence, TableResult *result,
                       GError **error)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    if (target->delete_flag != NULL || plan->purpose != PLAN_FOR_CHECK)
        return true;
    const int64_t surplus = MAX(result->rows.side[TARGET] - result->rows.side[SOURCE], 0);
    const FlagSearch search = {.budget = budget,
                               .plan = plan,
                               .evidence = evidence,
                               .result = result,
                               .extra = evidence != NULL ? evidence->graded[ROW_EXTRA] : surplus,
                               .examined =
                                   evidence != NULL ? example_rows(&evidence->examples.graded[ROW_EXTRA]) : surplus};
    int unnamed_left = search.extra > 0 && search.extra < result->rows.side[TARGET] ? MAX_UNNAMED_CANDIDATES : 0;
    for (guint i = 0; i < target->table->columns->len; i++) {
        const DbColumn *column = target->table->columns->pdata[i];
        if (!is_only_in_target(plan, column) || cuts_partition(target, column))
            continue;
        const bool flag_or_time =
            column->type.kind == TYPE_BOOLEAN || (type_is_moment(&column->type) && column->nullable);
        if (!is_named_like_a_flag(column) && !(flag_or_time && unnamed_left-- > 0))
            continue;
        g_autofree char *is_flagged = delete_flag_condition(target, column);
        g_autoptr(GError) failure = NULL;
        if (is_flagged == NULL || try_column(&search, column, is_flagged, &failure))
            continue;
        if (!error_is_refusal(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (is_named_like_a_flag(column))
            result_note(result, "%s may mark deleted rows, but the target refused to count them", column->name);
    }
    return true;
}
