#include "service/reports/trend/load_day.h"

#include "service/history/trend_queries.h"

#include <math.h>

typedef struct {
    Trend *trend;
    guint day;
    const GArray *sums;    /* DifferingSum */
    GHashTable *first_sum; /* from a check's id to its first DifferingSum */
} DayLoader;

static DayGrade grade_of(const DayCheck *check)
{
    static const DayGrade grades[] = {GRADE_MATCH, GRADE_MINOR, GRADE_WARNING, GRADE_CRITICAL};
    if (check->status == STATUS_ERROR)
        return GRADE_ERROR;
    return check->status == STATUS_WAITING ? GRADE_LATE : grades[check->severity];
}

static bool is_masked(const TableTrend *table, const DifferingSum *sum)
{
    return table->config && spec_masks_loosely(table->config->spec.mask_columns, sum->name + strlen("sum:"));
}

/* The trend follows one sum for each table: the first that was seen to have a gap. */
static void add_sum_gap(const DayLoader *loader, TableTrend *table, int64_t check_id, RowVolume *volume)
{
    const DifferingSum *sum = g_hash_table_lookup(loader->first_sum, &check_id);
    if (!sum)
        return;
    const DifferingSum *end = &g_array_index(loader->sums, DifferingSum, loader->sums->len);
    for (; sum < end && sum->check_id == check_id; sum++) {
        volume->gap_unknown |= sum->gap_unknown;
        if (!table->sum_name && sum->gap > 0 && !is_masked(table, sum))
            table->sum_name = sum->name;
        if (sum->name == table->sum_name)
            volume->sum_gap = sum->gap;
    }
}

/* A sample's count, scaled up to the whole partition. */
static int64_t whole_rows(const DayCheck *check, Side side)
{
    return llround((double)MAX(check->rows.side[side], 0) / (check->sampled > 0 ? check->sampled : 1));
}

static bool is_faulty(const DayCheck *verdict)
{
    return verdict->status == STATUS_DIFFER || verdict->severity != SEVERITY_NONE;
}

static RowVolume volume_of(const DayLoader *loader, TableTrend *table, const DayCheck *check)
{
    RowVolume volume = {.rows = {[SOURCE] = whole_rows(check, SOURCE), [TARGET] = whole_rows(check, TARGET)}};
    if (check->status != STATUS_DIFFER)
        return volume;
    add_sum_gap(loader, table, check->id, &volume);
    if (check->rows.kind[ROW_MISSING] == COUNT_UNKNOWN)
        volume.differing = llabs(volume.rows[SOURCE] - volume.rows[TARGET]);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        volume.differing += MAX(check->rows.kind[kind], 0);
    volume.differing = MAX(volume.differing - row_counts_excused(&check->rows), 0);
    return volume;
}

static void add_volume(RowVolume *total, RowVolume volume)
{
    for (Side side = SOURCE; side < SIDES; side++)
        total->rows[side] += volume.rows[side];
    total->differing += volume.differing;
    total->sum_gap += volume.sum_gap;
    total->gap_unknown |= volume.gap_unknown;
}

