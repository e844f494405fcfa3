#include "service/reports/trend/decisions.h"

#include "common/clock.h"
#include "common/units.h"
#include "service/history/trend_queries.h"
#include "service/history/waivers.h"

static json_t *time_json(int64_t micros)
{
    g_autofree char *text = instant_text(micros);
    return json_string(text);
}

static json_t *acceptance_json(const Trend *trend, const ListedAcceptance *acceptance)
{
    g_autofree char *when = instant_local_text(acceptance->accepted_at, trend->config->timezone);
    json_t *text = acceptance->in_force
                       ? json_sprintf("%s, by %s on %.16s, until its next sync: %s", acceptance->partition,
                                      acceptance->person, when, acceptance->reason)
                       : json_sprintf("%s, by %s on %.16s, since ended: %s", acceptance->partition, acceptance->person,
                                      when, acceptance->reason);
    return json_pack("{ss ss ss so ss sb so}", "partition", acceptance->partition, "accepted", acceptance->kind, "by",
                     acceptance->person, "at", time_json(acceptance->accepted_at), "reason", acceptance->reason,
                     "in_force", acceptance->in_force, "text", text);
}

bool load_acceptances(Trend *trend, Store *store, GError **error)
{
    const TimeRange mornings = trend_mornings(trend);
    g_autoptr(GArray) all =
        trend_query_acceptances(store, trend_day(trend, 0).text, trend_day(trend, trend->length - 1).text,
                                mornings.start, mornings.end, trend->strings, error);
    for (guint i = 0; all && i < all->len; i++) {
        const ListedAcceptance *acceptance = &g_array_index(all, ListedAcceptance, i);
        TableTrend *table = trend_table(trend, acceptance->table);
        json_array_append_new(table->acceptances, acceptance_json(trend, acceptance));
        TrendDay *day = trend_day_of(trend, table, acceptance->partition);
        if (day)
            day->accepted |= acceptance->in_force;
    }
    return all != NULL;
}

static json_t *waiver_text(const Trend *trend, const Waiver *waiver, bool in_force)
{
    g_autofree char *subject = waiver_subject(waiver);
    g_autofree char *end = instant_local_text(waiver->ends_at, trend->config->timezone);
    if (in_force)
        return json_sprintf("%s, by %s, until %.16s: %s", subject, waiver->created_by, end, waiver->reason);
    if (waiver->withdrawn_by)
        return json_sprintf("%s, by %s, ended by %s on %.16s: %s", subject, waiver->created_by, waiver->withdrawn_by,
                            end, waiver->reason);
    return json_sprintf("%s, by %s, ended on %.16s: %s", subject, waiver->created_by, end, waiver->reason);
}

bool load_waivers(Trend *trend, Store *store, GError **error)
{
    const TimeRange mornings = trend_mornings(trend);
    g_autoptr(GPtrArray) all = waivers_between(store, mornings.start, mornings.end, error);
    for (guint i = all ? all->len : 0; i-- > 0;) {
        const Waiver *waiver = all->pdata[i];
        const bool in_force = waiver->ends_at > clock_now();
        json_t *item = waiver_json(waiver);
        json_object_update_new(item, json_pack("{ss? sb so}", "ended_by", waiver->withdrawn_by, "in_force", in_force,
                                               "text", waiver_text(trend, waiver, in_force)));
        json_array_append_new(trend_table(trend, waiver->table)->waivers, item);
    }
    return all != NULL;
}

/* The tables with the most in force come first. */
static json_t *rank_decisions(json_t *items, double *score)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        *score += json_is_true(json_object_get(json_array_get(items, i), "in_force"));
    return json_array_size(items) ? json_incref(items) : NULL;
}

json_t *analyse_waivers(G_GNUC_UNUSED const Trend *trend, const TableTrend *table, double *score)
{
    return rank_decisions(table->waivers, score);
}

json_t *analyse_acceptances(G_GNUC_UNUSED const Trend *trend, const TableTrend *table, double *score)
{
    return rank_decisions(table->acceptances, score);
}
