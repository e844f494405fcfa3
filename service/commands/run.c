#include "common/clock.h"
#include "common/interrupt.h"
#include "common/names.h"
#include "service/alerts/alerts.h"
#include "service/commands/outcome.h"
#include "service/commands/subject.h"
#include "service/config/date_range.h"
#include "service/history/retention.h"
#include "service/history/runs.h"
#include "service/reports/prometheus.h"
#include "service/schedule/record.h"

#include <inttypes.h>

enum { MAX_CHECKS = 200000 };
#define WAIT_STEP G_TIME_SPAN_SECOND

typedef struct {
    CheckOptions options;
    DateRange range;
    char **patterns; /* NULL: every table */
    GTimeSpan wait;
    Severity fail_on;
} Request;

static const Setting option_table[] = {
    {SETTING("sample", SETTING_SHARE, CheckOptions, sample), .flag = true,
     .help = "The share of keys to read, in place of each table's own; 1 reads all"},
    {0},
};

static bool read_request(const Invocation *call, const Config *config, Request *request, GError **error)
{
    CheckOptions *options = &request->options;
    options->schema_only = option_given(call, "schema-only");
    options->force = option_given(call, "force") || options->schema_only;
    options->quiet = option_given(call, "no-alert");
    options->fresh = option_given(call, "fresh");
    if (option_given(call, "tables")) {
        g_autofree char *joined = g_strjoinv(",", (char **)option_values(call, "tables"));
        request->patterns = settings_keep(config->reader, g_strsplit(joined, ",", -1), (GDestroyNotify)g_strfreev);
        for (char **pattern = request->patterns; *pattern; pattern++)
            g_strstrip(*pattern);
        if (!*joined || !g_utf8_validate(joined, -1, NULL))
            return FAIL(error, ERROR_USAGE, "--tables: write ids or globs, such as orders,dim_*");
    }
    return dates_parse(option_text(call, "date"), config->timezone, &request->range, error) &&
           option_level(call, "level", &options->level, error) &&
           option_instant(call, "as-of", config->timezone, &options->as_of, error) &&
           option_settings(call, config->reader, option_table, options, error) &&
           option_duration(call, "wait", &request->wait, error) &&
           option_severity(call, "fail-on", &request->fail_on, error);
}

static char *describe_request(const Request *request)
{
    const CheckOptions *options = &request->options;
    g_autofree char *patterns = request->patterns ? g_strjoinv(",", request->patterns) : g_strdup("");
    return g_strdup_printf("%d %" PRId64 " %d %" PRId64 " %d %d %d %d %g %" PRId64 " %s", request->range.first.grain,
                           request->range.first.wall, request->range.last.grain, request->range.last.wall,
                           options->force, options->quiet, options->schema_only, options->level, options->sample,
                           options->as_of, patterns);
}

typedef struct {
    const Config *config;
    const TableSet *tables;
    char **patterns;
} Selection;

static bool may_be_selected(const TableConfig *entry, const void *context)
{
    const Selection *selection = context;
    for (char **pattern = selection->patterns; pattern && *pattern; pattern++) {
        g_autofree char *name = table_entry_name_for(selection->config, entry, *pattern);
        if (name_is_glob(*pattern) || (name && !table_set_get(selection->tables, *pattern)))
            return true;
    }
    return !selection->patterns;
}

static bool check_patterns(const Config *config, const TableSet *tables, char **patterns, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < tables->tables->len; i++)
        g_ptr_array_add(ids, (char *)((const TableConfig *)tables->tables->pdata[i])->spec.id);
    for (char **pattern = patterns; pattern && *pattern && tables->failures->len == 0; pattern++) {
        bool matched = table_set_get(tables, *pattern) != NULL;
        for (guint i = 0; i < ids->len && !matched; i++)
            matched = name_matches(*pattern, ids->pdata[i]);
        g_autofree char *suggestion = matched ? NULL : settings_suggest(ids, *pattern);
        if (!matched)
            return FAIL(error, ERROR_USAGE, "--tables: no table of %s matches %s%s", config->path, *pattern,
                        suggestion);
    }
    return ids->len > 0 || tables->failures->len > 0 ||
           FAIL(error, ERROR_USAGE, "%s has no table to check: %s", config->path,
                config->entries->len ? "its globs match none at the source" : "list some in `tables`");
}

