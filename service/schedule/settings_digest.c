#include "service/schedule/settings_digest.h"

#include "checks/db/pool.h"

#include <inttypes.h>

enum { DIGEST_DIGITS = 32 };

/* These say whom to tell, what to show or when to look, and not what is found. */
static const char *const without_effect[] = {"id",           "owner",           "reason",     "runbook",  "job_url",
                                             "mask_columns", "max_differences", "slice_rows", "priority", "every",
                                             "weekday",      "revisit",         "profile",    NULL};

/* With its length, so that no two lists of texts join to the same one. */
static void add_text(GString *out, const char *text)
{
    g_string_append_printf(out, "%zd:%s", text ? (ssize_t)strlen(text) : -1, text ? text : "");
}

static void add_number(GString *out, int64_t number)
{
    g_string_append_printf(out, "%" PRId64 ";", number);
}

static void add_list(GString *out, char *const *texts)
{
    add_number(out, texts ? (int64_t)g_strv_length((char **)texts) : -1);
    for (; texts && *texts; texts++)
        add_text(out, *texts);
}

/* A custom setting has no type to go by. */
static void add_settings(GString *out, const Setting *settings, const char *record)
{
    for (const Setting *setting = settings; setting->name; setting++) {
        const void *field = record + setting->offset;
        if (g_strv_contains(without_effect, setting->name))
            continue;
        switch (setting->type) {
        case SETTING_SWITCH:
            add_number(out, *(const bool *)field);
            break;
        case SETTING_TEXT:
            add_text(out, *(const char *const *)field);
            break;
        case SETTING_LIST:
            add_list(out, *(char **const *)field);
            break;
        case SETTING_CHOICE:
        case SETTING_INT32:
            add_number(out, *(const int32_t *)field);
            break;
        case SETTING_INT64:
        case SETTING_SIZE:
        case SETTING_DURATION:
            add_number(out, *(const int64_t *)field);
            break;
        case SETTING_SHARE:
            g_string_append_printf(out, "%a;", *(const double *)field);
            break;
        case SETTING_ZONE:
            add_text(out, *(GTimeZone *const *)field ? g_time_zone_get_identifier(*(GTimeZone *const *)field) : NULL);
            break;
        case SETTING_GROUP:
            add_settings(out, setting->members, field);
            break;
        case SETTING_CUSTOM:
            break;
        }
    }
}

static void add_partition(GString *out, const TableSpec *spec)
{
    add_number(out, spec->grain);
    add_text(out, g_time_zone_get_identifier(spec->timezone));
    for (Side side = SOURCE; side < SIDES; side++) {
        const GArray *columns = spec->side[side].partition;
        add_text(out, side_name(side));
        for (guint i = 0; columns && i < columns->len; i++) {
            const PartitionColumn *column = &g_array_index(columns, PartitionColumn, i);
            add_text(out, column->column);
            add_text(out, column->format);
            add_number(out, column->offset);
        }
    }
}

static void add_column_rule(GString *out, const ColumnRule *rule)
{
    const char *const texts[] = {rule->name, rule->type, rule->target,      rule->tolerance,
                                 rule->min,  rule->max,  rule->sql[SOURCE], rule->sql[TARGET]};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(out, texts[i]);
    g_string_append_printf(out, "%" PRId32 " %" PRId32 " %d;", rule->scale, rule->digits, (int)rule->rounding);
}

static void add_rule(GString *out, const Rule *rule)
{
    const char *const texts[] = {rule->name,    rule->allow, rule->min,  rule->max,
                                 rule->pattern, rule->table, rule->query};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(out, texts[i]);
    add_list(out, rule->columns);
    add_list(out, rule->values);
    add_list(out, rule->to);
    g_string_append_printf(out, "%d %d %" PRId64 ";", (int)rule->kind, (int)rule->severity, rule->within);
}

/* Not its URL, which may hold a password. */
static void add_connection(GString *out, DbPool *pool)
{
    const ConnectionSpec *spec = db_pool_spec(pool);
    add_text(out, spec->name);
    add_text(out, spec->dialect);
    add_text(out, g_time_zone_get_identifier(spec->timezone));
}

char *settings_digest(const TableConfig *table, const GPtrArray *waivers)
{
    const TableSpec *spec = &table->spec;
    g_autoptr(GString) text = g_string_new(NULL);
    add_settings(text, table_settings, (const char *)table);
    add_partition(text, spec);
    g_string_append_printf(text, "%a;", table->unusual_size);
    for (guint i = 0; spec->column_rules && i < spec->column_rules->len; i++)
        add_column_rule(text, &g_array_index(spec->column_rules, ColumnRule, i));
    for (guint i = 0; i < spec_rule_count(spec); i++)
        add_rule(text, spec_rule(spec, i));
    for (guint i = 0; spec->sources && i < spec->sources->len; i++)
        add_connection(text, spec->sources->pdata[i]);
    if (spec->target)
        add_connection(text, spec->target);
    for (guint i = 0; i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];
        if (g_str_equal(waiver->table, spec->id))
            add_number(text, waiver->id);
    }
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    return g_strndup(checksum, DIGEST_DIGITS);
}
