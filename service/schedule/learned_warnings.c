#include "service/schedule/learned_warnings.h"

#include "common/format.h"
#include "service/history/earlier_metrics.h"
#include "service/history/earlier_verdicts.h"

#include <math.h>

#define NULLS_PREFIX "nulls:"
#define SIZE_FINDING "unusual size: "

enum { NAMED_COLUMNS = 5 };

/* The check whose metrics describe the target's rows, and the side of it that does. */
typedef struct {
    const TableResult *check;
    Side side;
} MeasuredRows;

/* A superseded snapshot's result may have the warning from its record, whose severity went with its broken rules. */
static bool keep_copied_warning(TableResult *result, const char *code)
{
    if (!result_find_cause(result, code))
        return false;
    result->severity = MAX(result->severity, SEVERITY_WARNING);
    return true;
}

static bool counts_nulls(const Metric *metric)
{
    return !metric->group && g_str_has_prefix(metric->name, NULLS_PREFIX);
}

static DayNulls nulls_of(const TableResult *check, const Metric *metric, Side side)
{
    if (!metric->value[side])
        return (DayNulls){0};
    return (DayNulls){.rows = check->rows.side[side],
                      .nulls = g_ascii_strtoll(metric->value[side], NULL, 10),
                      .sampled = check->sampled};
}

typedef struct {
    int count;
    int at_source; /* those that are mostly NULL there too */
    GString *names;
    GString *evidence;
} EmptiedColumns;

static void add_emptied_column(EmptiedColumns *emptied, MeasuredRows measured, const Metric *metric, double usual_share)
{
    const DayNulls target = nulls_of(measured.check, metric, measured.side);
    const DayNulls source = nulls_of(measured.check, metric, SOURCE);
    const bool at_source = source.nulls > source.rows / 2;
    emptied->at_source += at_source;
    if (emptied->count++ >= NAMED_COLUMNS)
        return;
    const char *name = metric->name + strlen(NULLS_PREFIX);
    g_string_append_printf(emptied->names, "%s%s", emptied->count > 1 ? ", " : "", name);
    g_string_append_printf(emptied->evidence, "%s%s is NULL in %s of %s%s, against %s on earlier days, and %s",
                           emptied->count > 1 ? "; " : "", name,
                           show_share((double)target.nulls, (double)target.rows).text, show_rows(target.rows).text,
                           target.sampled < 1 ? " in the sample" : "",
                           usual_share > 0 ? show_share(usual_share, 1).text : "none",
                           source.rows <= 0 ? "the source has no rows"
                           : at_source      ? "it is empty at the source too"
                                            : "the source has its values");
}

static void warn_of_emptied_columns(EmptiedColumns *emptied, TableResult *result)
{
    if (emptied->count > NAMED_COLUMNS) {
        g_string_append_printf(emptied->names, " and %d more", emptied->count - NAMED_COLUMNS);
        g_string_append_printf(emptied->evidence, "; %d of all %d columns are empty at the source too",
                               emptied->at_source, emptied->count);
    }
    result_raise(result, SEVERITY_WARNING, "%s %s mostly NULL, and seldom %s before", emptied->names->str,
                 emptied->count > 1 ? "are" : "is", emptied->count > 1 ? "were" : "was");
    result_add_cause(result, "column_emptied", emptied->evidence->str,
                     emptied->at_source == emptied->count
                         ? "ask the source's owner what stopped filling it; if that is meant, accept the partition"
                         : "check the sync's column mapping and casts, and load the partition again");
}

static bool waive_emptied_column(const GPtrArray *waivers, const Metric *nulls, TableResult *result)
{
    const char *column = nulls->name + strlen(NULLS_PREFIX);
    const Waiver *waiver = waivers_find(waivers, WAIVER_COLUMN, column);
    g_autofree char *what = g_strconcat(column, " is mostly NULL", NULL);
    if (waiver)
        result_add_waiver(result, waiver, what);
    return waiver != NULL;
}

