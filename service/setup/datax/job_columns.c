#include "service/setup/datax/job_columns.h"

#include "common/names.h"
#include "service/setup/datax/job_transformers.h"
#include "service/setup/datax/job_writer.h"

typedef struct {
    const JobSelect *select;
    DataxJob *job;
    JobSqlStyle style;
    GHashTable *taken; /* the source's columns that have a pair, in lower case */
    JobColumn *slots;  /* for each item; `source` is NULL if it has no pair */
} ColumnPairing;

/* Items after a * are counted from the end of the writer's list. */
static const char *target_name(const ColumnPairing *pairing, guint position, bool after_star)
{
    const GPtrArray *names = pairing->job->target_columns;
    const GArray *items = pairing->select->items;
    if (names->len < items->len)
        return g_array_index(items, SelectItem, position).name;
    return names->pdata[after_star ? names->len - (items->len - position) : position];
}

/* The day that a job stamps on its rows, unlike the time of the load, comes from a variable or is counted back. */
static bool read_constant(const ColumnPairing *pairing, SqlSpan expression, const char *target, GError **error)
{
    JobVariables *variables = pairing->style.variables;
    for (const SqlToken *token = expression.first; token < expression.end; token++) {
        const JobVariable *variable = job_partition_value(target, token->text, variables);
        const bool is_whole = expression.end - expression.first == 1;
        if (variable && target)
            datax_job_add_partition(pairing->job, g_strdup(target),
                                    is_whole ? variable : &(JobVariable){.meaning = variable->meaning});
        if (variable)
            return true;
        if (token->has_variable && token->kind != SQL_STRING)
            return job_variable_refuse(job_variable_find(token->text), "column list", error);
    }
    if (!target || job_sql_has_variable(expression))
        return true;
    g_autofree char *value = sql_token_name(expression.first);
    const JobVariable fixed = {.meaning = VARIABLE_DAY, .format = job_date_format(value)};
    if (fixed.format || (job_sql_reads_clock(expression) && sql_find_anywhere(expression, "- date_sub subdate")))
        datax_job_add_partition(pairing->job, g_strdup(target), &fixed);
    else if (expression.end - expression.first == 1)
        job_add_constant(pairing->job, target, expression.first->text);
    return true;
}

static bool take(ColumnPairing *pairing, guint position, const char *source, const char *target)
{
    if (!g_hash_table_add(pairing->taken, g_ascii_strdown(source, -1)))
        return false;
    pairing->slots[position] = (JobColumn){.source = g_strdup(source), .target = g_strdup(target ? target : source)};
    return true;
}

/* Its rule goes on its one column, if that is free; else on a new column of the target's name. */
static bool pair_expression(ColumnPairing *pairing, guint position, const char *target, GError **error)
{
    const SqlSpan expression = g_array_index(pairing->select->items, SelectItem, position).expression;
    g_autoptr(GPtrArray) columns = sql_columns(expression);
    if (columns->len == 0)
        return read_constant(pairing, expression, target, error);
    const DataxJob *job = pairing->job;
    JobSqlStyle style = pairing->style;
    const bool can_pair = !job->query && !job->copies_all && !job_sql_holds_key(expression);
    if (can_pair && !job_sql_reads_clock(expression)) {
        if (columns->len == 1 && take(pairing, position, columns->pdata[0], target))
            style.column = columns->pdata[0];
        else if (target)
            take(pairing, position, target, target);
    }
    if (pairing->slots[position].source)
        return (pairing->slots[position].sql = job_sql_write(expression, &style, error)) != NULL;
    if (!target)
        return true;
    /* Most rows of ifnull(paid_at, now()) are plain copies. */
    const bool is_paired = can_pair && name_equal_any_case(columns->pdata[0], target) &&
                           take(pairing, position, columns->pdata[0], target);
    datax_job_note(pairing->job, "No rule repeats how the job computes %.64s, so it %s.", target,
                   is_paired ? "may alert" : "may go unchecked");
    return true;
}

/* A constant in the first SELECT of a UNION stands for whatever the others have in its place. */
static bool is_column_of_query(const SelectItem *item, bool is_union)
{
    g_autoptr(GPtrArray) columns = sql_columns(item->expression);
    return columns->len > 0 || sql_find_anywhere(item->expression, "count over") ||
           (is_union && !job_sql_has_variable(item->expression) && !job_sql_reads_clock(item->expression));
}

static bool pair_items(ColumnPairing *pairing, GError **error)
{
    const GArray *items = pairing->select->items;
    const char *query = pairing->job->query;
    const bool is_union = query && g_regex_match_simple("\\bunion\\b", query, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (guint i = 0; i < items->len && !pairing->job->copies_all; i++) {
        const SelectItem *item = &g_array_index(items, SelectItem, i);
        const char *source = query && is_column_of_query(item, is_union) ? item->name : item->column;
        if (source)
            take(pairing, i, source, target_name(pairing, i, false));
    }
    bool after_star = false;
    for (guint i = 0; i < items->len; i++) {
        const SelectItem *item = &g_array_index(items, SelectItem, i);
        after_star = after_star || item->is_star;
        if (!item->is_star && !pairing->slots[i].source &&
            !pair_expression(pairing, i, target_name(pairing, i, after_star), error))
            return false;
    }
    return true;
}

bool job_columns_read(const JobSelect *select, const GPtrArray *transformers, JobVariables *variables, DataxJob *job,
                      GError **error)
{
    const guint count = select->items->len;
    job->copies_all = count == 0;
    for (guint i = 0; i < count; i++)
        job->copies_all = job->copies_all || g_array_index(select->items, SelectItem, i).is_star;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree JobColumn *slots = g_new0(JobColumn, count + 1);
    const SqlFlavor flavor = job_login_url(g_array_index(job->sources, JobTable, 0).login)->flavor;
    ColumnPairing pairing = {
        select, job, {.variables = variables, .flavor = flavor, .drops_qualifiers = true}, taken, slots};
    const bool is_paired =
        pair_items(&pairing, error) && job_transformers_apply(transformers, slots, count, job, error);
    for (guint i = 0; i < count; i++)
        if (slots[i].source)
            g_array_append_val(job->columns, slots[i]);
    if (is_paired && !job->copies_all && job->target_columns->len > 0 && job->target_columns->len != count)
        return FAIL(error, ERROR_USAGE, "it reads %u columns and writes %u", count, job->target_columns->len);
    return is_paired;
}
