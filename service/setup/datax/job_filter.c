#include "service/setup/datax/job_filter.h"

#include "common/names.h"

#define COMPARISONS "= < <= > >= between like in"
#define SHIFTS "+ - interval date_add date_sub adddate subdate dateadd datediff convert_tz zone"
#define WIDENS "substr substring left week yearweek month quarter year"

typedef struct {
    GPtrArray *columns;
    bool bounds_below;
    bool is_shifted;
    bool is_run_day;
} DatedCondition;

static bool has_number(SqlSpan span, const char *digits)
{
    for (const SqlToken *token = span.first; token < span.end; token++)
        if (token->kind == SQL_NUMBER && g_str_equal(token->text, digits))
            return true;
    return false;
}

/* As in curdate() - 1, or interval '1 day'. */
static bool steps_one_day(SqlSpan span)
{
    static const char *const amounts[] = {"0", "1", "1000", "1'", "1 day'", "1 days'", NULL};
    bool has_one = false;
    for (const SqlToken *token = span.first; token < span.end; token++) {
        const char *amount = token->text + (token->kind == SQL_STRING);
        if (g_ascii_isdigit(*amount) && !g_strv_contains(amounts, amount))
            return false;
        has_one = has_one || *amount == '1';
    }
    return has_one && !sql_find_anywhere(span, "hour minute week month year");
}

/* As in date_format(t, '%Y-%m'), or date_trunc('month', t). */
static bool may_span_days(SqlSpan span)
{
    static const char *const periods[] = {"'%y'",     "'%y%m'",    "'%y-%m'",   "'%y/%m'", "'yyyy'",
                                          "'yyyymm'", "'yyyy-mm'", "'yyyy/mm'", "'mm'",    "'iw'",
                                          "'week'",   "'month'",   "'quarter'", "'year'",  NULL};
    for (const SqlToken *token = span.first; token < span.end; token++) {
        g_autofree char *lower = g_ascii_strdown(token->text, -1);
        if (g_strv_contains(periods, lower))
            return true;
    }
    return sql_find_anywhere(span, WIDENS) != NULL;
}

static DatedCondition read_dated(SqlSpan condition, const JobSqlStyle *style)
{
    DatedCondition dated = {.columns = sql_columns(condition)};
    const SqlToken *sign = sql_find(condition, COMPARISONS);
    if (sign == condition.end || sql_has_or(condition, style->flavor) || sql_find(condition, "not") < condition.end)
        return dated;
    g_autoptr(GPtrArray) left = sql_columns((SqlSpan){condition.first, sign});
    dated.bounds_below = !sql_token_is(sign, left->len > 0 ? "< <=" : "> >=");
    const SqlSpan lower = {condition.first, sql_find(condition, "and")};
    const bool from_run =
        job_sql_reads_clock(lower) || job_sql_find_variable(lower, style->variables, VARIABLE_RUN_DAY);
    const bool is_moved = sql_find_anywhere(lower, SHIFTS) && !(from_run && steps_one_day(lower));
    dated.is_shifted = dated.bounds_below && (is_moved || may_span_days(lower));
    dated.is_run_day = dated.bounds_below && from_run && !sql_find_anywhere(lower, SHIFTS);
    return dated;
}

/* Either the column is turned into a time, or the day into a number. */
static const char *epoch_format(SqlSpan condition, const char *column)
{
    const SqlToken *call = sql_find_anywhere(condition, "from_unixtime unix_timestamp to_timestamp epoch");
    if (!call || condition.end - call < 3)
        return NULL;
    g_autofree char *argument = sql_token_name(call + 2);
    if (name_equal_any_case(argument, column) == sql_token_is(call, "unix_timestamp epoch"))
        return NULL;
    return has_number(condition, "1000000") ? "epoch_us" : has_number(condition, "1000") ? "epoch_ms" : "epoch_s";
}

