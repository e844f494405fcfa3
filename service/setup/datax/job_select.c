#include "service/setup/datax/job_select.h"

#include "common/names.h"

#define BEYOND_ONE_TABLE                                                                                               \
    "group having limit offset fetch union except intersect minus connect window qualify rownum tablesample"
#define AGGREGATES "count sum min max avg group_concat string_agg listagg over select"
#define OPERATOR_WORDS "and or not is like in then else when div mod interval distinct binary collate"
#define BEFORE_A_LITERAL "date time timestamp ilike rlike regexp escape zone"
#define MODIFIERS                                                                                                      \
    "all high_priority straight_join sql_cache sql_no_cache sql_big_result sql_small_result "                          \
    "sql_buffer_result sql_calc_found_rows"

/* A read-only session does not stop these. */
#define LOCKING_HINTS "updlock xlock tablock tablockx holdlock"
#define CALLS_WITH_EFFECTS                                                                                             \
    "get_lock pg_advisory_lock pg_advisory_lock_shared pg_advisory_xact_lock "                                         \
    "pg_advisory_xact_lock_shared pg_try_advisory_lock pg_try_advisory_xact_lock pg_terminate_backend "                \
    "pg_cancel_backend "                                                                                               \
    "pg_logical_slot_get_changes pg_logical_slot_get_binary_changes pg_replication_slot_advance set_config "           \
    "dblink_exec"

static void clear_item(void *data)
{
    SelectItem *item = data;
    g_free(item->name);
    g_free(item->column);
}

/* MySQL takes a string after a value for its name. */
static bool is_string_alias(const SqlToken *last, SqlFlavor flavor)
{
    return flavor == FLAVOR_MYSQL && last->after_space && last[-1].kind != SQL_STRING &&
           !sql_token_is(last - 1, BEFORE_A_LITERAL);
}

static bool ends_in_alias(SqlSpan span, SqlFlavor flavor)
{
    const SqlToken *last = span.end - 1;
    if (span.end - span.first < 2 || last->kind == SQL_SYMBOL || last->kind == SQL_NUMBER)
        return false;
    const SqlToken *before = last - 1;
    if (sql_token_is(before, "as"))
        return before > span.first;
    if ((last->kind == SQL_STRING && !is_string_alias(last, flavor)) || sql_token_is(last, "end null true false") ||
        sql_token_is(before, OPERATOR_WORDS))
        return false;
    if (before > span.first && sql_token_is(before - 1, "interval") && sql_token_is(last, "day hour minute second"))
        return false;
    return before->kind != SQL_SYMBOL || sql_token_is(before, ")");
}

static SelectItem read_item(SqlSpan span, SqlFlavor flavor)
{
    SelectItem item = {.expression = span, .is_star = sql_token_is(span.end - 1, "*")};
    if (ends_in_alias(span, flavor)) {
        item.name = sql_token_name(span.end - 1);
        item.expression.end -= 1 + sql_token_is(span.end - 2, "as");
    }
    const SqlToken *last = item.expression.end - 1;
    if (sql_skip_name(item.expression) == item.expression.end && sql_token_is_column(item.expression, last))
        item.column = sql_token_name(last);
    item.name = item.name ? item.name : g_strdup(item.column);
    return item;
}

/* Of db.schema.name, the connection names the database. */
static char *table_of(SqlSpan name)
{
    if (name.first == name.end || job_sql_has_variable(name))
        return NULL;
    g_autofree char *table = sql_token_name(name.end - 1);
    g_autofree char *schema = name.end - name.first >= 3 ? sql_token_name(name.end - 3) : NULL;
    return *table ? name_qualify(schema, table) : NULL;
}

/* Reads what follows FROM, and says whether that is one table and a condition. */
static bool read_source(JobSelect *select, SqlSpan rest)
{
    const SqlToken *at = sql_skip_name(rest);
    select->table = table_of((SqlSpan){rest.first, at});
    if (!select->table || sql_find(rest, BEYOND_ONE_TABLE) < rest.end)
        return false;
    rest.end = sql_find(rest, "order");
    at += at < rest.end && sql_token_is(at, "as");
    const bool has_alias = at < rest.end && at->kind != SQL_SYMBOL && !sql_token_is(at, "where with");
    at += has_alias;
    if (rest.end - at >= 4 && sql_token_is(at, "with") && sql_token_is(at + 2, "nolock"))
        at += 4;
    if (at > rest.end || (at < rest.end && !sql_token_is(at, "where")))
        return false;
    const SqlSpan where = {at + (at < rest.end), rest.end};
    if (has_alias && sql_find_anywhere(where, "select"))
        return false;
    select->where = where;
    return true;
}

static bool only_reads(SqlSpan all, GError **error)
{
    for (const SqlToken *token = all.first; token < all.end; token++) {
        const bool is_call = token + 1 < all.end && sql_token_is(token + 1, "(");
        if (is_call && sql_token_is(token, CALLS_WITH_EFFECTS))
            return FAIL(error, ERROR_USAGE, "its SQL calls %s(), which locks or changes something", token->text);
        const bool is_name = is_call || (token > all.first && sql_token_is(token - 1, "."));
        const bool locks = sql_token_is(token, LOCKING_HINTS) ||
                           (sql_token_is(token, "share") && token > all.first && sql_token_is(token - 1, "for in key"));
        if (locks || (sql_token_is(token, "into insert update delete") && !is_name))
            return FAIL(error, ERROR_USAGE, "its SQL writes or locks rows");
    }
    return true;
}

