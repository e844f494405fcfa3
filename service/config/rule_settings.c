#include "service/config/rule_settings.h"

#include "checks/rules/pattern.h"
#include "checks/values/number.h"
#include "service/config/column_settings.h"

#define RULE(name, type) SETTING(#name, type, Rule, name)

enum { MAX_RULES = 1000, MAX_VALUES = 10000, MAX_RULE_COLUMNS = 32, MAX_NAME_BYTES = 200 };

static bool check_bound(const char *text, GError **error)
{
    return rule_bound_kind(text) != BOUND_INVALID ||
           FAIL(error, ERROR_USAGE, "\"%s\" is neither a number nor a time, such as \"2026-12-24 10:00:00\"", text);
}

static bool check_pattern(const char *text, GError **error)
{
    g_autoptr(TextPattern) pattern = text_pattern_new(text, error);
    return pattern != NULL;
}

static bool check_name(const char *text, GError **error)
{
    return strlen(text) <= MAX_NAME_BYTES || FAIL(error, ERROR_USAGE, "a name has at most %d bytes", MAX_NAME_BYTES);
}

const Setting rule_settings[] = {
    {SETTING("check", SETTING_CHOICE, Rule, kind), .choices = rule_kind_names, .required = true,
     .help = "What must be true"},
    {RULE(name, SETTING_TEXT), .check = check_name, .help = "What results and alerts call it"},
    {RULE(severity, SETTING_CHOICE), CHOICES("minor", "warning", "critical"), .min = SEVERITY_MINOR,
     .fallback = "warning", .help = "What it is if it is broken"},
    {RULE(allow, SETTING_TEXT), .check = setting_check_threshold, .help = "The share or number of rows that may fail"},
    {SETTING("column", SETTING_LIST, Rule, columns), .help = "Its column, or columns, by the source's names"},
    {RULE(values, SETTING_LIST), .help = "The values that the column may have"},
    {RULE(min, SETTING_TEXT), .check = check_bound, .help = "The lowest value, or the fewest rows"},
    {RULE(max, SETTING_TEXT), .check = check_bound, .help = "The highest value, or the most rows"},
    {RULE(pattern, SETTING_TEXT), .check = check_pattern, .help = "A regular expression that each value must match"},
    {RULE(table, SETTING_TEXT), .help = "The id of the table that the column refers to"},
    {RULE(to, SETTING_LIST), .help = "The column, or columns, of that table"},
    {RULE(within, SETTING_DURATION), .min = G_TIME_SPAN_SECOND, .max = 3660 * G_TIME_SPAN_DAY,
     .help = "How old the newest value may be"},
    {RULE(query, SETTING_TEXT), .multiline = true, .check = spec_check_placeholders,
     .help = "A SELECT on the target's connection, each row of which is a failure"},
    {0},
};

/* The settings of each kind, beside `check`, `name` and `severity`. */
static const struct {
    const char *needed[4];
    const char *optional[4];
    bool has_several_columns;
} shapes[RULE_KINDS] = {
    [RULE_NOT_NULL] = {.needed = {"column"}, .optional = {"allow"}},
    [RULE_UNIQUE] = {.needed = {"column"}, .optional = {"allow"}, .has_several_columns = true},
    [RULE_VALUES] = {.needed = {"column", "values"}, .optional = {"allow"}},
    [RULE_RANGE] = {.needed = {"column"}, .optional = {"min", "max", "allow"}},
    [RULE_PATTERN] = {.needed = {"column", "pattern"}, .optional = {"allow"}},
    [RULE_REFERENCES] = {.needed = {"column", "table"}, .optional = {"to", "allow"}, .has_several_columns = true},
    [RULE_ROWS] = {.optional = {"min", "max"}},
    [RULE_FRESH] = {.needed = {"column", "within"}},
    [RULE_SQL] = {.needed = {"name", "query"}, .optional = {"allow"}},
};

static bool check_members(const config_setting_t *node, RuleKind kind, GError **error)
{
    static const char *const common[] = {"check", "name", "severity", NULL};
    for (const char *const *needed = shapes[kind].needed; *needed; needed++)
        if (!config_setting_get_member(node, *needed))
            return FAIL(error, ERROR_USAGE, "check = \"%s\" needs `%s`", rule_kind_names[kind], *needed);
    for (int i = 0; i < config_setting_length(node); i++) {
        const char *name = config_setting_name(config_setting_get_elem(node, (unsigned)i));
        if (!g_strv_contains(common, name) && !g_strv_contains(shapes[kind].needed, name) &&
            !g_strv_contains(shapes[kind].optional, name))
            return FAIL(error, ERROR_USAGE, "check = \"%s\" takes no `%s`", rule_kind_names[kind], name);
    }
    return true;
}