static void find_cut(const GArray *conditions, const JobSqlStyle *style, JobFilter *filter)
{
    g_autofree char *column = NULL;
    bool bounds_below = false, is_shifted = false;
    for (guint i = 0; i < conditions->len; i++) {
        const DatedCondition dated = read_dated(g_array_index(conditions, SqlSpan, i), style);
        g_autoptr(GPtrArray) columns = dated.columns;
        if (columns->len != 1 || (column && !name_equal_any_case(column, columns->pdata[0])))
            return;
        column = column ? column : g_strdup(columns->pdata[0]);
        bounds_below = bounds_below || dated.bounds_below;
        is_shifted = is_shifted || dated.is_shifted;
        filter->is_run_day = filter->is_run_day || dated.is_run_day;
    }
    if (!bounds_below)
        return;
    filter->cut_format = epoch_format(g_array_index(conditions, SqlSpan, 0), column);
    filter->cut_column = g_steal_pointer(&column);
    filter->is_one_day = !is_shifted;
}

/* A variable of any name is a time if a time is compared with it, unless it is the length of an interval. */
static bool check_variables(SqlSpan condition, JobVariables *variables, GError **error)
{
    if (!job_sql_find_variable(condition, variables, VARIABLE_UNKNOWN))
        return true;
    g_autoptr(GPtrArray) columns = sql_columns(condition);
    const bool is_about_time = columns->len == 1 && job_name_is_time(columns->pdata[0]);
    for (const SqlToken *token = condition.first; token < condition.end; token++) {
        const SqlSpan alone = {token, token + 1};
        for (const char *unknown; (unknown = job_sql_find_variable(alone, variables, VARIABLE_UNKNOWN));) {
            if (!is_about_time || (token > condition.first && sql_token_is(token - 1, "interval")))
                return job_variable_refuse(unknown, "filter", error);
            job_variable_at(variables, unknown)->meaning = VARIABLE_SOME_TIME;
        }
    }
    return true;
}

static bool is_always_true(SqlSpan condition)
{
    const SqlToken *first = condition.first;
    return condition.end - first == 3 && first->kind == SQL_NUMBER && sql_token_is(first + 1, "=") &&
           g_str_equal(first->text, first[2].text);
}

/* Leaves `*text` NULL if there are no conditions. */
static bool join(const GArray *conditions, const JobSqlStyle *style, char **text, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < conditions->len; i++) {
        const SqlSpan condition = g_array_index(conditions, SqlSpan, i);
        g_autofree char *sql = job_sql_write(condition, style, error);
        if (!sql)
            return false;
        const bool is_loose = sql_has_or(condition, style->flavor);
        g_string_append_printf(out, is_loose ? "%s(%s)" : "%s%s", i > 0 ? " AND " : "", sql);
    }
    *text = out->len > 0 ? g_strdup(out->str) : NULL;
    return true;
}

bool job_filter_read(SqlSpan where, const JobSqlStyle *style, JobFilter *filter, GError **error)
{
    g_autoptr(GArray) conditions = sql_conditions(where, style->flavor);
    g_autoptr(GArray) dated = g_array_new(false, false, sizeof(SqlSpan));
    g_autoptr(GArray) undated = g_array_new(false, false, sizeof(SqlSpan));
    for (guint i = 0; i < conditions->len; i++) {
        const SqlSpan condition = g_array_index(conditions, SqlSpan, i);
        const bool is_dated = job_sql_has_variable(condition) || job_sql_reads_clock(condition);
        if (is_dated && !check_variables(condition, style->variables, error))
            return false;
        if (!is_always_true(condition))
            g_array_append_val(is_dated ? dated : undated, condition);
    }
    filter->is_dated = dated->len > 0;
    find_cut(dated, style, filter);
    return join(undated, style, &filter->undated, error) &&
           (join(dated, style, &filter->dated, filter->cut_column ? NULL : error) || filter->cut_column);
}

void job_filter_clear(JobFilter *filter)
{
    g_free(filter->undated);
    g_free(filter->dated);
    g_free(filter->cut_column);
    *filter = (JobFilter){0};
}

char *job_filter_whole(const JobFilter *filter)
{
    if (filter->dated && filter->undated)
        return g_strconcat(filter->dated, " AND ", filter->undated, NULL);
    return g_strdup(filter->dated ? filter->dated : filter->undated);
}
