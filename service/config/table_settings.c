#include "service/config/table_settings.h"

#include "common/names.h"
#include "common/template.h"
#include "common/units.h"
#include "service/config/column_settings.h"
#include "service/config/partition_settings.h"
#include "service/config/rule_settings.h"
#include "service/config/table_links.h"
#include "service/config/time_of_day.h"

#include <string.h>

#define OWN(name, type) SETTING(#name, type, TableConfig, name)
#define SPEC(name, type) SETTING(#name, type, TableConfig, spec.name)
#define SQL(name, field)                                                                                               \
    SETTING(name, SETTING_TEXT, TableConfig, spec.field), .multiline = true, .check = spec_check_placeholders,         \
                                                          .flag = true

static bool check_quantile(const char *text, GError **error)
{
    double quantile = g_ascii_strtod(text, NULL);
    return (spec_is_number(text) && quantile >= 0 && quantile <= 1) ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not a number from 0 to 1", text);
}

static bool is_none(const char *text)
{
    return g_ascii_strcasecmp(text, "none") == 0;
}

static bool check_threshold_or_none(const char *text, GError **error)
{
    return is_none(text) || setting_check_threshold(text, error);
}

static bool check_id(const char *text, GError **error)
{
    g_autofree char *rest = template_replace(text, "name", "", "source", "", NULL);
    return !strpbrk(rest, "{}") || FAIL(error, ERROR_USAGE, "an id may use {name} and {source}, and no other");
}

static bool parse_due_time(const char *text, void *field, GError **error)
{
    DueTime *due = field;
    if (*text == '+') {
        due->kind = DUE_AFTER_END;
        return duration_parse(text + 1, &due->span, error);
    }
    if (is_none(text)) {
        *due = (DueTime){.kind = DUE_UNSET};
        return true;
    }
    int64_t seconds = 0;
    if (!setting_parse_time_of_day(text, &seconds, NULL))
        return FAIL(error, ERROR_USAGE, "\"%s\" is neither a time, such as \"04:00\", nor a delay, such as \"+20m\"",
                    text);
    *due = (DueTime){.kind = DUE_CLOCK, .span = seconds * G_TIME_SPAN_SECOND};
    return true;
}

static bool parse_factor(const char *text, void *field, GError **error)
{
    double factor = g_ascii_strtod(text, NULL);
    if (!spec_is_number(text) || (factor != 0 && factor <= 1))
        return FAIL(error, ERROR_USAGE, "\"%s\" is neither a factor above 1 nor 0, for never", text);
    *(double *)field = factor;
    return true;
}

/* profiles_apply() reads it, before the settings that are laid over the profiles. */
static void skip_profile(G_GNUC_UNUSED SettingsReader *reader, G_GNUC_UNUSED const config_setting_t *node,
                         G_GNUC_UNUSED void *field)
{
}

static const Setting grade_settings[] = {
    {SETTING("warning", SETTING_TEXT, Thresholds, warning), .check = setting_check_threshold, .flag = true,
     .help = "A share or an amount that is a warning"},
    {SETTING("critical", SETTING_TEXT, Thresholds, critical), .check = setting_check_threshold, .flag = true,
     .help = "A share or an amount that is critical"},
    {0},
};

static const Setting threshold_settings[] = {
    {SETTING("rows", SETTING_GROUP, TableSpec, rows), .members = grade_settings, .help = "For differing rows"},
    {SETTING("extra", SETTING_GROUP, TableSpec, extra), .members = grade_settings, .help = "For extra rows, apart"},
    {SETTING("sums", SETTING_GROUP, TableSpec, sum), .members = grade_settings, .help = "For each sum"},
    {0},
};