static bool find_emptied_columns(Store *store, Partition partition, const GPtrArray *waivers, MeasuredRows measured,
                                 TableResult *result, GError **error)
{
    const GPtrArray *metrics = measured.check->metrics;
    g_autoptr(GHashTable) suspects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        if (!counts_nulls(metric) || !is_mostly_null(nulls_of(measured.check, metric, measured.side)))
            continue;
        const NullHistory history = {.partition = partition,
                                     .days[0] = nulls_of(measured.check, metric, measured.side)};
        g_hash_table_insert(suspects, metric->name, g_memdup2(&history, sizeof history));
    }
    if (g_hash_table_size(suspects) == 0)
        return true;
    if (!earlier_nulls_read(store, result->table, partition, suspects, error))
        return false;

    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) evidence = g_string_new(NULL);
    EmptiedColumns emptied = {.names = names, .evidence = evidence};
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        const NullHistory *history = counts_nulls(metric) ? g_hash_table_lookup(suspects, metric->name) : NULL;
        double usual_share = 0;
        if (history && column_is_emptied(history, &usual_share) && !waive_emptied_column(waivers, metric, result))
            add_emptied_column(&emptied, measured, metric, usual_share);
    }
    if (emptied.count > 0)
        warn_of_emptied_columns(&emptied, result);
    return true;
}

static void warn_of_freeze(Partition partition, Freeze freeze, bool at_source, TableResult *result)
{
    char since[PARTITION_LABEL_SIZE];
    g_autofree char *evidence = g_strdup_printf(
        "the compared columns are as they were on %s, and used to change every %sday; %s",
        partition_label(days_before(partition, freeze.days), since), freeze.rests_weekends ? "working " : "",
        at_source ? "the source has stood still too" : "the source now holds other rows");
    result_raise(result, SEVERITY_WARNING, "the snapshot has not changed for %d days", freeze.days);
    result_add_cause(result, "frozen", evidence,
                     at_source ? "see whether the source is a replica that has stopped, or whatever writes to it has"
                               : "see whether the sync loads an old export, or copies the previous snapshot");
}

static bool find_freeze(Store *store, Partition partition, MeasuredRows measured, TableResult *result, GError **error)
{
    const TableResult *check = measured.check;
    const Metric *digest = result_find_metric(check, "digest");
    const Metric *layout = result_find_metric(check, "digest_layout");
    if (!digest || !layout || !digest->value[measured.side] || check->rows.side[measured.side] <= 0)
        return true;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    DigestHistory history = {.partition = partition};
    if (!earlier_digests_read(store, result->table, 0, 1, &history, texts, error))
        return false;
    /* A second check of the same rows does not make them newer. */
    if (g_strcmp0(history.days[0].digest, digest->value[measured.side]) != 0)
        history.days[0].read_at = check->as_of ? check->as_of : check->started_at;
    history.days[0].digest = digest->value[measured.side];
    history.days[0].layout = layout->value[TARGET];
    if (snapshot_changed_since_yesterday(&history))
        return true;
    if (!earlier_digests_read(store, result->table, 2, DIGEST_DAYS_BACK, &history, texts, error))
        return false;
    Freeze freeze;
    if (snapshot_is_frozen(&history, &freeze))
        warn_of_freeze(partition, freeze,
                       measured.side == SOURCE || g_strcmp0(digest->value[SOURCE], digest->value[TARGET]) == 0 ||
                           (check->status == STATUS_MATCH && check->rows.in_flight <= 0),
                       result);
    return true;
}

/* Only a verdict that was copied from a record has these. */
static bool has_copied_metrics(const TableResult *result)
{
    for (guint i = 0; i < result->metrics->len; i++)
        if (counts_nulls(result->metrics->pdata[i]))
            return true;
    return result_find_metric(result, "digest_layout") != NULL;
}

/*
 * Two kinds of check replace a verdict without measuring the rows, and must not clear its warnings for that. One that
 * only counts them, past max_age, is of the rows that the last comparison saw if no sync has come since. A superseded
 * snapshot that was restored holds what that comparison saw at the source.
 */
static bool find_in_rows(Store *store, Partition partition, const GPtrArray *waivers, TableResult *result,
                         GError **error)
{
    const bool by_record = g_strcmp0(result->method, "history") == 0;
    const bool by_signal = g_strcmp0(result->method, "signal") == 0;
    if (by_record && (result->status != STATUS_MATCH || has_copied_metrics(result)))
        return true;
    MeasuredRows measured = {.check = result, .side = by_record ? SOURCE : TARGET};
    g_autoptr(TableResult) earlier = NULL;
    if (by_record || by_signal) {
        LastComparison last;
        if (!last_comparison_find(store, result->table, result->partition, &last, error))
            return false;
        if (!last.check_id || (by_signal && !last.of_latest_sync))
            return true;
        measured.check = earlier = results_load(store, last.check_id, error);
        if (!earlier)
            return false;
    }
    if (!result_find_cause(result, "column_emptied") &&
        !find_emptied_columns(store, partition, waivers, measured, result, error))
        return false;
    return result_find_cause(result, "frozen") || find_freeze(store, partition, measured, result, error);
}

