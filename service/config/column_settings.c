#include "service/config/column_settings.h"

#include "checks/model/spec.h"

#define RULE(name, type) SETTING(#name, type, ColumnRule, name)

bool setting_check_threshold(const char *text, GError **error)
{
    return spec_is_threshold(text) ||
           FAIL(error, ERROR_USAGE, "\"%s\" is neither a share, such as \"0.5%%\", nor an amount, such as \"10\"",
                text);
}

static bool check_number(const char *text, GError **error)
{
    return spec_is_number(text) || FAIL(error, ERROR_USAGE, "\"%s\" is not a number", text);
}

const Setting column_rule_settings[] = {
    {RULE(name, SETTING_TEXT), .help = "Picks columns by the source's name; a glob"},
    {RULE(type, SETTING_TEXT), .help = "Picks columns by the source's type; a glob"},
    {RULE(target, SETTING_TEXT), .help = "The column's name in the target"},
    {RULE(scale, SETTING_INT32), .max = 1000, .help = "Decimal places to compare, of numbers or of seconds"},
    {RULE(digits, SETTING_INT32), .min = 1, .max = 1000, .help = "Significant digits to compare"},
    {RULE(rounding, SETTING_CHOICE), CHOICES("round", "truncate"), .help = "How scale and digits cut a value"},
    {RULE(tolerance, SETTING_TEXT), .check = setting_check_threshold, .help = "A difference to allow"},
    {SETTING("source_sql", SETTING_TEXT, ColumnRule, sql[SOURCE]), .multiline = true,
     .help = "An expression to read in place of the source's column"},
    {SETTING("target_sql", SETTING_TEXT, ColumnRule, sql[TARGET]), .multiline = true,
     .help = "An expression to read in place of the target's column"},
    {RULE(min, SETTING_TEXT), .check = check_number, .help = "The lowest valid value of a summed column"},
    {RULE(max, SETTING_TEXT), .check = check_number, .help = "The highest valid value of a summed column"},
    {0},
};

static ColumnRule read_rule(SettingsReader *reader, const config_setting_t *node)
{
    ColumnRule rule = column_rule_default();
    guint known = settings_problems(reader)->len;
    settings_read(reader, node, column_rule_settings, &rule);
    if (settings_problems(reader)->len > known)
        return rule;
    if (!config_setting_get_member(node, "name") && !config_setting_get_member(node, "type"))
        settings_problem(reader, node, "a rule needs a name or a type, to pick its columns");
    if (rule.min && rule.max && g_ascii_strtod(rule.min, NULL) > g_ascii_strtod(rule.max, NULL))
        settings_problem(reader, node, "min is above max");
    return rule;
}

void column_rules_read(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (!settings_expect_list(reader, node))
        return;
    const GArray *inherited = *(GArray **)field;
    GArray *rules = settings_keep(reader, g_array_new(false, false, sizeof(ColumnRule)), (GDestroyNotify)g_array_unref);
    for (int i = 0; i < config_setting_length(node); i++) {
        ColumnRule rule = read_rule(reader, config_setting_get_elem(node, (unsigned)i));
        g_array_append_val(rules, rule);
    }
    if (inherited)
        g_array_append_vals(rules, inherited->data, inherited->len);
    *(GArray **)field = rules;
}
