#include "common/clock.h"
#include "common/parallel.h"
#include "common/progress_bar.h"
#include "service/commands/outcome.h"
#include "service/commands/output_files.h"
#include "service/config/connections.h"
#include "service/config/date_range.h"
#include "service/history/runs.h"
#include "service/reports/signoff/report.h"
#include "service/setup/diff_tables.h"

typedef struct {
    TableConfig table;
    ConnectionSpec side[SIDES];
    GTimeZone *timezone;
    ResourceLimits limits;
    char **ignore_tables;
} DiffSettings;

static const Setting diff_settings[] = {
    {SETTING("ignore_tables", SETTING_LIST, DiffSettings, ignore_tables), .flag = true,
     .help = "Tables to leave out; globs"},
    {SETTING("", SETTING_GROUP, DiffSettings, table), .members = table_settings},
    {SETTING("timezone", SETTING_ZONE, DiffSettings, timezone), .fallback = "UTC", .flag = true,
     .help = "Where the day starts, and the zone of timestamps that have none"},
    LIMIT_SETTINGS(DiffSettings),
    {SETTING("source", SETTING_GROUP, DiffSettings, side[SOURCE]), .members = connection_settings},
    {SETTING("target", SETTING_GROUP, DiffSettings, side[TARGET]), .members = connection_settings},
    {0},
};

typedef struct {
    ResourceBudget *budget;
    CheckRequest request;
    Partition partition;
    const GArray *specs;
    TableResult **results;
    ProgressBar *progress_bar;
} Comparing;

static bool read_settings(const Invocation *call, SettingsReader *reader, DiffSettings *settings, GError **error)
{
    settings->table = table_config_default(reader);
    settings->limits = resource_limits_default();
    settings_default(reader, diff_settings, settings);
    settings->table.spec.level = LEVEL_L3;
    settings->table.spec.allow_empty = !option_given(call, "date");
    if (call->jobs)
        settings->limits.jobs = call->jobs;
    if (!connections_from_urls(call->arguments, settings->side, error))
        return false;
    for (Side side = SOURCE; side < SIDES; side++)
        settings->side[side].max_connections = MAX(settings->side[side].max_connections, call->jobs);
    if (!option_settings(call, reader, diff_settings, settings, error))
        return false;
    for (Side side = SOURCE; side < SIDES; side++)
        if (!settings->side[side].timezone)
            settings->side[side].timezone = settings->timezone;
    settings->table.spec.timezone = settings->timezone;
    return table_config_finish(&settings->table, error);
}

static bool read_request(const Invocation *call, TableSpec *spec, Comparing *comparing, GError **error)
{
    comparing->request = check_request_default(spec, NULL);
    comparing->request.schema_only = option_given(call, "schema-only");
    if (!option_instant(call, "as-of", spec->timezone, &comparing->request.as_of, error))
        return false;
    if (!option_given(call, "date"))
        return !option_given(call, "partition") || FAIL(error, ERROR_USAGE, "--partition needs --date");
    DateRange range;
    if (!dates_parse(option_text(call, "date"), spec->timezone, &range, error))
        return false;
    if (range.first.wall != range.last.wall || range.first.grain != range.last.grain)
        return FAIL(error, ERROR_USAGE, "--date: diff compares one day or one hour, not a range");
    spec->grain = range.first.grain;
    comparing->partition = range.first;
    comparing->request.partition = &comparing->partition;
    return true;
}

static void compare_one(void *context, size_t index)
{
    const Comparing *comparing = context;
    CheckRequest request = comparing->request;
    request.table = &g_array_index(comparing->specs, TableSpec, index);
    request.progress = progress_bar_begin(comparing->progress_bar, index, request.table->id);
    comparing->results[index] = check_table(comparing->budget, &request);
    progress_bar_end(comparing->progress_bar, index);
}

static GPtrArray *compare_all(Comparing *comparing, const ResourceLimits *limits)
{
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_ptr_array_set_size(results, (int)comparing->specs->len);
    g_autoptr(ResourceBudget) budget = resource_budget_new(limits);
    g_autoptr(ProgressBar) progress_bar = progress_bar_new(results->len);
    comparing->budget = budget;
    comparing->progress_bar = progress_bar;
    comparing->results = (TableResult **)results->pdata;
    parallel_for(results->len, limits->jobs, compare_one, comparing);
    return results;
}

