#include "checks/pushdown/pushdown_setup.h"

#include "checks/plan/hash_choice.h"
#include "checks/scan/slices.h"
#include "checks/scan/summary_query.h"
#include "common/format.h"

enum {
    ROWS_PER_BUCKET = 1000,
    MIN_ROWS_PER_BUCKET = 200, /* in a table too small for ENOUGH_BUCKETS of the usual size */
    ENOUGH_BUCKETS = 2048,
    MIN_BUCKETS = 7,
    MAX_BUCKETS = 1 << 18,
    MAX_RESULT_ROWS = 1 << 21, /* over all shards */
};

static const char *hash_name(HashKind hash)
{
    static const char *const names[HASH_KINDS] = {"MD5 or SHA-256", "MD5", "SHA-256", "CRC32"};
    return names[hash];
}

const char *pushdown_hash_name(const Pushdown *pushdown)
{
    return hash_name(pushdown->checksum_plan.hash);
}

static uint32_t prime_from(uint32_t number)
{
    for (uint32_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return prime_from(number + 1);
    return number;
}

/* The target, to spare production, unless only the source hashes. */
static Side counted_side(const Pushdown *pushdown)
{
    return pushdown_covers(pushdown, TARGET) ? TARGET : SOURCE;
}

static bool count_rows(ResourceBudget *budget, const Pushdown *pushdown, int64_t *rows, GError **error)
{
    const GPtrArray *relations = pushdown->checksum_plan.plan->relations[counted_side(pushdown)];
    *rows = 0;
    for (guint i = 0; i < relations->len; i++) {
        g_autoptr(Sql) conditions = relation_conditions(relations->pdata[i]);
        int64_t own = 0;
        if (!summary_query_count(budget, relations->pdata[i], conditions, &own, error))
            return false;
        *rows += own;
    }
    return true;
}

/* Statistics seldom know of yesterday's rows, so a partition is counted: too few buckets would clear little. */
static bool size_buckets(ResourceBudget *budget, Pushdown *pushdown, GError **error)
{
    const Plan *plan = pushdown->checksum_plan.plan;
    int64_t rows = 0;
    bool filtered = false;
    for (Side side = SOURCE; side < SIDES; side++) {
        int64_t estimate = 0;
        if (!slices_estimate_rows(plan_relation(plan, side, 0), &estimate, error))
            return false;
        rows = MAX(rows, estimate * plan->relations[side]->len);
        filtered = filtered || relation_is_filtered(plan_relation(plan, side, 0));
    }
    if ((rows == 0 || filtered || side_is_cluster(plan, counted_side(pushdown))) &&
        !count_rows(budget, pushdown, &pushdown->counted, error))
        return false;
    rows = MAX(rows, pushdown->counted);
    const int64_t wanted = MAX(rows / ROWS_PER_BUCKET, MIN(rows / MIN_ROWS_PER_BUCKET, ENOUGH_BUCKETS));
    const int64_t most = MIN(MAX_BUCKETS, MAX_RESULT_ROWS / plan->relations[SOURCE]->len);
    pushdown->checksum_plan.buckets = prime_from((uint32_t)MAX(MIN(wanted, most), MIN_BUCKETS));
    return true;
}

static char *unsupported_reason(const Plan *plan, const bool at_server[SIDES])
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const Dialect *dialect = side_dialect_without_checksums(plan, side);
        if (at_server[side] && dialect != NULL)
            return g_strdup_printf("the %s dialect has no checksums", dialect->name);
    }
    return plan->sample.in_client ? g_strdup("the servers cannot pick the sample") : NULL;
}

/* Sets either `*pushdown` or `*why_not`. */
static bool prepare_sides(ResourceBudget *budget, const Plan *plan, const bool at_server[SIDES], Pushdown **pushdown,
                          char **why_not, GError **error)
{
    if ((*why_not = unsupported_reason(plan, at_server)) != NULL)
        return true;
    g_autoptr(Pushdown) made = g_new(Pushdown, 1);
    *made = (Pushdown){.checksum_plan = {.plan = plan,
                                         .at_server = {at_server[SOURCE], at_server[TARGET]},
                                         .aggregates = g_array_new(FALSE, FALSE, sizeof(Aggregate))},
                       .extrapolation_factor = 1,
                       .nulls = g_new0(int64_t, plan->role_end[ROLE_MEASURED]),
                       .shard_rows = g_new0(int64_t, plan->relations[SOURCE]->len)};
    for (Side side = SOURCE; side < SIDES; side++)
        made->on_cluster = made->on_cluster || (at_server[side] && side_is_cluster(plan, side));
    if (!hash_choose(plan, at_server, &made->checksum_plan.hash, error))
        return false;
    *why_not = made->checksum_plan.hash == HASH_AUTO
                   ? g_strdup_printf("the servers do not all have %s", hash_name(plan->spec->hash))
                   : checksum_plan_complete(&made->checksum_plan);
    if (*why_not != NULL)
        return true;
    if (!size_buckets(budget, made, error))
        return false;
    made->client = (ClientChecksums){.side = at_server[TARGET] ? SOURCE : TARGET,
                                     .hash = made->checksum_plan.hash,
                                     .buckets = made->checksum_plan.buckets};
    *pushdown = g_steal_pointer(&made);
    return true;
}

/* Where both sides cannot be pushed down, one still is, if it has a reason of its own. */
bool pushdown_prepare(ResourceBudget *budget, const Plan *plan, const SideMethod methods[SIDES], Pushdown **pushdown,
                      char **why_not, GError **error)
{
    const bool wanted[SIDES] = {methods[SOURCE].method == METHOD_PUSHDOWN, methods[TARGET].method == METHOD_PUSHDOWN};
    *pushdown = NULL;
    *why_not = NULL;
    if (!wanted[SOURCE] && !wanted[TARGET])
        return true;
    if (!prepare_sides(budget, plan, wanted, pushdown, why_not, error))
        return false;
    const Side target_first[] = {TARGET, SOURCE};
    for (size_t i = 0; i < SIDES && *pushdown == NULL && wanted[SOURCE] && wanted[TARGET]; i++) {
        const Side side = target_first[i];
        const bool alone[SIDES] = {side == SOURCE, side == TARGET};
        g_autofree char *why_not_alone = NULL;
        if ((methods[side].chosen_by != CHOSEN_BY_TABLE || side_is_cluster(plan, side)) &&
            !prepare_sides(budget, plan, alone, pushdown, &why_not_alone, error))
            return false;
    }
    return true;
}

/* A count is one row, which no such limit cuts. */
bool pushdown_confirm_whole(const Pushdown *pushdown, ResourceBudget *budget, GError **error)
{
    const Plan *plan = pushdown->checksum_plan.plan;
    const int64_t in_buckets = pushdown->buckets.rows[counted_side(pushdown)];
    if (in_buckets >= pushdown->counted)
        return true;
    int64_t counted_again = 0;
    if (!count_rows(budget, pushdown, &counted_again, error))
        return false;
    if (counted_again != pushdown->counted) /* the table is changing */
        return true;
    return FAIL(error, ERROR_FAILED,
                "%s has %s, but the checksums that arrived cover %s: the server or a proxy may limit the rows of a "
                "result; lift that limit for this account",
                plan_relation(plan, counted_side(pushdown), 0)->label, show_rows(counted_again).text,
                show_count(in_buckets).text);
}
