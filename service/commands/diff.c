#include "service/setup/diff.h"
#include "checks/model/object_result.h"
#include "checks/verdict/grade.h"
#include "common/clock.h"
#include "common/format.h"
#include "common/spool.h"
#include "common/units.h"
#include "service/commands/option_record.h"
#include "service/commands/outcome.h"
#include "service/commands/output_files.h"
#include "service/config/connections.h"
#include "service/config/date_range.h"
#include "service/history/runs.h"

typedef struct {
    TableConfig table;
    ConnectionSpec side[SIDES];
    GTimeZone *timezone;
    Language language;
    ResourceLimits limits;
    char **ignore_tables;
} DiffSettings;

static const Setting diff_settings[] = {
    {SETTING("ignore_tables", SETTING_LIST, DiffSettings, ignore_tables), .flag = true,
     .help = "Tables to leave out; globs"},
    {SETTING("", SETTING_GROUP, DiffSettings, table), .members = table_settings},
    {SETTING("timezone", SETTING_ZONE, DiffSettings, timezone), .fallback = "UTC", .flag = true,
     .help = "Where the day starts, and the zone of timestamps that have none"},
    {SETTING("language", SETTING_CHOICE, DiffSettings, language), CHOICES("en", "zh"), .fallback = "en", .flag = true,
     .help = "The language of the --html page"},
    LIMIT_SETTINGS(DiffSettings),
    {SETTING("source", SETTING_GROUP, DiffSettings, side[SOURCE]), .members = connection_settings},
    {SETTING("target", SETTING_GROUP, DiffSettings, side[TARGET]), .members = connection_settings},
    {0},
};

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

/* `request` is left pointing to `spec`, and to `partition` if there is a --date. */
static bool read_request(const Invocation *call, TableSpec *spec, Partition *partition, CheckRequest *request,
                         GError **error)
{
    *request = check_request_default(spec, NULL);
    request->from_flags = true;
    request->schema_only = option_given(call, "schema-only");
    if (!option_instant(call, "as-of", spec->timezone, &request->as_of, error))
        return false;
    if (!option_given(call, "date"))
        return !option_given(call, "partition") || FAIL(error, ERROR_USAGE, "--partition needs --date");
    DateRange range;
    if (!dates_parse(option_text(call, "date"), spec->timezone, &range, error))
        return false;
    if (range.first.wall != range.last.wall || range.first.grain != range.last.grain)
        return FAIL(error, ERROR_USAGE, "--date: diff compares one day or one hour, not a range");
    spec->grain = range.first.grain;
    *partition = range.first;
    request->partition = partition;
    return true;
}

static void record_options(const Invocation *call, const DiffSettings *settings, const CheckRequest *request,
                           Severity fail_on, Provenance *provenance)
{
    DiffSettings effective = *settings;
    grade_fill_thresholds(&effective.table.spec);
    option_record_all(call, &effective, provenance);
    char day[PARTITION_LABEL_SIZE];
    g_autofree char *as_of = request->as_of ? instant_text(request->as_of) : NULL;
    option_record(call, "date", request->partition ? partition_label(*request->partition, day) : NULL, provenance);
    option_record(call, "as-of", as_of, provenance);
    option_record(call, "fail-on", severity_name(fail_on), provenance);
    option_record(call, "jobs", show_count(settings->limits.jobs).text, provenance);
    option_record(call, "format", call->json ? "json" : "text", provenance);
}

static ExitStatus diff(const Invocation *call, GError **error)
{
    int64_t started_at = clock_now();
    g_autoptr(SettingsReader) reader = settings_reader_new();
    DiffSettings settings = {0};
    if (!read_settings(call, reader, &settings, error))
        return EXIT_ERROR;
    spool_configure(settings.limits.spill_dir, settings.limits.memory);
    DiffRequest request = {.connections = settings.side,
                           .wanted = call->arguments + SIDES,
                           .ignored = settings.ignore_tables,
                           .limits = settings.limits};
    g_autoptr(GPtrArray) object_results = option_given(call, "migration") ? object_results_new() : NULL;
    DiffObjects objects = {.results = object_results};
    request.objects = object_results ? &objects : NULL;
    Partition partition;
    if (!read_request(call, &settings.table.spec, &partition, &request.check, error))
        return EXIT_ERROR;
    Severity fail_on = SEVERITY_MINOR;
    if (!option_severity(call, "fail-on", &fail_on, error))
        return EXIT_ERROR;
    if (!output_files_check(call, error))
        return EXIT_ERROR;

    g_autoptr(Provenance) provenance = provenance_of_diff(call->arguments, started_at);
    record_options(call, &settings, &request.check, fail_on, provenance);
    g_autoptr(GPtrArray) ignored_names = g_ptr_array_new_with_free_func(g_free);
    request.ignored_names = ignored_names;
    if (call->json || option_given(call, "html"))
        request.identities = provenance->side;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) results = diff_run(&request, notes, error);
    if (!results)
        return EXIT_ERROR;

    provenance->finished_at = clock_now();
    g_autofree char *id = run_id_new();
    outcome_print(call, &(Outcome){.run_id = id,
                                   .results = results,
                                   .notes = notes,
                                   .started_at = started_at,
                                   .is_diff = true,
                                   .objects = object_results,
                                   .provenance = provenance});
    diff_note_scope(&request, notes);
    Report report = {.run_id = id,
                     .results = results,
                     .notes = notes,
                     .objects = object_results,
                     .timezone = settings.timezone,
                     .language = settings.language,
                     .provenance = provenance,
                     .spec = &settings.table.spec};
    if (!output_files_write_report(call, &report, error) || objects.broke_off)
        return EXIT_ERROR;
    return exit_status_worse(outcome_status(results, fail_on), outcome_status_of_objects(object_results, fail_on));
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
                "  odsrecon diff \"$OLD\" \"$NEW\" --migration --html sign-off.html --csv rows.csv\n"
                "  odsrecon diff \"$OLD\" \"$NEW\" --source-password '${file:old.secret}' \\\n"
                "      --columns '({ type = \"datetime\"; scale = 0; })'\n",
    .options =
        (const CommandOption[]){
            {"migration", NULL, "Also compare sequences, keys, checks, views, triggers and routines"},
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