static void report_target_only(const GPtrArray *names, TableSpec spec, GPtrArray *results, GPtrArray *notes)
{
    for (guint i = 0; i < names->len; i++) {
        spec.id = spec.name = names->pdata[i];
        g_autofree char *message = g_strdup_printf("only the target has the table %s", spec.name);
        if (!spec.exact_schema) {
            g_ptr_array_add(notes, g_steal_pointer(&message));
            continue;
        }
        TableResult *result = result_new(&spec, NULL);
        result->status = STATUS_DIFFER;
        result->method = g_strdup("schema");
        result_add_schema(result, "table", NULL, NULL, spec.name, message)->differs = true;
        result_raise(result, SEVERITY_WARNING, "%s", message);
        g_ptr_array_add(results, result);
    }
}

/* Whoever reads the report does not see the command line. */
static void note_limits(const Invocation *call, char **ignored, GPtrArray *notes)
{
    g_autofree char *named = g_strjoinv(", ", call->arguments + SIDES);
    g_autofree char *globs = ignored ? g_strjoinv(", ", ignored) : g_strdup("");
    if (*named)
        g_ptr_array_add(notes, g_strdup_printf("only these tables were asked for: %s", named));
    if (*globs)
        g_ptr_array_add(notes, g_strdup_printf("tables that match %s were left out", globs));
}

static ExitStatus diff(const Invocation *call, GError **error)
{
    int64_t started_at = clock_now();
    g_autoptr(SettingsReader) reader = settings_reader_new();
    DiffSettings settings = {0};
    TableSpec *spec = &settings.table.spec;
    Comparing comparing = {0};
    Severity fail_on = SEVERITY_MINOR;
    if (!read_settings(call, reader, &settings, error) || !read_request(call, spec, &comparing, error) ||
        !option_severity(call, "fail-on", &fail_on, error) || !output_files_check(call, error))
        return EXIT_ERROR;

    g_autoptr(DbPool) source = db_pool_new(&settings.side[SOURCE]);
    g_autoptr(DbPool) target = db_pool_new(&settings.side[TARGET]);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, source);
    spec->sources = sources;
    spec->target = target;
    g_autoptr(DiffTables) tables = diff_tables_new(spec, call->arguments + SIDES, settings.ignore_tables, error);
    if (!tables)
        return EXIT_ERROR;

    comparing.specs = tables->specs;
    g_autoptr(GPtrArray) results = compare_all(&comparing, &settings.limits);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    report_target_only(tables->target_only, *spec, results, notes);
    g_autofree char *id = run_id_new();
    Outcome outcome = {.run_id = id, .results = results, .notes = notes, .started_at = started_at};
    outcome_print(call, &outcome);
    note_limits(call, settings.ignore_tables, notes);
    Report report = {.run_id = id, .results = results, .notes = notes, .timezone = settings.timezone};
    return report_write(call, &report, error) ? outcome_status(results, fail_on) : EXIT_ERROR;
}

const Command command_diff = {
    .name = "diff",
    .arguments = "SOURCE_URL TARGET_URL [TABLE[=TARGET_TABLE]…]",
    .min_arguments = 2,
    .max_arguments = ANY_NUMBER,
    .summary = "Compare two databases now, row by row, with no config and no history",
    .examples = "  odsrecon diff mysql://recon@db1/shop postgresql://recon@dw/warehouse\n"
                "  odsrecon diff sqlite:old.db sqlite:new.db orders=ods_orders --key order_id\n"
                "  odsrecon diff \"$OLD\" \"$NEW\" --schema-only --schema exact\n"
                "  odsrecon diff \"$OLD\" \"$NEW\" --html sign-off.html --csv rows.csv\n"
                "  odsrecon diff \"$OLD\" \"$NEW\" --source-password '${file:old.secret}' \\\n"
                "      --columns '({ type = \"datetime\"; scale = 0; })'\n",
    .options =
        (const CommandOption[]){
            {"schema-only", NULL, "Compare definitions, and read no rows"},
            {"date", "D", "The day or hour, for --partition and {date}"},
            {"as-of", "TIME", "Rows that the source changed after this are in flight"},
            {"fail-on", "SEVERITY", "Exit 1 from minor, warning or critical; default minor"},
            {"html", "FILE", HTML_HELP},
            {"csv", "FILE", CSV_HELP},
            {0},
        },
    .settings = diff_settings,
    .run = diff,
};