static bool add_jobs(GArray *jobs, const TableSet *tables, const Request *request, GError **error)
{
    for (guint i = 0; i < tables->tables->len; i++) {
        const TableConfig *table = tables->tables->pdata[i];
        if (request->patterns && !name_matches_any(request->patterns, table->spec.id))
            continue;
        g_autoptr(GArray) partitions = dates_partitions(request->range, &table->spec);
        guint count = request->options.schema_only ? MIN(partitions->len, 1) : partitions->len;
        if (jobs->len + count > MAX_CHECKS)
            return FAIL(error, ERROR_USAGE, "that is more than the limit of %d checks in one run", MAX_CHECKS);
        for (guint j = 0; j < count; j++) {
            Job job = {.table = table, .partition = g_array_index(partitions, Partition, j)};
            g_array_append_val(jobs, job);
        }
    }
    jobs_sort(jobs);
    return jobs->len > 0 || tables->failures->len > 0 ||
           FAIL(error, ERROR_USAGE, "--date names an hour, and none of these tables has such a partition");
}

/* Drops the results of the jobs that wait, so that they are performed again. */
static bool wait_again(GArray *jobs, int64_t until, bool *again, GError **error)
{
    *again = false;
    int64_t left = until - g_get_monotonic_time();
    for (guint i = 0; i < jobs->len && left > 0 && !interrupt_requested(); i++) {
        Job *job = &g_array_index(jobs, Job, i);
        if (job->result && job->result->status == STATUS_WAITING) {
            g_clear_pointer(&job->result, result_free);
            *again = true;
        }
    }
    return !*again || interrupt_sleep(MIN(left, WAIT_STEP), error);
}

/* Partitions inside the range have just been checked. */
static GArray *revisits_of(const GArray *jobs, const Request *request)
{
    GArray *revisits = jobs_new();
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        bool last = partition_add(job->partition, 1).wall == partition_add(request->range.last, 1).wall;
        for (int64_t back = 1; last && back <= job->revisits; back++) {
            Job revisit = {.table = job->table, .partition = partition_add(job->partition, -back), .revisit = true};
            if (revisit.partition.wall < request->range.first.wall)
                g_array_append_val(revisits, revisit);
        }
    }
    jobs_sort(revisits);
    return revisits;
}

static void take_results(GArray *jobs, GPtrArray *results)
{
    for (guint i = 0; i < jobs->len; i++)
        if (g_array_index(jobs, Job, i).result)
            g_ptr_array_add(results, g_steal_pointer(&g_array_index(jobs, Job, i).result));
}

static bool perform_all(Checker *checker, GArray *jobs, const Request *request, GPtrArray *results, GError **error)
{
    int64_t until = g_get_monotonic_time() + request->wait;
    bool sound = true;
    for (bool again = true; again && sound;)
        sound = jobs_perform(checker, jobs, error) && wait_again(jobs, until, &again, error);
    g_autoptr(GArray) revisits = revisits_of(jobs, request);
    sound = sound && jobs_perform(checker, revisits, error);
    take_results(jobs, results);
    take_results(revisits, results);
    return sound && (!interrupt_requested() ||
                     FAIL(error, ERROR_INTERRUPTED, "interrupted: the same command goes on from the finished tables"));
}

