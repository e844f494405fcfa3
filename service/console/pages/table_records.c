#include "service/console/pages/table_records.h"

#include "common/clock.h"
#include "common/json_util.h"
#include "common/names.h"
#include "service/console/http/row_values.h"
#include "service/console/pages/incident_values.h"
#include "service/console/pages/page_values.h"
#include "service/history/incidents.h"
#include "service/history/silences.h"
#include "service/history/waivers.h"
#include "service/reports/diff_highlight.h"

enum { MAX_INCIDENTS = 10, MAX_WAIVERS = 100, MAX_SILENCES = 100, ENDED_WAIVER_DAYS = 28, MAX_KEY_CHARACTERS = 200 };

static json_t *list_values(json_t *items, bool more)
{
    return json_pack("{so sb sI}", "items", items, "more", more, "shown", (json_int_t)json_array_size(items));
}

/* The outages that hold it up, and then its own, the newest partition first. */
static json_t *incidents_values(const ConsoleRequest *request, const char *table, const GPtrArray *silences,
                                GError **error)
{
    g_autoptr(GPtrArray) open = incidents_of_table(request->store, table, error);
    GPtrArray *outages = open ? incidents_holding_up(request->store, table, error) : NULL;
    if (!outages)
        return NULL;
    g_ptr_array_extend_and_steal(open, outages);
    const Incident *shown[MAX_INCIDENTS] = {0};
    const guint count = MIN(open->len, MAX_INCIDENTS);
    for (guint i = 0; i < count; i++)
        shown[i] = open->pdata[open->len - 1 - i];
    json_t *items = incident_lines(request, shown, count, silences, error);
    return items ? list_values(items, open->len > count) : NULL;
}

/* A mask that was set since the waiver was made hides its key too. */
static json_t *key_values(const GPtrArray *key, const TableSpec *masks)
{
    json_t *fields = json_array();
    for (guint i = 0; key && i < key->len; i++) {
        const Field *field = key->pdata[i];
        const bool masked = masks && spec_masks_loosely(masks->mask_columns, field->name);
        json_array_append_new(fields, json_pack("{ss so}", "name", field->name, "value",
                                                highlight_value(masked ? MASKED : field->value, MAX_KEY_CHARACTERS)));
    }
    return fields;
}

static json_t *waivers_values(const ConsoleRequest *request, const TableStanding *standing, GError **error)
{
    const int64_t now = clock_now();
    g_autoptr(GPtrArray) waivers = row_values_load_waivers(
        request, standing->id, now - ENDED_WAIVER_DAYS * G_TIME_SPAN_DAY, MAX_WAIVERS + 1, error);
    if (!waivers)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < MIN(waivers->len, MAX_WAIVERS); i++) {
        const Waiver *waiver = waivers->pdata[i];
        g_autofree char *subject = waiver_subject(waiver);
        json_array_append_new(items, json_pack("{ss so ss ss sb so ss?}", "subject", subject, "key",
                                               key_values(waiver->key, table_standing_masks(standing)), "reason",
                                               waiver->reason, "by", waiver->created_by, "in_force",
                                               waiver_is_in_force(waiver, now), "ends",
                                               page_time(request, waiver->ends_at), "ended_by", waiver->withdrawn_by));
    }
    return list_values(items, waivers->len > MAX_WAIVERS);
}

static json_t *silences_values(const ConsoleRequest *request, const char *table, const GPtrArray *silences)
{
    json_t *items = json_array();
    guint count = 0;
    for (guint i = 0; i < silences->len; i++) {
        const Silence *silence = silences->pdata[i];
        if (!name_matches(silence->pattern, table))
            continue;
        if (count < MAX_SILENCES)
            json_array_append_new(items, json_pack("{ss ss? ss? ss so}", "pattern", silence->pattern, "partition",
                                                   silence->partition, "reason", silence->reason, "by",
                                                   silence->created_by, "ends", page_time(request, silence->ends_at)));
        count++;
    }
    return list_values(items, count > MAX_SILENCES);
}

json_t *table_records_values(const ConsoleRequest *request, const TableStanding *standing, GError **error)
{
    g_autoptr(GPtrArray) silences = silences_in_force(request->store, clock_now(), error);
    g_autoptr(json_t) incidents = silences ? incidents_values(request, standing->id, silences, error) : NULL;
    g_autoptr(json_t) waivers = incidents ? waivers_values(request, standing, error) : NULL;
    if (!waivers)
        return NULL;
    return json_pack("{sO sO so}", "incidents", incidents, "waivers", waivers, "silences",
                     silences_values(request, standing->id, silences));
}
