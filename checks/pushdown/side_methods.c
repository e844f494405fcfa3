/*
 * The table's `method` decides for both sides. Under "auto", a side follows its connection's `method`. Under "auto"
 * again, a cluster hashes its rows, and a database streams them, unless its link is so slow that hashing is quicker.
 */
#include "checks/pushdown/side_methods.h"

#include "checks/db/link_speed.h"
#include "checks/model/read_errors.h"
#include "checks/scan/slices.h"
#include "checks/scan/summary_query.h"
#include "common/parallel.h"

enum {
    BYTES_WORTH_HASHING = 8000000, /* fewer cross even a slow link about as fast as pushdown's extra queries do */
    TYPICAL_VALUE_BYTES = 12,
    TYPICAL_TEXT_BYTES = 100,
};

bool side_is_cluster(const Plan *plan, Side side)
{
    for (guint i = 0; i < plan->relations[side]->len; i++)
        if (plan_relation(plan, side, i)->dialect->prefers_pushdown)
            return true;
    return false;
}

const Dialect *side_dialect_without_checksums(const Plan *plan, Side side)
{
    for (guint i = 0; i < plan->relations[side]->len; i++) {
        const Dialect *dialect = plan_relation(plan, side, i)->dialect;
        if (dialect->checksums == NULL || dialect->modulo == NULL)
            return dialect;
    }
    return NULL;
}

/* If any shard's connection asks to be streamed, all shards are. */
static Method method_of_connections(const Plan *plan, Side side)
{
    Method method = METHOD_AUTO;
    for (guint i = 0; i < plan->relations[side]->len && method != METHOD_STREAM; i++) {
        const Method own = db_pool_spec(plan_relation(plan, side, i)->pool)->method;
        method = own != METHOD_AUTO ? own : method;
    }
    return method;
}

/* A checksum query cannot be slowed to max_rows_per_second. */
static bool is_throttled(const Plan *plan, Side side)
{
    for (guint i = 0; i < plan->relations[side]->len; i++)
        if (db_pool_spec(plan_relation(plan, side, i)->pool)->max_rows_per_second > 0)
            return true;
    return false;
}

/* How many rows make about BYTES_WORTH_HASHING. With shards it is one shard's share, since only the first is sized. */
static int64_t rows_worth_hashing(const Plan *plan, Side side)
{
    int64_t row_bytes = 0;
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const DbType *type = plan_column(plan, i)->comparison.types[side];
        const bool varies = type->kind == TYPE_TEXT || type->kind == TYPE_BINARY || type->kind >= TYPE_JSON;
        row_bytes += !varies                     ? TYPICAL_VALUE_BYTES
                     : type->length == UNBOUNDED ? TYPICAL_TEXT_BYTES
                                                 : MIN(type->length, TYPICAL_TEXT_BYTES);
    }
    return BYTES_WORTH_HASHING / MAX(row_bytes, 1) / plan->relations[side]->len;
}

/*
 * Statistics seldom know of yesterday's rows, so a table that they call small is counted. A view or a query is not,
 * since counting one may cost as much as reading it.
 */
static bool has_more_rows(ResourceBudget *budget, const Relation *relation, int64_t least, bool *more, GError **error)
{
    int64_t rows = 0;
    if (!slices_estimate_rows(relation, &rows, error))
        return false;
    g_autoptr(Sql) conditions = relation_conditions(relation);
    if (rows <= least && !relation->is_query && !relation->table->is_view &&
        !summary_query_count(budget, relation, conditions, &rows, error))
        return false;
    *more = rows > least;
    return true;
}

static bool depends_on_link(const Plan *plan, Side side, const SideMethod *chosen)
{
    const int64_t most_rows = plan_relation(plan, side, 0)->table->row_ceiling;
    return chosen->chosen_by == CHOSEN_BY_DEFAULT && side_dialect_without_checksums(plan, side) == NULL &&
           !is_throttled(plan, side) && (most_rows == UNBOUNDED || most_rows > rows_worth_hashing(plan, side));
}

