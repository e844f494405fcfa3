#include "checks/match/in_flight.h"

/* An update time this far ahead is a placeholder, such as 9999-12-31, and would keep its row in flight for ever. */
#define CREDIBLE_LEAD (30 * G_TIME_SPAN_DAY)

InFlightRule in_flight_rule(const Plan *plan, int64_t as_of, CanonicalValue latest_in_target)
{
    return (InFlightRule){.plan = plan,
                          .as_of = as_of,
                          .latest_credible = MAX(as_of, g_get_real_time()) + CREDIBLE_LEAD,
                          .latest_in_target = latest_in_target};
}

/* The latest instant at which the row can have been created, going by that column. A date means some time that day. */
static bool created_by(const Row *source, ssize_t column, int64_t *micros)
{
    if (!row_instant(source, column, micros))
        return false;
    if (relation_input(source->relation, (size_t)column)->column->type.kind == TYPE_DATE)
        *micros += G_TIME_SPAN_DAY;
    return true;
}

/* Under the user's filter or query, an old row may have come to qualify only with its last update. */
static bool was_there_to_sync(const InFlightRule *rule, const Row *source)
{
    const Plan *plan = rule->plan;
    if (source->relation->is_query || source->relation->where != NULL)
        return false;
    int64_t created = 0;
    if (created_by(source, plan->created, &created))
        return created <= rule->as_of;
    return plan->event_time != plan->updated && created_by(source, plan->event_time, &created) &&
           created <= rule->as_of;
}

/*
 * The same update time on both sides shows that the sync did read that update, whatever as_of says. The target's last
 * hour is spared: the sync may have read a row between two updates that fell in the same second.
 */
static bool target_has_update(const InFlightRule *rule, const Row *source, const Row *target)
{
    const size_t column = (size_t)rule->plan->updated;
    return column < rule->plan->role_end[ROLE_MEASURED] &&
           canonical_compare(&source->canonicals[column], &target->canonicals[column]) == 0 &&
           canonical_seconds_later(&rule->latest_in_target, &target->canonicals[column]) > SECONDS_PER_HOUR;
}

bool row_is_in_flight(const InFlightRule *rule, DifferenceKind kind, const Row *source, const Row *target)
{
    int64_t updated = 0;
    if (rule->as_of == 0 || source == NULL || !row_instant(source, rule->plan->updated, &updated))
        return false;
    if (updated <= rule->as_of || updated >= rule->latest_credible)
        return false;
    if (kind == ROW_MISSING)
        return !was_there_to_sync(rule, source);
    return kind == ROW_EXTRA || !target_has_update(rule, source, target);
}
