#include "service/reports/prometheus.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/config/tables.h"

enum {
    TABLE,
    OWNER,
    STATUS,
    SEVERITY,
    PARTITION,
    TIME,
    SECONDS,
    SOURCE_ROWS,
    TARGET_ROWS,
    MISSING,
    IN_FLIGHT = MISSING + ROW_KINDS
};
enum { READABLE_BY_ALL = 0644 };

static const char newest_sql[] =
    "SELECT c.table_id, COALESCE(c.owner, ''), c.status, c.severity, c.partition_id, c.started_at, c.seconds,"
    " c.source_rows, c.target_rows, c.missing_rows, c.extra_rows, c.changed_rows, c.in_flight_rows"
    " FROM watched_tables w JOIN partitions p ON p.table_id = w.table_id AND p.partition_id = w.newest_partition"
    " JOIN checks c ON c.id = p.check_id ORDER BY w.table_id";

typedef enum { STATE, GRADE, ROWS, DIFFERING, CHECKED_AT, PARTITION_END, DURATION, FAMILIES } Family;

static const char *const families[FAMILIES][2] = {
    {"odsrecon_table_status", "1 for the status of the table's newest checked partition."},
    {"odsrecon_table_severity", "Its severity: 0 none, 1 minor, 2 warning, 3 critical."},
    {"odsrecon_table_rows", "Its rows on each side."},
    {"odsrecon_table_differing_rows", "Its differing rows, by kind."},
    {"odsrecon_table_check_timestamp_seconds", "When it was checked."},
    {"odsrecon_table_partition_end_timestamp_seconds", "When that partition ended."},
    {"odsrecon_table_check_duration_seconds", "How long the check took."},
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
    const Rows *rows;
    size_t row;
} SampleWriter;

/* A count that the check did not establish has no sample. */
static void add_sample(const SampleWriter *writer, Family family, const char *label, const char *label_value,
                       double value)
{
    if (value < 0)
        return;
    GString *out = g_string_append(writer->family[family], families[family][0]);
    append_label(out, '{', "table", rows_text(writer->rows, writer->row, TABLE));
    append_label(out, ',', "owner", rows_text(writer->rows, writer->row, OWNER));
    if (label)
        append_label(out, ',', label, label_value);
    g_string_append_printf(out, "} %.15g\n", value);
}

static void add_table(const SampleWriter *writer, GTimeZone *zone)
{
    const Rows *rows = writer->rows;
    size_t row = writer->row;
    for (Status status = STATUS_MATCH; status <= STATUS_WAITING; status++)
        add_sample(writer, STATE, "status", status_name(status),
                   strcmp(rows_text(rows, row, STATUS), status_name(status)) == 0);
    Severity severity = SEVERITY_NONE;
    severity_parse(rows_text(rows, row, SEVERITY), &severity);
    add_sample(writer, GRADE, NULL, NULL, severity);
    for (Side side = SOURCE; side < SIDES; side++)
        add_sample(writer, ROWS, "side", side_name(side), (double)rows_count(rows, row, SOURCE_ROWS + (size_t)side));
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        add_sample(writer, DIFFERING, "kind", difference_kind_name(kind),
                   (double)rows_count(rows, row, MISSING + (size_t)kind));
    add_sample(writer, DIFFERING, "kind", "in_flight", (double)rows_count(rows, row, IN_FLIGHT));
    add_sample(writer, CHECKED_AT, NULL, NULL, (double)rows_time(rows, row, TIME) / G_USEC_PER_SEC);
    Partition partition;
    if (partition_parse(rows_text(rows, row, PARTITION), &partition, NULL))
        add_sample(writer, PARTITION_END, NULL, NULL, (double)partition_end(partition, zone));
    add_sample(writer, DURATION, NULL, NULL, rows_real(rows, row, SECONDS));
}

/* A table that has left the config would otherwise look stale for ever. */
static void append_tables(GString *out, const Config *config, const Rows *rows)
{
    g_autoptr(TableSet) named = table_set_new(config);
    SampleWriter writer = {.rows = rows};
    for (Family family = 0; family < FAMILIES; family++)
        writer.family[family] = g_string_new(NULL);
    for (; writer.row < rows->count; writer.row++) {
        const char *id = rows_text(rows, writer.row, TABLE);
        if (table_set_get(named, id) || table_glob_may_give(config, id))
            add_table(&writer, config->timezone);
    }
    for (Family family = 0; family < FAMILIES; family++) {
        append_header(out, families[family][0], families[family][1]);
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

bool metrics_write(const Config *config, Store *store, GError **error)
{
    if (!config->metrics_file)
        return true;
    AlertCounts counts;
    g_autoptr(Rows) rows = store_query(store, newest_sql, NULL, error);
    if (!rows || !alerts_count(config, store, &counts, error))
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    append_gauge(out, "odsrecon_last_run_timestamp_seconds", "When a tick or run last wrote this file.",
                 clock_now() / G_USEC_PER_SEC);
    append_alerts(out, &counts);
    append_tables(out, config, rows);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(config->metrics_file, out->str, (gssize)out->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                    READABLE_BY_ALL, &cause) ||
           FAIL(error, ERROR_FAILED, "metrics_file: %s", cause->message);
}
