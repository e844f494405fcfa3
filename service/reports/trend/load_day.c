#include "service/reports/trend/load.h"

#include <math.h>

// clang-format off
enum {
    ID, TABLE, PARTITION, KIND, STATUS, SEVERITY, IS_LATEST, LEVEL, REASON, OWNER, SAMPLED, USUAL,
    ROWS, MISSING = ROWS + SIDES, IN_FLIGHT = MISSING + ROW_KINDS
};
// clang-format on

static const char checks_sql[] =
    "SELECT c.id, c.table_id, c.partition_id, c.kind, c.status, c.severity,"
    " (SELECT 1 FROM partitions p WHERE p.check_id = c.id), COALESCE(c.configured_level, c.level), c.level_reason,"
    " c.owner, c.sampled, c.usual_rows, c.source_rows, c.target_rows, c.missing_rows, c.extra_rows, c.changed_rows,"
    " c.in_flight_rows FROM checks c WHERE c.day = ? AND c.kind <> 'schema' ORDER BY c.table_id, c.partition_id, c.id";

/* One day of the window while it is read. */
typedef struct {
    Trend *trend;
    guint day;
    Rows *checks;
    Rows *sums;
    GHashTable *first_sum; /* from a check's id to its first row in `sums`, plus one */
} DayLoader;

static bool says(const Rows *rows, size_t row, size_t column, const char *text)
{
    return g_strcmp0(rows_text(rows, row, column), text) == 0;
}

static Severity severity_of(const Rows *rows, size_t row)
{
    Severity severity = SEVERITY_NONE;
    severity_parse(rows_text(rows, row, SEVERITY), &severity);
    return severity;
}

static DayGrade grade_of(const Rows *rows, size_t row)
{
    static const DayGrade grades[] = {GRADE_MATCH, GRADE_MINOR, GRADE_WARNING, GRADE_CRITICAL};
    if (says(rows, row, STATUS, "error"))
        return GRADE_ERROR;
    return says(rows, row, STATUS, "waiting") ? GRADE_LATE : grades[severity_of(rows, row)];
}

/* A table is followed by one sum: the first that was seen to differ. */
static double sum_gap(const DayLoader *loader, TableTrend *table, const char *check)
{
    const Rows *sums = loader->sums;
    size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(loader->first_sum, check));
    for (; row > 0 && row <= sums->count && says(sums, row - 1, 0, check); row++) {
        double gap = fabs(rows_real(sums, row - 1, 2) - rows_real(sums, row - 1, 3));
        if (!table->sum_name)
            table->sum_name = trend_intern(loader->trend, rows_text(sums, row - 1, 1));
        if (says(sums, row - 1, 1, table->sum_name))
            return isfinite(gap) ? gap : 0;
    }
    return 0;
}

static int64_t whole_rows(const Rows *rows, size_t row, Side side)
{
    double sampled = rows_real(rows, row, SAMPLED);
    return llround(rows_real(rows, row, ROWS + (size_t)side) / (sampled > 0 ? sampled : 1));
}

static RowVolume volume_of(const DayLoader *loader, TableTrend *table, size_t row)
{
    const Rows *rows = loader->checks;
    RowVolume volume = {.rows = {whole_rows(rows, row, SOURCE), whole_rows(rows, row, TARGET)}};
    if (!says(rows, row, STATUS, "differ"))
        return volume;
    volume.sum_gap = sum_gap(loader, table, rows_text(rows, row, ID));
    if (!rows_text(rows, row, MISSING))
        volume.differing = llabs(volume.rows[SOURCE] - volume.rows[TARGET]);
    for (size_t kind = 0; kind < ROW_KINDS; kind++)
        volume.differing += rows_int(rows, row, MISSING + kind);
    volume.differing = MAX(volume.differing - rows_int(rows, row, IN_FLIGHT), 0);
    return volume;
}

static void add_volume(RowVolume *total, RowVolume volume)
{
    for (Side side = SOURCE; side < SIDES; side++)
        total->rows[side] += volume.rows[side];
    total->differing += volume.differing;
    total->sum_gap += volume.sum_gap;
}

static void follow_streak(Trend *trend, TableTrend *table, const char *partition, bool differs, bool first)
{
    if (!differs)
        table->differs_since = table->streak_start = NULL;
    else if (!table->differs_since)
        table->differs_since = trend_intern(trend, partition);
    if (first)
        table->streak_start = table->differs_since;
}

static bool has_earlier_verdict(const TableTrend *table, guint day)
{
    for (guint back = 0; back <= day; back++)
        if (table->days[day - back].verdicts)
            return true;
    return false;
}