JobSelect *job_select_parse(const char *text, SqlFlavor flavor, GError **error)
{
    g_autoptr(JobSelect) select = g_new0(JobSelect, 1);
    select->items = g_array_new(false, false, sizeof(SelectItem));
    g_array_set_clear_func(select->items, clear_item);
    select->tokens = sql_tokens(text, flavor, error);
    if (!select->tokens || !only_reads(sql_span(select->tokens), error))
        return NULL;
    const SqlSpan all = sql_span(select->tokens);
    if (all.first == all.end || !sql_token_is(all.first, "select with (") || !sql_find_anywhere(all, "select")) {
        error_set(error, ERROR_USAGE, "its querySql is not a SELECT");
        return NULL;
    }
    const SqlToken *word = sql_find(all, "select");
    SqlSpan list = {word + (word < all.end), sql_find((SqlSpan){word, all.end}, "from")};
    while (list.end - list.first > 1 && sql_token_is(list.first, MODIFIERS))
        list.first++;
    const bool is_distinct = list.first < list.end && sql_token_is(list.first, "distinct");
    const bool has_top =
        list.end - list.first > 2 && sql_token_is(list.first, "top") && list.first[1].kind == SQL_NUMBER;
    list.first += is_distinct + 2 * has_top;
    g_autoptr(GArray) spans = sql_list_items(list);
    if (spans->len > SQL_MAX_COLUMNS) {
        error_set(error, ERROR_USAGE, "it reads more than %d columns", SQL_MAX_COLUMNS);
        return NULL;
    }
    for (guint i = 0; i < spans->len; i++) {
        const SelectItem item = read_item(g_array_index(spans, SqlSpan, i), flavor);
        g_array_append_val(select->items, item);
    }
    const bool is_one_table = list.end < all.end && read_source(select, (SqlSpan){list.end + 1, all.end});
    bool aggregates = false;
    for (const SqlToken *token = list.first; token < list.end; token++)
        aggregates = aggregates || (sql_token_is(token, AGGREGATES) && !sql_token_is_column(list, token));
    select->is_simple = is_one_table && word == all.first && !is_distinct && !has_top && !aggregates && spans->len > 0;
    if (!select->is_simple)
        select->where = (SqlSpan){all.end, all.end};
    return g_steal_pointer(&select);
}

void job_select_free(JobSelect *select)
{
    if (!select)
        return;
    g_clear_pointer(&select->tokens, g_array_unref);
    g_array_unref(select->items);
    g_free(select->table);
    g_free(select);
}

static bool spans_are_equal(SqlSpan first, SqlSpan second)
{
    if (first.end - first.first != second.end - second.first)
        return false;
    for (const SqlToken *a = first.first, *b = second.first; a < first.end; a++, b++)
        if (a->kind == SQL_WORD ? !name_equal_any_case(a->text, b->text) : !g_str_equal(a->text, b->text))
            return false;
    return true;
}

bool job_selects_are_alike(const JobSelect *first, const JobSelect *second)
{
    if (!first->is_simple || !second->is_simple || first->items->len != second->items->len)
        return false;
    for (guint i = 0; i < first->items->len; i++)
        if (!spans_are_equal(g_array_index(first->items, SelectItem, i).expression,
                             g_array_index(second->items, SelectItem, i).expression))
            return false;
    return spans_are_equal(first->where, second->where);
}

static bool append_span(GString *out, SqlSpan span, const JobSqlStyle *style, GError **error)
{
    g_autofree char *text = job_sql_write(span, style, error);
    if (text && *text)
        g_string_append_printf(out, "%s%s", out->len > 0 && *text != ',' ? " " : "", text);
    return text != NULL;
}

char *job_select_write(JobSelect *select, const JobSqlStyle *style, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SqlSpan rest = sql_span(select->tokens);
    for (guint i = 0; i < select->items->len; i++) {
        SelectItem *item = &g_array_index(select->items, SelectItem, i);
        if (item->is_star || (item->name && g_hash_table_add(names, g_ascii_strdown(item->name, -1))))
            continue;
        if (!append_span(out, (SqlSpan){rest.first, item->expression.end}, style, error))
            return NULL;
        g_free(item->name);
        item->name = g_strdup_printf("column_%u", i + 1);
        g_string_append_printf(out, " AS %s", item->name);
        rest.first = sql_find((SqlSpan){item->expression.end, rest.end}, ", from");
    }
    return append_span(out, rest, style, error) ? g_string_free(g_steal_pointer(&out), false) : NULL;
}

GPtrArray *job_query_tables(const char *query, SqlFlavor flavor)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) tokens = sql_tokens(query, flavor, NULL);
    for (SqlSpan rest = tokens ? sql_span(tokens) : (SqlSpan){0}; (rest.first = sql_find_anywhere(rest, "from"));) {
        rest.first++;
        char *table = table_of((SqlSpan){rest.first, sql_skip_name(rest)});
        if (table)
            g_ptr_array_add(tables, table);
    }
    return tables;
}

char *job_table_name(const char *text, SqlFlavor flavor)
{
    g_autoptr(GArray) tokens = sql_tokens(text, flavor, NULL);
    return tokens && sql_skip_name(sql_span(tokens)) == sql_span(tokens).end ? table_of(sql_span(tokens)) : NULL;
}