static bool check_lists(const Rule *rule, GError **error)
{
    const guint columns = rule->columns ? g_strv_length(rule->columns) : 1;
    if (columns != 1 && !shapes[rule->kind].has_several_columns)
        return FAIL(error, ERROR_USAGE, "check = \"%s\" takes one column; write a rule for each",
                    rule_kind_names[rule->kind]);
    if (columns == 0 || columns > MAX_RULE_COLUMNS)
        return FAIL(error, ERROR_USAGE, "`column` must name from 1 to %d columns", MAX_RULE_COLUMNS);
    if (rule->to && g_strv_length(rule->to) != columns)
        return FAIL(error, ERROR_USAGE, "`to` must name as many columns as `column`");
    if (rule->values && (!*rule->values || g_strv_length(rule->values) > MAX_VALUES))
        return FAIL(error, ERROR_USAGE, "`values` must list from 1 to %d values", MAX_VALUES);
    return true;
}

static bool is_above(const char *min, const char *max)
{
    const char *const texts[] = {min, max};
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    Number numbers[2] = {0};
    Moment moments[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const size_t length = strlen(texts[i]);
        if (rule_bound_kind(min) == BOUND_NUMBER)
            number_parse(texts[i], length, true, i == 0 ? first : second, &numbers[i]);
        else if (moment_parse(texts[i], length, &moments[i]) == MOMENT_INVALID)
            moment_parse_time(texts[i], length, &moments[i]);
    }
    return number_compare(&numbers[0], &numbers[1]) > 0 || moment_compare(moments[0], moments[1]) > 0;
}

static bool is_row_count(const char *text)
{
    return !text || g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, NULL, NULL);
}

static bool check_bounds(const Rule *rule, GError **error)
{
    if (rule->kind != RULE_RANGE && rule->kind != RULE_ROWS)
        return true;
    if (!rule->min && !rule->max)
        return FAIL(error, ERROR_USAGE, "check = \"%s\" needs `min` or `max`", rule_kind_names[rule->kind]);
    if (rule->kind == RULE_ROWS && !(is_row_count(rule->min) && is_row_count(rule->max)))
        return FAIL(error, ERROR_USAGE, "a number of rows must be whole, and not negative");
    if (!rule->min || !rule->max)
        return true;
    if (rule_bound_kind(rule->min) != rule_bound_kind(rule->max))
        return FAIL(error, ERROR_USAGE, "min and max must both be numbers, dates, or times of day");
    return !is_above(rule->min, rule->max) || FAIL(error, ERROR_USAGE, "min is above max");
}

static bool has_rule_named(const GArray *rules, const char *name)
{
    for (guint i = 0; i < rules->len; i++)
        if (strcmp(g_array_index(rules, Rule, i).name, name) == 0)
            return true;
    return false;
}

/* Two rules may test one column alike, with a warning at one bound and a critical alert at another. */
static char *unique_name(const Rule *rule, const GArray *earlier)
{
    g_autofree char *columns = rule->columns ? g_strjoinv(",", rule->columns) : NULL;
    g_autofree char *plain =
        rule->name ? g_strdup(rule->name) : g_strjoin(":", rule_kind_names[rule->kind], columns, NULL);
    char *name = g_strdup(plain);
    for (guint number = 2; has_rule_named(earlier, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s#%u", plain, number);
    }
    return name;
}

static void add_rule(SettingsReader *reader, const config_setting_t *node, GArray *rules)
{
    const guint known = settings_problems(reader)->len;
    const guint skipped = settings_count_skipped(reader);
    Rule rule = {0};
    settings_default(reader, rule_settings, &rule);
    settings_read(reader, node, rule_settings, &rule);
    if (settings_problems(reader)->len > known || settings_count_skipped(reader) > skipped)
        return;
    g_autoptr(GError) error = NULL;
    if (!check_members(node, rule.kind, &error) || !check_lists(&rule, &error) || !check_bounds(&rule, &error)) {
        settings_problem(reader, node, "%s", error->message);
        return;
    }
    if (rule.kind == RULE_REFERENCES && !rule.to)
        rule.to = rule.columns;
    rule.name = settings_keep(reader, unique_name(&rule, rules), g_free);
    rule.place = settings_keep(reader, settings_place(reader, node), g_free);
    g_array_append_val(rules, rule);
}

void rules_read(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (!settings_expect_list(reader, node))
        return;
    const GArray *inherited = *(GArray **)field;
    GArray *rules = settings_keep(reader, g_array_new(false, false, sizeof(Rule)), (GDestroyNotify)g_array_unref);
    if (inherited)
        g_array_append_vals(rules, inherited->data, inherited->len);
    if (rules->len + (guint)config_setting_length(node) > MAX_RULES) {
        settings_problem(reader, node, "a table may have at most %d rules", MAX_RULES);
        return;
    }
    for (int i = 0; i < config_setting_length(node); i++)
        add_rule(reader, config_setting_get_elem(node, (unsigned)i), rules);
    *(GArray **)field = rules;
}
