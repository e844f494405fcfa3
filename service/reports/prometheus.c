#include "service/reports/prometheus.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/config/tables.h"
#include "service/history/check_summaries.h"

enum { READABLE_BY_ALL = 0644 };

typedef enum {
    STATUS,
    SEVERITY,
    ROWS,
    DIFFERING,
    CHECKED_AT,
    PARTITION_END,
    DURATION,
    RULE_PASSES,
    RULE_FAILING,
    FAMILIES
} MetricFamily;

static const struct {
    const char *name;
    const char *help;
} families[FAMILIES] = {
    [STATUS] = {"odsrecon_table_status", "1 for the status of the table's newest checked partition."},
    [SEVERITY] = {"odsrecon_table_severity", "Its severity: 0 none, 1 minor, 2 warning, 3 critical."},
    [ROWS] = {"odsrecon_table_rows", "Its rows on each side."},
    [DIFFERING] = {"odsrecon_table_differing_rows", "Its differing rows, by kind."},
    [CHECKED_AT] = {"odsrecon_table_check_timestamp_seconds", "When it was checked."},
    [PARTITION_END] = {"odsrecon_table_partition_end_timestamp_seconds", "When that partition ended."},
    [DURATION] = {"odsrecon_table_check_duration_seconds", "How long the check took."},
    [RULE_PASSES] = {"odsrecon_rule_passed", "1 if the rule passed on that partition, 0 if it is broken."},
    [RULE_FAILING] = {"odsrecon_rule_failing_rows", "The rows that fail the rule, even if it allows them."},
};

static void append_header(GString *out, const char *name, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

static void append_label(GString *out, char before, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(out, "%c%s=\"%s\"", before, name, escaped->str);
}

typedef struct {
    GString *family[FAMILIES];
    const char *table;
    const char *owner; /* or NULL */
} SampleWriter;

/* A count that the check did not establish has no sample. */
static void add_sample(const SampleWriter *writer, MetricFamily family, const char *label, const char *label_value,
                       double value)
{
    if (value < 0)
        return;
    GString *out = g_string_append(writer->family[family], families[family].name);
    append_label(out, '{', "table", writer->table);
    append_label(out, ',', "owner", writer->owner ? writer->owner : "");
    if (label)
        append_label(out, ',', label, label_value);
    g_string_append_printf(out, "} %.15g\n", value);
}

static void add_rule(SampleWriter *writer, const ListedRule *rule)
{
    if (rule->status == RULE_WAITING)
        return;
    writer->table = rule->table;
    writer->owner = rule->owner;
    add_sample(writer, RULE_PASSES, "rule", rule->name, rule->status == RULE_PASSED);
    add_sample(writer, RULE_FAILING, "rule", rule->name, (double)rule->failing);
}

static void add_table(SampleWriter *writer, const ListedCheck *check, GTimeZone *zone)
{
    writer->table = check->table;
    writer->owner = check->owner;
    for (Status status = STATUS_MATCH; status <= STATUS_WAITING; status++)
        add_sample(writer, STATUS, "status", status_name(status), check->status == status);
    add_sample(writer, SEVERITY, NULL, NULL, check->severity);
    for (Side side = SOURCE; side < SIDES; side++)
        add_sample(writer, ROWS, "side", side_name(side), (double)check->rows.side[side]);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        add_sample(writer, DIFFERING, "kind", difference_kind_name(kind), (double)check->rows.kind[kind]);
    add_sample(writer, DIFFERING, "kind", "in_flight", (double)check->rows.in_flight);
    add_sample(writer, CHECKED_AT, NULL, NULL, (double)check->started_at / G_USEC_PER_SEC);
    Partition partition;
    if (partition_parse(check->partition, &partition, NULL))
        add_sample(writer, PARTITION_END, NULL, NULL, (double)partition_end(partition, zone));
    add_sample(writer, DURATION, NULL, NULL, check->seconds);
}

/* A table that is no longer in the config is left out, since it would look stale for ever. */
static bool is_configured(const Config *config, TableSet *named, const char *id)
{
    return table_set_get(named, id) || table_glob_may_give(config, id) || table_set_broken_entry(named, id);
}

static void append_tables(GString *out, const Config *config, const NewestChecks *newest)
{
    g_autoptr(TableSet) named = table_set_new(config);
    SampleWriter writer = {0};
    for (MetricFamily family = 0; family < FAMILIES; family++)
        writer.family[family] = g_string_new(NULL);
    for (guint i = 0; i < newest->checks->len; i++) {
        const ListedCheck *check = &g_array_index(newest->checks, ListedCheck, i);
        if (is_configured(config, named, check->table))
            add_table(&writer, check, config->timezone);
    }
    for (guint i = 0; i < newest->rules->len; i++) {
        const ListedRule *rule = &g_array_index(newest->rules, ListedRule, i);
        if (is_configured(config, named, rule->table))
            add_rule(&writer, rule);
    }
    for (MetricFamily family = 0; family < FAMILIES; family++) {
        append_header(out, families[family].name, families[family].help);
        g_string_append(out, writer.family[family]->str);
        g_string_free(writer.family[family], true);
    }
}

static void append_gauge(GString *out, const char *name, const char *help, int64_t value)
{
    append_header(out, name, help);
    g_string_append_printf(out, "%s %" G_GINT64_FORMAT "\n", name, value);
}

static void append_alerts(GString *out, const AlertCounts *counts)
{
    append_header(out, "odsrecon_open_incidents", "Incidents that are open, by severity.");
    g_string_append_printf(out,
                           "odsrecon_open_incidents{severity=\"warning\"} %" G_GINT64_FORMAT "\n"
                           "odsrecon_open_incidents{severity=\"critical\"} %" G_GINT64_FORMAT "\n",
                           counts->open_warning, counts->open_critical);
    append_gauge(out, "odsrecon_queued_alerts", "Alerts not yet delivered.", counts->queued);
    append_gauge(out, "odsrecon_oldest_queued_alert_timestamp_seconds", "When the oldest of them was queued, or 0.",
                 counts->oldest_queued_at);
    append_gauge(out, "odsrecon_failing_channels", "Channels whose last delivery failed.", counts->failing_channels);
}

bool metrics_append(GString *out, const Config *config, Store *store, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_auto(NewestChecks) newest = {0};
    if (!check_summaries_newest(store, strings, &newest, error))
        return false;
    AlertCounts counts;
    if (!alerts_count(config, store, &counts, error))
        return false;
    append_alerts(out, &counts);
    append_tables(out, config, &newest);
    return true;
}

bool metrics_write(const Config *config, Store *store, GError **error)
{
    if (!config->metrics_file)
        return true;
    g_autoptr(GString) out = g_string_new(NULL);
    append_gauge(out, "odsrecon_last_run_timestamp_seconds", "When a tick or run last wrote this file.",
                 clock_now() / G_USEC_PER_SEC);
    if (!metrics_append(out, config, store, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(config->metrics_file, out->str, (gssize)out->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                  READABLE_BY_ALL, &cause))
        return FAIL(error, ERROR_FAILED, "metrics_file: %s", cause->message);
    return true;
}
