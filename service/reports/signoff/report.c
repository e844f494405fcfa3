#include "service/reports/signoff/report.h"

#include "checks/model/placeholders.h"
#include "service/history/check_summaries.h"
#include "service/reports/expected_tables.h"

enum { MAX_RESULTS = 100000 };

static GPtrArray *list_absent(const Config *config, const TableSet *expected, const GPtrArray *results)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->len; i++)
        g_hash_table_add(present, ((const TableResult *)results->pdata[i])->table);
    GPtrArray *absent = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < expected->tables->len; i++) {
        const char *id = ((const TableConfig *)expected->tables->pdata[i])->spec.id;
        if (!g_hash_table_contains(present, id))
            g_ptr_array_add(absent, g_strdup(id));
    }
    for (guint i = 0; i < config->broken->len; i++) {
        const char *subject = ((const BrokenEntry *)config->broken->pdata[i])->subject;
        if (g_hash_table_add(present, (char *)subject))
            g_ptr_array_add(absent, g_strdup(subject));
    }
    return absent;
}

static bool filters_only_by_date(const TableSpec *spec)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const SideSpec *own = &spec->side[side];
        if ((own->where && !placeholders_name_a_date(own->where)) ||
            (own->query && !placeholders_name_a_date(own->query)))
            return false;
    }
    return spec_picks_by_date(spec, SOURCE) || spec_picks_by_date(spec, TARGET);
}

static GHashTable *find_dated(const TableSet *expected)
{
    GHashTable *dated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < expected->tables->len; i++) {
        const TableSpec *spec = &((const TableConfig *)expected->tables->pdata[i])->spec;
        if (filters_only_by_date(spec))
            g_hash_table_add(dated, g_strdup(spec->id));
    }
    return dated;
}

static Report *report_new(const Config *config, Store *store, GPtrArray *results, GError **error)
{
    expected_tables_warn_of_broken(config);
    g_autoptr(TableSet) expected = expected_tables_find(config, store, error);
    if (!expected)
        return NULL;
    Report *report = g_new(Report, 1);
    *report = (Report){.results = g_ptr_array_ref(results),
                       .absent = list_absent(config, expected, results),
                       .dated = find_dated(expected),
                       .timezone = config->timezone,
                       .language = config->language};
    return report;
}

static bool find_run(Store *store, const char *typed, GStringChunk *strings, RunSummary *run, GError **error)
{
    g_autofree char *id = typed ? g_utf8_make_valid(typed, -1) : NULL;
    if (!run_summary_find(store, id, strings, run, error))
        return false;
    if (run->id)
        return true;
    if (id)
        return FAIL(error, ERROR_USAGE, "the history has no run %s; `odsrecon history` lists the runs", id);
    return FAIL(error, ERROR_USAGE, "the history has no run yet; `odsrecon run` makes one");
}

Report *report_load_run(const Config *config, Store *store, const char *id, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    RunSummary run;
    if (!find_run(store, id, strings, &run, error))
        return NULL;
    g_autoptr(GPtrArray) results = results_load_run(store, run.id, error);
    Report *report = results ? report_new(config, store, results, error) : NULL;
    if (!report)
        return NULL;
    report->run_id = g_strdup(run.id);
    report->unfinished = !run.finished_at;
    report->provenance = provenance_new(run.command, run.version, run.host, run.started_at);
    report->provenance->finished_at = run.finished_at;
    return report;
}

Report *report_load_dates(const Config *config, Store *store, DateRange range, GError **error)
{
    g_autoptr(GPtrArray) results = results_load_dates(store, range, MAX_RESULTS, error);
    Report *report = results ? report_new(config, store, results, error) : NULL;
    if (!report)
        return NULL;
    char first[PARTITION_LABEL_SIZE];
    char last[PARTITION_LABEL_SIZE];
    partition_label(range.first, first);
    partition_label(range.last, last);
    report->days = g_str_equal(first, last) ? g_strdup(first) : g_strdup_printf("%s to %s", first, last);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_free(report->run_id);
    g_free(report->days);
    provenance_free(report->provenance);
    g_clear_pointer(&report->results, g_ptr_array_unref);
    g_clear_pointer(&report->absent, g_ptr_array_unref);
    g_clear_pointer(&report->dated, g_hash_table_unref);
    g_clear_pointer(&report->notes, g_ptr_array_unref);
    g_free(report);
}