/* The rows from `first` up to `end` are the checks of one partition. An error leaves its last verdict standing. */
static void add_verdicts(const DayLoader *loader, TableTrend *table, size_t first, size_t end)
{
    const Rows *rows = loader->checks;
    TrendDay *day = &table->days[loader->day];
    RowVolume found = {.differing = -1};
    size_t gate = end;
    for (size_t row = first; row < end; row++) {
        if (!says(rows, row, STATUS, "match") && !says(rows, row, STATUS, "differ"))
            continue;
        RowVolume volume = volume_of(loader, table, row);
        if (volume.differing > found.differing ||
            (volume.differing == found.differing && volume.sum_gap >= found.sum_gap))
            found = volume;
        if (gate == end || !rows_int(rows, gate, IS_LATEST))
            gate = row;
    }
    if (gate == end)
        return;
    bool differs = says(rows, gate, STATUS, "differ");
    follow_streak(loader->trend, table, rows_text(rows, first, PARTITION), differs,
                  !has_earlier_verdict(table, loader->day));
    day->verdicts++;
    day->differs |= differs;
    add_volume(&day->found, found);
    add_volume(&day->current, volume_of(loader, table, gate));
    if (rows_text(rows, gate, USUAL)) {
        day->usual_rows = rows_int(rows, gate, USUAL);
        day->unusual_rows = whole_rows(rows, gate, TARGET);
    }
}

static void add_partition(const DayLoader *loader, size_t first, size_t end)
{
    const Rows *rows = loader->checks;
    TableTrend *table = trend_table(loader->trend, rows_text(rows, first, TABLE));
    TrendDay *day = &table->days[loader->day];
    bool alerted = false;
    size_t latest = first;
    for (size_t row = first; row < end; row++) {
        day->worst = MAX(day->worst, grade_of(rows, row));
        day->missed_deadline |= says(rows, row, KIND, "missed_deadline");
        day->failed_syncs += says(rows, row, KIND, "failed_sync");
        alerted |= severity_of(rows, row) >= SEVERITY_WARNING;
        if (!rows_int(rows, latest, IS_LATEST))
            latest = row;
    }
    day->alerts += alerted;
    day->now = MAX(day->now, grade_of(rows, latest));
    if (!table->config) {
        table->level = trend_intern(loader->trend, rows_text(rows, latest, LEVEL));
        table->reason = trend_intern(loader->trend, rows_text(rows, latest, REASON));
        table->owner = trend_intern(loader->trend, rows_text(rows, latest, OWNER));
    }
    add_verdicts(loader, table, first, end);
}

static const char sums_sql[] =
    "SELECT c.id, m.name, m.source_value, m.target_value FROM checks c JOIN metrics m ON m.check_id = c.id"
    " WHERE c.day = ? AND c.status = 'differ' AND m.name LIKE 'sum:%' AND m.group_key IS NULL"
    " AND m.source_value <> m.target_value ORDER BY c.id, m.ordinal";

static bool load_checks(Trend *trend, Store *store, guint day, const Arg *label, GError **error)
{
    g_autoptr(Rows) checks = store_query(store, checks_sql, label, error);
    g_autoptr(Rows) sums = checks ? store_query(store, sums_sql, label, error) : NULL;
    if (!sums)
        return false;
    g_autoptr(GHashTable) first_sum = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = sums->count; row > 0; row--)
        g_hash_table_insert(first_sum, (char *)rows_text(sums, row - 1, 0), GSIZE_TO_POINTER(row));
    DayLoader loader = {trend, day, checks, sums, first_sum};
    for (size_t first = 0, end = 1; first < checks->count; first = end++) {
        while (end < checks->count && says(checks, end, TABLE, rows_text(checks, first, TABLE)) &&
               says(checks, end, PARTITION, rows_text(checks, first, PARTITION)))
            end++;
        add_partition(&loader, first, end);
    }
    return true;
}

static bool load_causes(Trend *trend, Store *store, const Arg *label, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store, "SELECT table_id, cause, COUNT(DISTINCT partition_id) FROM alert_causes WHERE day = ? GROUP BY 1, 2",
        label, error);
    for (size_t i = 0; rows && i < rows->count; i++) {
        json_t *causes = trend_table(trend, rows_text(rows, i, 0))->causes;
        json_int_t before = json_integer_value(json_object_get(causes, rows_text(rows, i, 1)));
        json_object_set_new(causes, rows_text(rows, i, 1), json_integer(before + rows_int(rows, i, 2)));
    }
    return rows != NULL;
}

/* A partition is timed by its first success, so loading it again does not make it late. */
static bool load_syncs(Trend *trend, Store *store, guint index, const Arg *label, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store, "SELECT table_id, MAX(delay_seconds), MAX(late_seconds) FROM sync_times WHERE day = ? GROUP BY 1", label,
        error);
    for (size_t i = 0; rows && i < rows->count; i++) {
        TrendDay *day = &trend_table(trend, rows_text(rows, i, 0))->days[index];
        day->synced = true;
        day->delay = rows_int(rows, i, 1);
        day->has_deadline = rows_text(rows, i, 2) != NULL;
        day->late = rows_int(rows, i, 2);
        day->missed_deadline |= day->late > 0;
    }
    return rows != NULL;
}

bool load_day(Trend *trend, Store *store, guint day, GError **error)
{
    DayLabel label = trend_day(trend, day);
    const Arg *args = ARGS(arg_text(label.text));
    return load_checks(trend, store, day, args, error) && load_causes(trend, store, args, error) &&
           load_syncs(trend, store, day, args, error);
}