/* An unreachable glob whose tables the history knows is alerted under their names. */
static bool is_stood_in_for(const TableResult *failure, const GArray *jobs)
{
    for (guint i = 0; i < jobs->len && failure->unreachable; i++) {
        const TableConfig *table = g_array_index(jobs, Job, i).table;
        if (table->assumed && name_matches(failure->table, table->spec.name) &&
            g_str_equal(db_pool_spec(table->spec.sources->pdata[0])->name, failure->unreachable))
            return true;
    }
    return false;
}

static bool take_failures(Checker *checker, TableSet *tables, const GArray *jobs, const Request *request,
                          GPtrArray *results, GError **error)
{
    while (tables->failures->len > 0) {
        TableResult *failure = g_ptr_array_steal_index(tables->failures, 0);
        char label[PARTITION_LABEL_SIZE];
        failure->partition = g_strdup(partition_label(request->range.last, label));
        g_ptr_array_add(results, failure);
        if (!is_stood_in_for(failure, jobs) && !failure->interrupted && !record_failure(checker, failure, error))
            return false;
    }
    return true;
}

static bool finish(Checker *checker, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (!runs_finish(checker->store, checker->run_id, error) ||
        !alerts_deliver(checker->config, checker->store, DELIVER_ALL, error))
        return false;
    if (!metrics_write(checker->config, checker->store, &problem))
        g_warning("%s", problem->message);
    g_clear_error(&problem);
    if (!retention_apply(checker->config, checker->store, &problem))
        g_warning("%s", problem->message);
    return true;
}

static ExitStatus run(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_ALL & ~NEEDS_HEARTBEAT, error);
    Request request = {.fail_on = SEVERITY_WARNING};
    if (!config || !read_request(call, config, &request, error))
        return EXIT_ERROR;
    g_autofree char *described = describe_request(&request);
    g_autoptr(Checker) checker = checker_open(config, &request.options, described, error);
    g_autoptr(TableSet) tables = table_set_new(config);
    g_autoptr(GArray) jobs = jobs_new();
    if (!checker ||
        !checker_discover(checker, tables, may_be_selected, &(Selection){config, tables, request.patterns}, error) ||
        !check_patterns(config, tables, request.patterns, error) || !add_jobs(jobs, tables, &request, error))
        return EXIT_ERROR;
    if (checker->resumed)
        g_message("resuming run %s, which was stopped; --fresh would start again", checker->run_id);

    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    bool performed = take_failures(checker, tables, jobs, &request, results, error) &&
                     perform_all(checker, jobs, &request, results, error);
    bool recorded = false;
    for (guint i = 0; i < results->len; i++) {
        const TableResult *result = results->pdata[i];
        recorded |= result->status != STATUS_WAITING && !result->interrupted;
    }
    outcome_print(call, &(Outcome){checker->run_id, recorded, checker->resumed, results, NULL, checker->started_at});
    fflush(stdout);
    return performed && finish(checker, error) ? outcome_status(results, request.fail_on) : EXIT_ERROR;
}

const Command command_run = {
    .name = "run",
    .summary = "Check a partition of the configured tables, record it, and alert",
    .examples = "  odsrecon run                                  yesterday, every table\n"
                "  odsrecon run --tables 'orders,dim_*' --wait 30m\n"
                "  odsrecon run --date 2026-12-01..2026-12-05 --force --no-alert\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP "; default yesterday"},
            {"tables", "GLOB,…", "Only these tables, by id"},
            {"level", "L1|L2|L3", "In place of each table's own"},
            {"wait", "DURATION", "Wait this long for signals"},
            {"force", NULL, "Check without waiting for a signal"},
            {"as-of", "TIME", "Rows that the source changed after this are in flight"},
            {"no-alert", NULL, "Record the results, and alert nobody"},
            {"fail-on", "SEVERITY", "Exit 1 from minor, warning or critical; default warning"},
            {"schema-only", NULL, "Compare definitions, and read no rows"},
            {"fresh", NULL, "Do not resume a run that was stopped"},
            {0},
        },
    .settings = option_table,
    .run = run,
};