static bool choose_by_link(ResourceBudget *budget, const Plan *plan, Side side, SideMethod *chosen, GError **error)
{
    const Relation *relation = plan_relation(plan, side, 0);
    const int64_t least = rows_worth_hashing(plan, side);
    double speed = 0;
    if (!db_pool_link_speed(relation->pool, &speed, error))
        return read_error_mark(error, READ_ROWS, relation->label);
    bool is_worth_it = false;
    if (speed < FAST_LINK_SPEED && !has_more_rows(budget, relation, least, &is_worth_it, error))
        return false;
    if (is_worth_it)
        *chosen = (SideMethod){.method = METHOD_PUSHDOWN, .chosen_by = CHOSEN_BY_LINK, .link_speed = speed};
    return true;
}

static SideMethod method_by_settings(const Plan *plan, Side side)
{
    if (plan->spec->method != METHOD_AUTO)
        return (SideMethod){.method = plan->spec->method, .chosen_by = CHOSEN_BY_TABLE};
    if (method_of_connections(plan, side) != METHOD_AUTO)
        return (SideMethod){.method = method_of_connections(plan, side), .chosen_by = CHOSEN_BY_CONNECTION};
    if (side_is_cluster(plan, side))
        return (SideMethod){.method = METHOD_PUSHDOWN, .chosen_by = CHOSEN_BY_CLUSTER};
    return (SideMethod){.method = METHOD_STREAM, .chosen_by = CHOSEN_BY_DEFAULT};
}

bool side_may_compute(const Plan *plan, Side side)
{
    const SideMethod chosen = method_by_settings(plan, side);
    return chosen.method == METHOD_PUSHDOWN || (chosen.chosen_by == CHOSEN_BY_DEFAULT && !is_throttled(plan, side));
}

typedef struct {
    ResourceBudget *budget;
    const Plan *plan;
    SideMethod *methods;
    GError *errors[SIDES];
} LinkChoice;

static void choose_for_side(void *context, size_t side)
{
    LinkChoice *choice = context;
    if (depends_on_link(choice->plan, (Side)side, &choice->methods[side]))
        choose_by_link(choice->budget, choice->plan, (Side)side, &choice->methods[side], &choice->errors[side]);
}

bool side_methods_choose(ResourceBudget *budget, const Plan *plan, SideMethod methods[SIDES], GError **error)
{
    const bool may_push_down = plan->purpose == PLAN_FOR_CHECK && plan->relations[SOURCE]->len > 0;
    size_t links = 0;
    for (Side side = SOURCE; side < SIDES; side++) {
        methods[side] = may_push_down ? method_by_settings(plan, side) : (SideMethod){.method = METHOD_STREAM};
        links += may_push_down && depends_on_link(plan, side, &methods[side]);
    }
    if (links == 0)
        return true;
    LinkChoice choice = {.budget = budget, .plan = plan, .methods = methods};
    parallel_for(SIDES, links, choose_for_side, &choice);
    if (choice.errors[SOURCE] == NULL && choice.errors[TARGET] == NULL)
        return true;
    const Side failed = choice.errors[SOURCE] != NULL ? SOURCE : TARGET;
    g_propagate_error(error, g_steal_pointer(&choice.errors[failed]));
    g_clear_error(&choice.errors[TARGET]);
    return false;
}

char *side_method_reason(const SideMethod *chosen)
{
    static const char *const reasons[] = {[CHOSEN_BY_DEFAULT] = "the default for a database",
                                          [CHOSEN_BY_TABLE] = "the table's `method`",
                                          [CHOSEN_BY_CONNECTION] = "its connection's `method`",
                                          [CHOSEN_BY_CLUSTER] = "the default for a cluster"};
    if (chosen->chosen_by == CHOSEN_BY_LINK)
        return g_strdup_printf("its link gives only %.2g MB/s", chosen->link_speed / 1e6);
    return g_strdup(reasons[chosen->chosen_by]);
}