/* A record from before this warning had a cause has only the finding. */
static gboolean is_size_finding(const void *finding, G_GNUC_UNUSED const void *unused)
{
    return g_str_has_prefix(finding, SIZE_FINDING);
}

static void warn_of_size(const SizeHistory *history, UsualSize usual, TableResult *result)
{
    const Partition partition = history->partition;
    const char *day = usual.of_weekday ? "%A" : is_weekend(partition) ? "weekend day" : "working day";
    g_autofree char *format = g_strconcat(day, partition.grain == GRAIN_HOUR ? " at %H:00" : "", NULL);
    g_autofree char *when = partition_format(partition, format);
    const double rows = history->days[0].rows;
    guint copied = 0;
    if (g_ptr_array_find_with_equal_func(result->findings, NULL, is_size_finding, &copied))
        g_ptr_array_remove_index(result->findings, copied);
    result_raise(result, SEVERITY_WARNING, SIZE_FINDING "%s rows, where a %s usually has about %s",
                 show_count(llround(rows)).text, when, show_count(llround(usual.rows)).text);

    const bool has_source = result->rows.side[SOURCE] != COUNT_UNKNOWN;
    g_autofree char *source =
        has_source ? g_strdup_printf("; the %s has %s", g_strcmp0(result->method, "signal") == 0 ? "signal" : "source",
                                     show_count(llround((double)result->rows.side[SOURCE] / result->sampled)).text)
                   : g_strdup("");
    g_autofree char *evidence =
        g_strdup_printf("the target has %s%s, against the usual %s%s", result->sampled < 1 ? "about " : "",
                        show_rows(llround(rows)).text, show_count(llround(usual.rows)).text, source);
    result_add_cause(
        result, "unusual_size", evidence,
        rows < usual.rows
            ? "see whether the source got all of its data; if it was a quiet day, accept the partition"
            : "look for a replay or a bulk import at the source; if it was a busy day, accept the partition");
}

static bool is_unusual_at(SizeHistory *history, const TableResult *result, Side side, double factor, UsualSize *usual)
{
    history->days[0] = (DaySize){.rows = (double)result->rows.side[side] / result->sampled, .sampled = result->sampled};
    return size_is_unusual(history, factor, usual);
}

/* If the sync alone lost or repeated the rows, the comparison has said so, and has the better cause. */
static bool is_explained_by_difference(SizeHistory *history, const TableResult *result, Severity by_comparison,
                                       double factor)
{
    UsualSize usual;
    return result->status == STATUS_DIFFER && by_comparison >= SEVERITY_WARNING &&
           result->rows.side[SOURCE] != COUNT_UNKNOWN && !is_unusual_at(history, result, SOURCE, factor, &usual);
}

static bool find_unusual_size(Store *store, const TableConfig *table, Partition partition, Severity by_comparison,
                              TableResult *result, int64_t *usual_rows, GError **error)
{
    const bool copied = keep_copied_warning(result, "unusual_size");
    /* The check itself grades an empty partition. */
    if (table->unusual_size == 0 || result->rows.side[TARGET] <= 0)
        return true;
    SizeHistory history = {.partition = partition};
    int64_t recorded_usual = COUNT_UNKNOWN;
    if (!verdicts_sizes(store, result->table, &history, &recorded_usual, error))
        return false;
    if (copied)
        *usual_rows = recorded_usual;
    UsualSize usual;
    if (is_explained_by_difference(&history, result, by_comparison, table->unusual_size) ||
        !is_unusual_at(&history, result, TARGET, table->unusual_size, &usual))
        return true;
    *usual_rows = llround(usual.rows);
    if (!copied)
        warn_of_size(&history, usual, result);
    return true;
}

bool learned_warnings_add(Store *store, const TableConfig *table, Partition partition, const GPtrArray *waivers,
                          TableResult *result, int64_t *usual_rows, GError **error)
{
    const Severity by_comparison =
        rule_results_count(result->rules, RULE_BROKEN) > 0 ? result->severity_before_rules : result->severity;
    keep_copied_warning(result, "column_emptied");
    keep_copied_warning(result, "frozen");
    if (table->learn && !find_in_rows(store, partition, waivers, result, error))
        return false;
    return find_unusual_size(store, table, partition, by_comparison, result, usual_rows, error);
}