static void follow_streak(TableTrend *table, const char *partition, bool differs, bool first)
{
    if (!differs)
        table->differs_since = table->streak_start = NULL;
    else if (!table->differs_since)
        table->differs_since = partition;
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

/* `first` up to `end` are the checks of one partition. An error does not replace its last verdict. */
static void add_verdicts(const DayLoader *loader, TableTrend *table, const DayCheck *first, const DayCheck *end)
{
    TrendDay *day = &table->days[loader->day];
    RowVolume worst = {.differing = -1};
    const DayCheck *current = NULL;
    for (const DayCheck *check = first; check < end; check++) {
        if (check->status != STATUS_MATCH && check->status != STATUS_DIFFER)
            continue;
        day->faulty |= is_faulty(check);
        RowVolume volume = volume_of(loader, table, check);
        if (volume.differing > worst.differing ||
            (volume.differing == worst.differing && volume.sum_gap >= worst.sum_gap))
            worst = volume;
        if (!current || !(current->is_latest || current->still_differs))
            current = check;
    }
    if (!current)
        return;
    bool differs = current->status == STATUS_DIFFER;
    follow_streak(table, current->partition, differs, !has_earlier_verdict(table, loader->day));
    day->verdicts++;
    day->waived |= current->waived;
    day->shallow |= current->shallow;
    day->grain = strchr(current->partition, 'T') ? GRAIN_HOUR : GRAIN_DAY;
    day->still_faulty |= is_faulty(current);
    day->differs |= differs;
    day->rules_only = current->rules_only;
    add_volume(&day->found, worst);
    add_volume(&day->current, volume_of(loader, table, current));
    if (current->usual_rows != COUNT_UNKNOWN) {
        day->usual_rows = current->usual_rows;
        day->unusual_rows = whole_rows(current, TARGET);
    }
}

static void add_partition(const DayLoader *loader, const DayCheck *first, const DayCheck *end)
{
    TableTrend *table = trend_table(loader->trend, first->table);
    TrendDay *day = &table->days[loader->day];
    bool alerted = false;
    const DayCheck *latest = first;
    for (const DayCheck *check = first; check < end; check++) {
        day->worst = MAX(day->worst, grade_of(check));
        day->missed_deadline |= check->kind == KIND_MISSED_DEADLINE;
        day->failed_syncs += check->kind == KIND_FAILED_SYNC;
        day->breaks_rules |= check->breaks_rules;
        alerted |= check->severity >= SEVERITY_WARNING;
        if (!latest->is_latest)
            latest = check;
    }
    day->alerts += alerted;
    day->now = MAX(day->now, grade_of(latest));
    if (!table->config) {
        table->level = latest->rules_only ? "rules" : latest->level;
        table->reason = latest->level_reason;
        if (!table->broken || !table->broken->table.spec.owner)
            table->owner = latest->owner;
    }
    add_verdicts(loader, table, first, end);
}

static bool load_checks(Trend *trend, Store *store, guint day, GError **error)
{
    DayLabel label = trend_day(trend, day);
    g_autoptr(GArray) checks = trend_query_checks(store, label.text, trend->strings, error);
    if (!checks || checks->len == 0)
        return checks != NULL;
    g_autoptr(GArray) sums =
        trend_query_differing_sums(store, label.text, !trend->filter.without_row_values, trend->strings, error);
    if (!sums)
        return false;
    g_autoptr(GHashTable) first_sum = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = sums->len; i > 0; i--) {
        DifferingSum *sum = &g_array_index(sums, DifferingSum, i - 1);
        g_hash_table_insert(first_sum, &sum->check_id, sum);
    }
    const DayLoader loader = {.trend = trend, .day = day, .sums = sums, .first_sum = first_sum};
    const DayCheck *all = &g_array_index(checks, DayCheck, 0);
    for (guint first = 0, end = 1; first < checks->len; first = end++) {
        while (end < checks->len && all[end].table == all[first].table && all[end].partition == all[first].partition)
            end++;
        add_partition(&loader, all + first, all + end);
    }
    return true;
}

static bool load_causes(Trend *trend, Store *store, guint day, GError **error)
{
    g_autoptr(GArray) counts = trend_query_causes(store, trend_day(trend, day).text, trend->strings, error);
    for (guint i = 0; counts && i < counts->len; i++) {
        const AlertCauseCount *count = &g_array_index(counts, AlertCauseCount, i);
        json_t *causes = trend_table(trend, count->table)->causes;
        json_int_t before = json_integer_value(json_object_get(causes, count->cause));
        json_object_set_new(causes, count->cause, json_integer(before + count->partitions));
    }
    return counts != NULL;
}

static bool load_syncs(Trend *trend, Store *store, guint index, GError **error)
{
    g_autoptr(GArray) syncs = trend_query_sync_delays(store, trend_day(trend, index).text, trend->strings, error);
    for (guint i = 0; syncs && i < syncs->len; i++) {
        const SyncDelay *sync = &g_array_index(syncs, SyncDelay, i);
        TrendDay *day = &trend_table(trend, sync->table)->days[index];
        day->synced = sync->partitions;
        day->delay = sync->delay_seconds;
        day->has_deadline = sync->has_deadline;
        day->late = sync->late_seconds;
        day->missed_deadline |= day->late > 0;
    }
    return syncs != NULL;
}

bool load_night(Trend *trend, Store *store, guint day, GError **error)
{
    if (!load_checks(trend, store, day, error))
        return false;
    return load_syncs(trend, store, day, error);
}

bool load_day(Trend *trend, Store *store, guint day, GError **error)
{
    if (!load_night(trend, store, day, error))
        return false;
    return load_causes(trend, store, day, error);
}