const Setting table_settings[] = {
    {SPEC(name, SETTING_TEXT), .help = "The table's name, or a glob that discovers tables"},
    {SPEC(id, SETTING_TEXT), .fallback = "{name}", .check = check_id,
     .help = "What signals, history and commands call it"},
    {SETTING("profile", SETTING_CUSTOM, TableConfig, profiles), .read = skip_profile,
     .help = "Profiles to lay over the defaults, in order"},
    {SPEC(owner, SETTING_TEXT), .help = "Who answers for it"},
    {SPEC(reason, SETTING_TEXT), .multiline = true, .help = "Why it has its level"},
    {OWN(runbook, SETTING_TEXT), .check = table_link_check, .help = "A link to what to do when it alerts"},
    {OWN(job_url, SETTING_TEXT), .check = table_link_check, .help = "A link to its sync job"},
    {SETTING("source", SETTING_LIST, TableConfig, source_names), .help = "The source's connection; globs for shards"},
    {SETTING("target", SETTING_TEXT, TableConfig, target_name), .help = "The target's connection"},
    {SETTING("source_table", SETTING_TEXT, TableConfig, spec.side[SOURCE].table), .flag = true,
     .help = "Its name at the source; a glob for shards"},
    {SETTING("target_table", SETTING_TEXT, TableConfig, spec.side[TARGET].table), .flag = true,
     .help = "Its name in the target, such as ods.ods_{name}"},
    {SPEC(shards, SETTING_INT32), .max = 100000, .flag = true, .help = "How many source tables there must be"},
    {SQL("source_query", side[SOURCE].query), .help = "A SELECT that stands in for the source table"},
    {SQL("target_query", side[TARGET].query), .help = "A SELECT that stands in for the target table"},
    {SQL("source_where", side[SOURCE].where), .help = "A filter on the source's rows"},
    {SQL("target_where", side[TARGET].where), .help = "A filter on the target's rows"},
    {OWN(partition, SETTING_CUSTOM), .read = partition_settings_read, .members = partition_settings, .flag = true,
     .help = "The partition's column, or a group as in the config"},

    {SPEC(level, SETTING_CHOICE), CHOICES("L1", "L2", "L3"), .min = LEVEL_L1, .flag = true,
     .help = "How deep to check"},
    {SPEC(method, SETTING_CHOICE), CHOICES("auto", "stream", "pushdown"), .flag = true,
     .help = "Where rows are hashed"},
    {SPEC(hash, SETTING_CHOICE), CHOICES("auto", "md5", "sha256", "crc32"), .flag = true, .help = "Pushdown's hash"},
    {SPEC(strict, SETTING_SWITCH), .flag = true, .help = "NULL equals only NULL"},
    {SETTING("schema", SETTING_CHOICE, TableConfig, schema), CHOICES("compatible", "exact"), .flag = true,
     .help = "With exact, any other type, default or index differs"},
    {SPEC(key, SETTING_LIST), .flag = true, .help = "The columns that identify a row; empty for none"},
    {SPEC(sums, SETTING_LIST), .flag = true, .help = "Columns to total"},
    {SPEC(group_by, SETTING_LIST), .flag = true, .help = "Columns to total them by"},
    {SPEC(quantiles, SETTING_LIST), .check = check_quantile, .flag = true, .help = "Quantiles of each summed column"},
    {SPEC(ignore_columns, SETTING_LIST), .flag = true, .help = "Columns to leave out; globs"},
    {SPEC(hash_columns, SETTING_LIST), .flag = true, .help = "The only columns that L3 compares; globs"},
    {SPEC(mask_columns, SETTING_LIST), .adds_up = true, .flag = true,
     .help = "Columns whose values are never shown or kept; globs"},
    {SPEC(updated_column, SETTING_TEXT), .flag = true, .help = "The source's time of last change"},
    {SPEC(created_column, SETTING_TEXT), .flag = true, .help = "The source's time of creation"},
    {SPEC(deleted_column, SETTING_TEXT), .flag = true, .help = "The target's flag or time that marks a deleted row"},
    {SETTING("columns", SETTING_CUSTOM, TableConfig, spec.column_rules), .read = column_rules_read,
     .members = column_rule_settings, .adds_up = true, .flag = true,
     .help = "Column rules, as a list as in the config"},
    {SPEC(rules, SETTING_CUSTOM), .read = rules_read, .members = rule_settings,
     .help = "What must be true of the target's rows"},

    {SETTING("thresholds", SETTING_GROUP, TableConfig, spec), .members = threshold_settings,
     .help = "What is a warning, and what is critical"},
    {SPEC(stop_on_count, SETTING_TEXT), .check = setting_check_threshold, .flag = true,
     .help = "Count first, and stop if the counts are this far apart"},
    {SPEC(max_in_flight, SETTING_TEXT), .fallback = "25%", .check = check_threshold_or_none, .flag = true,
     .help = "Missing and extra rows in flight from which too little was verified; or none"},
    {SPEC(allow_empty, SETTING_SWITCH), .flag = true, .help = "A partition that is empty on both sides is no warning"},
    {SPEC(max_differences, SETTING_INT32), .max = 1000000, .flag = true, .help = "Differing rows to list"},
    {OWN(escalate_after, SETTING_INT32), .fallback = "3", .max = 365,
     .help = "Days in a row on which minor becomes a warning"},
    {OWN(unusual_size, SETTING_CUSTOM), .fallback = "3", .parse = parse_factor,
     .help = "Warn of a partition this many times off its usual size"},
    {OWN(learn, SETTING_SWITCH), .fallback = "true", .help = "Warn of an emptied column and of a frozen snapshot"},

    {SPEC(recheck, SETTING_DURATION), .max = G_TIME_SPAN_DAY, .flag = true,
     .help = "Read differing rows again after this delay"},
    {OWN(revisit, SETTING_DURATION), .max = 366 * G_TIME_SPAN_DAY,
     .help = "Check this many earlier partitions again after each sync"},
    {OWN(baseline, SETTING_CHOICE), CHOICES("source", "signal", "none"), .help = "What the target is graded against"},
    {OWN(max_age, SETTING_DURATION), .help = "Past this age, grade against the signal's rows"},
    {SPEC(sample, SETTING_SHARE), .flag = true, .help = "The share of keys to read"},
    {SPEC(large_columns, SETTING_CHOICE), CHOICES("full", "sample", "skip"), .flag = true,
     .help = "How much of BLOB and CLOB columns to compare"},
    {SPEC(slice_rows, SETTING_INT64), .min = 1, .flag = true, .help = "Rows that one query should read"},
    {SPEC(max_stream_rows, SETTING_INT64), .min = 1, .flag = true,
     .help = "Rows that pushdown may fetch from a cluster"},

    {OWN(priority, SETTING_INT32), .fallback = "2", .max = 1000, .help = "Lower numbers are checked first"},
    {OWN(signal, SETTING_SWITCH), .fallback = "true", .help = "Whether to wait for the sync's signal"},
    {OWN(every, SETTING_CHOICE), CHOICES("partition", "hour", "day", "week"), .help = "How often tick checks it"},
    {OWN(weekday, SETTING_CHOICE), .min = G_DATE_MONDAY, .fallback = "sunday",
     CHOICES("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
     .help = "The day whose partition a weekly check reads"},
    {OWN(at, SETTING_CUSTOM), .parse = parse_due_time, .help = "When a table with no signal is due"},
    {OWN(lag, SETTING_DURATION), .help = "How far a table with no signal may trail its source"},
    {OWN(deadline, SETTING_CUSTOM), .parse = parse_due_time, .help = "When the sync must have signalled"},
    {0},
};

TableConfig table_config_default(SettingsReader *reader)
{
    TableConfig table = {.spec = table_spec_default(), .lag = -1};
    settings_default(reader, table_settings, &table);
    return table;
}

bool table_config_sets(const TableConfig *table, const char *name)
{
    for (guint i = 0; i < table->profiles->len; i++)
        if (config_setting_get_member(table->profiles->pdata[i], name))
            return true;
    return config_setting_get_member(table->node, name) != NULL;
}

bool table_config_finish(TableConfig *table, GError **error)
{
    TableSpec *spec = &table->spec;
    spec->spares_source = table->baseline != BASELINE_SOURCE || table->max_age > 0;
    spec->exact_schema = table->schema == SCHEMA_EXACT;
    if (spec->max_in_flight && is_none(spec->max_in_flight))
        spec->max_in_flight = NULL;
    spec->grain = table->every == EVERY_HOUR ? GRAIN_HOUR : table->partition.grain;
    for (Side side = SOURCE; side < SIDES; side++)
        spec->side[side].partition = table->partition.side[side];

    bool partitioned = table->partition.side[SOURCE] || table->partition.side[TARGET];
    if (partitioned && spec->grain != table->partition.grain)
        return FAIL(error, ERROR_USAGE, "every = \"hour\" needs grain = \"hour\" in the partition");
    if (table->baseline == BASELINE_SIGNAL && !table->signal)
        return FAIL(error, ERROR_USAGE, "baseline = \"signal\" needs a signal: set `signals`, and not signal = false");
    if (spec->rules_only && spec_rule_count(spec) == 0)
        return FAIL(error, ERROR_USAGE, "baseline = \"none\" needs `rules`, or nothing would be checked");
    if (table->revisit && table->revisit < (spec->grain == GRAIN_HOUR ? G_TIME_SPAN_HOUR : G_TIME_SPAN_DAY))
        return FAIL(error, ERROR_USAGE, "revisit is shorter than one partition");
    return true;
}
