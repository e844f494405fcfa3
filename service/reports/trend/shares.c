#include "service/reports/trend/shares.h"

#include "service/reports/trend/nights.h"

#include <math.h>

static const char *const share_keys[SHARE_KINDS] = {"clean_share", "on_time_share"};

typedef struct {
    const char *owner; /* or NULL */
    int tables;
    NightCounts nights;
    NightCounts before;
} OwnerNights;

static json_t *share_json(int64_t part, int64_t whole)
{
    return whole ? json_real((double)part / (double)whole) : json_null();
}

static json_t *period_json(const NightCounts *counts)
{
    json_t *nights = json_pack("{sI}", "due", (json_int_t)nights_due(counts));
    for (NightOutcome outcome = NIGHT_CLEAN; outcome < NIGHT_OUTCOMES; outcome++)
        json_object_set_new(nights, night_outcome_name(outcome), json_integer(counts->outcomes[outcome]));
    json_object_set_new(nights, "with_deadline", json_integer(counts->timed));
    json_object_set_new(nights, "on_time", json_integer(counts->on_time));
    return json_pack("{so so so}", "nights", nights, share_keys[SHARE_CLEAN],
                     share_json(counts->outcomes[NIGHT_CLEAN], nights_due(counts)), share_keys[SHARE_ON_TIME],
                     share_json(counts->on_time, counts->timed));
}

static json_t *shares_json(const NightCounts *nights, const NightCounts *before)
{
    json_t *shares = period_json(nights);
    json_object_set_new(shares, "before", period_json(before));
    return shares;
}

static Shown show_percent(const json_t *share)
{
    Shown shown = {"–"};
    const double value = json_number_value(share);
    if (json_is_number(share))
        g_snprintf(shown.text, sizeof shown.text, "%g%%",
                   value > 0 && value < 1 ? CLAMP(round(value * 1000), 1, 999) / 10 : value * 100);
    return shown;
}

ShownShare shares_show(const json_t *shares, ShareKind kind)
{
    const json_t *now = json_object_get(shares, share_keys[kind]);
    const json_t *before = json_object_get(json_object_get(shares, "before"), share_keys[kind]);
    ShownShare shown = {.now = show_percent(now),
                        .before = show_percent(before),
                        .has_now = json_is_number(now),
                        .has_before = json_is_number(before)};
    if (shown.has_now && shown.has_before && !g_str_equal(shown.now.text, shown.before.text))
        shown.change = json_number_value(now) > json_number_value(before) ? 1 : -1;
    return shown;
}

static void add_table(OwnerNights *owner, const TableTrend *table)
{
    owner->tables++;
    night_counts_add(&owner->nights, &table->nights);
    night_counts_add(&owner->before, &table->nights_before);
}

json_t *shares_of_table(const TableTrend *table)
{
    return shares_json(&table->nights, &table->nights_before);
}

json_t *shares_of_all(const Trend *trend)
{
    OwnerNights all = {0};
    for (guint i = 0; i < trend->tables->len; i++)
        add_table(&all, trend->tables->pdata[i]);
    return shares_json(&all.nights, &all.before);
}

static double share_or_whole(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 1;
}

static int compare_owners(gconstpointer a, gconstpointer b)
{
    const OwnerNights *first = *(OwnerNights *const *)a;
    const OwnerNights *second = *(OwnerNights *const *)b;
    double more = share_or_whole(first->nights.outcomes[NIGHT_CLEAN], nights_due(&first->nights)) -
                  share_or_whole(second->nights.outcomes[NIGHT_CLEAN], nights_due(&second->nights));
    if (more == 0)
        more = share_or_whole(first->nights.on_time, first->nights.timed) -
               share_or_whole(second->nights.on_time, second->nights.timed);
    return more != 0 ? (more > 0) - (more < 0) : g_strcmp0(first->owner, second->owner);
}

static json_t *owner_json(const OwnerNights *owner)
{
    json_t *item = json_pack("{ss? si}", "owner", owner->owner, "tables", owner->tables);
    json_object_update_new(item, shares_json(&owner->nights, &owner->before));
    const ShownShare clean = shares_show(item, SHARE_CLEAN);
    const ShownShare on_time = shares_show(item, SHARE_ON_TIME);
    json_object_set_new(item, "text",
                        owner->nights.timed
                            ? json_sprintf("%s clean (before: %s), %s on time (before: %s)", clean.now.text,
                                           clean.before.text, on_time.now.text, on_time.before.text)
                            : json_sprintf("%s clean (before: %s)", clean.now.text, clean.before.text));
    return item;
}

json_t *shares_by_owner(const Trend *trend)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trend->tables->len; i++) {
        const TableTrend *table = trend->tables->pdata[i];
        const char *name = table->owner ? table->owner : "";
        OwnerNights *owner = g_hash_table_lookup(by_name, name);
        if (!owner) {
            owner = g_new0(OwnerNights, 1);
            owner->owner = *name ? name : NULL;
            g_hash_table_insert(by_name, (char *)name, owner);
            g_ptr_array_add(owners, owner);
        }
        add_table(owner, table);
    }
    g_ptr_array_sort(owners, compare_owners);
    json_t *list = json_array();
    for (guint i = 0; i < owners->len; i++)
        json_array_append_new(list, owner_json(owners->pdata[i]));
    return list;
}
