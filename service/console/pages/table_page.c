#include "service/console/pages/table_page.h"

#include "alerting/console_links.h"
#include "common/clock.h"
#include "common/json_util.h"
#include "service/config/effective_settings.h"
#include "service/config/table_links.h"
#include "service/console/http/page_frame.h"
#include "service/console/http/row_values.h"
#include "service/console/pages/requested_table.h"
#include "service/console/pages/table_calendar.h"
#include "service/console/pages/table_records.h"
#include "service/history/partition_key.h"
#include "service/history/watched_tables.h"
#include "service/reports/result_display.h"
#include "service/reports/trend/metric_charts.h"

static json_t *table_link_values(const ConsoleRequest *request, const char *id)
{
    g_autofree char *link = console_link_table(request->config->console.base, id);
    return json_pack("{ss ss}", "table", id, "link", link);
}

static json_t *rules_values(const ConsoleRequest *request, const TableConfig *table)
{
    json_t *rules = row_values_rules(request, table);
    for (guint i = 0; i < MIN(spec_rule_count(&table->spec), json_array_size(rules)); i++) {
        const Rule *rule = spec_rule(&table->spec, i);
        json_object_update_new(json_array_get(rules, i),
                               json_pack("{ss ss so?}", "name", rule->name, "severity", severity_name(rule->severity),
                                         "refers_to",
                                         rule->referenced ? table_link_values(request, rule->referenced->id) : NULL));
    }
    return rules;
}

/* `partition` fills the placeholders of its links. */
static json_t *config_values(const ConsoleRequest *request, const TableConfig *table, Partition partition)
{
    const TableSpec *spec = &table->spec;
    g_autofree char *source = spec->rules_only ? NULL : effective_side_text(request->config, table, SOURCE);
    g_autofree char *target = effective_side_text(request->config, table, TARGET);
    g_autofree char *runbook = table_link_fill(table, partition, table->runbook, NULL);
    g_autofree char *job_url = table_link_fill(table, partition, table->job_url, NULL);
    return json_pack("{ss ss? ss ss? ss? so so}", "level",
                     display_depth(spec->rules_only ? "rules" : NULL, spec->level), "source", source, "target", target,
                     "runbook", runbook, "job_url", job_url, "rules", rules_values(request, table), "settings",
                     row_values_settings(request, table));
}

static json_t *heading_values(const ConsoleRequest *request, const TableStanding *standing, Partition partition,
                              bool checked)
{
    const PartitionKey key = partition_key(partition);
    g_autofree char *link = console_link_partition(request->config->console.base, standing->id, key.id);
    g_autofree char *escaped = g_uri_escape_string(standing->id, NULL, false);
    json_t *values = requested_table_values(standing);
    json_object_update_new(values, json_pack("{ss sb s{ss ss}}", "escaped_table", escaped, "checked", checked, "newest",
                                             "partition", key.id, "link", link));
    if (standing->table)
        json_object_update_new(values, config_values(request, standing->table, partition));
    return values;
}

static json_t *metrics_values(const ConsoleRequest *request, const TableStanding *standing,
                              const CalendarWindow *window, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GArray) metrics = row_values_load_metrics(request, standing->id, window->days, strings, error);
    return metrics ? metric_charts_values(metrics, window->partitions, table_standing_masks(standing)) : NULL;
}

/* The newest that was checked, or else the last that has ended. */
static Partition newest_partition(const Config *config, const TableStanding *standing, const WatchedTable *watched)
{
    Partition newest = {0};
    const bool known = partition_parse(watched->newest_partition, &newest, NULL);
    if (known && (!standing->table || standing->table->spec.grain == newest.grain))
        return newest;
    const Grain grain = standing->table ? standing->table->spec.grain : GRAIN_DAY;
    return partition_add(partition_containing(grain, clock_now() / G_USEC_PER_SEC, config->timezone), -1);
}

static bool show_table(const ConsoleRequest *request, ConsoleResponse *response, const TableStanding *standing,
                       GError **error)
{
    GTimeZone *zone = request->config->timezone;
    WatchedTable watched;
    if (!watched_read(request->store, standing->id, &watched, error))
        return false;
    const Partition newest = newest_partition(request->config, standing, &watched);
    const bool left_config = !standing->table && !standing->broken;
    Partition until =
        left_config ? partition_day(newest) : partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, zone);
    const char *asked = request_parameter(request, "until");
    if (asked && !dates_parse_day(asked, zone, &until, error))
        return REFUSE_WITH(response, HTTP_BAD_REQUEST);

    g_auto(CalendarWindow) window = calendar_window(newest.grain, until, zone);
    g_autoptr(json_t) calendar = calendar_values(request, standing, &window, error);
    g_autoptr(json_t) metrics = calendar ? metrics_values(request, standing, &window, error) : NULL;
    json_t *values = metrics ? table_records_values(request, standing, error) : NULL;
    if (!values)
        return false;
    json_object_set(values, "calendar", calendar);
    json_object_set(values, "metrics", metrics);
    json_object_update_new(values, heading_values(request, standing, newest, watched.check_count > 0));
    page_respond(request, response, HTTP_OK, "console/table_page.html", values, NULL);
    return true;
}

bool page_table(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(TableStanding) standing = requested_table_find(request, response, error);
    return standing ? show_table(request, response, standing, error) : false;
}
