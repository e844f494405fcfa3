#include "service/setup/sampling/delete_marks.h"

#include "checks/plan/delete_flag.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/column_search.h"

enum { MIN_NAMED_EVIDENCE = 2 };

/* Only these words can reach the config, so that no filter shows a value of the table's own. */
static const char *const live_words[] = {"0", "1",     "N",    "Y",  "n",   "y",  "F",
                                         "T", "false", "true", "no", "yes", "否", "是"};
static const char *const dead_words[] = {"-1", "9", "99", "D", "d", "deleted", "DELETED", "delete", "DELETE"};
static const char *const true_words[] = {"true", "t", "yes", "y", "on", "1", NULL};

typedef enum { MARK_IF_SET, MARK_UNLESS_WORD, MARK_IF_WORD, MARK_IF_TRUE } MarkKind;

typedef struct {
    MarkKind kind;
    const char *word;
    bool null_is_live;
} MarkTest;

/* A column's values as text, with NULL for NULL. */
typedef struct {
    const DbColumn *column;
    const GPtrArray *absent_rows;
    GPtrArray *absent;
    GPtrArray *present;
    bool are_scattered; /* the absent rows lie among the others, not in one run as a lost batch does */
} MarkValues;

static GPtrArray *read_texts(const GPtrArray *rows, guint position, const DbColumn *column)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows->len; i++) {
        const Value *value = &sampled_row(rows, i)->cells[position];
        g_autofree char *text = value->kind != VALUE_NULL ? g_strchomp(value_to_text(value)) : NULL;
        g_ptr_array_add(texts, text && column->type.kind == TYPE_BOOLEAN && g_ascii_isalpha(*text)
                                   ? g_strdup(g_ascii_tolower(*text) == 't' ? "1" : "0")
                                   : g_steal_pointer(&text));
    }
    return texts;
}

/* As delete_flag_condition() has it. */
static bool is_true(const DbType *type, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (g_pattern_match_simple("?\?\?\?-?\?-?\?*", text))
        return strcmp(text, "1970-01-02") >= 0;
    return type_is_number(type) ? g_ascii_strtod(text, NULL) != 0 : g_strv_contains(true_words, lower);
}

static bool is_marked(const MarkTest *test, const DbType *type, const char *text)
{
    if (!text)
        return !test->null_is_live;
    switch (test->kind) {
    case MARK_IF_SET:
        return true;
    case MARK_IF_TRUE:
        return is_true(type, text);
    default:
        return g_str_equal(text, test->word) == (test->kind == MARK_IF_WORD);
    }
}

static const char *write_test(const TableSample *sample, Side side, const DbColumn *column, const MarkTest *test)
{
    const Relation *relation = sampled_relation(sample->sides[side]);
    const char *name = sample_sql_name(sample, column);
    if (test->kind == MARK_IF_SET)
        return findings_text(sample->findings, "%s IS NULL", name);
    if (test->kind == MARK_IF_TRUE) {
        g_autofree char *marked = delete_flag_condition(relation, column);
        return marked ? findings_text(sample->findings, "NOT %s", marked) : NULL;
    }
    gint64 number = 0;
    const bool is_number = (type_is_number(&column->type) || column->type.kind == TYPE_ANY) &&
                           g_ascii_string_to_signed(test->word, 10, INT64_MIN, INT64_MAX, &number, NULL);
    const Value value = is_number ? value_integer(number) : value_text(test->word, strlen(test->word));
    g_autoptr(Sql) sql = sql_new_literal(relation->dialect);
    g_string_printf(sql->text, "%s %s ", name, test->kind == MARK_IF_WORD ? "<>" : "=");
    if (is_number && column->type.kind != TYPE_BOOLEAN)
        sql_append(sql, test->word);
    else if (is_number && g_str_equal(sampled_side_engine(sample->sides[side]), "postgresql"))
        sql_append(sql, number != 0 ? "true" : "false");
    else if (!is_number && sql_is_printable_ascii(test->word, strlen(test->word)))
        sql_append_standard_string(sql->text, test->word, strlen(test->word));
    else
        sql_append_value(sql, &column->type, &value);
    return test->null_is_live ? findings_text(sample->findings, "(%s OR %s IS NULL)", sql->text->str, name)
                              : findings_text(sample->findings, "%s", sql->text->str);
}

static bool is_better(const DeleteMark *mark, const DeleteMark *best)
{
    if (mark->is_certain != best->is_certain)
        return mark->is_certain;
    return mark->is_named != best->is_named ? mark->is_named
                                            : mark->absent - mark->present > best->absent - best->present;
}

/* Rows that were lost are a fault, also if they are alike. So the mark must explain them, and be on no other row. */
static void try_test(const TableSample *sample, Side side, const MarkValues *values, MarkTest test, DeleteMark *best)
{
    const DbType *type = &values->column->type;
    DeleteMark mark = {.column = values->column, .is_named = column_is_named(values->column, NAMED_DELETE_MARK)};
    guint with_a_value = 0;
    for (guint i = 0; i < values->absent->len; i++) {
        const bool marked = is_marked(&test, type, values->absent->pdata[i]);
        mark.absent += marked;
        with_a_value += marked && values->absent->pdata[i];
    }
    for (guint i = 0; i < values->present->len; i++)
        mark.present += is_marked(&test, type, values->present->pdata[i]);
    const guint unexplained = values->absent->len - mark.absent;
    if (with_a_value == 0 || values->present->len < MIN_EVIDENCE ||
        mark.present > (mark.is_named ? mark.absent / 2 : few_of(mark.absent)) ||
        mark.present > few_of(values->present->len) ||
        unexplained > (mark.is_named ? values->present->len : MIN(mark.absent, few_of(values->present->len))))
        return;
    mark.is_certain =
        mark.is_named ? with_a_value >= MIN_NAMED_EVIDENCE : with_a_value >= MIN_EVIDENCE && values->are_scattered;
    if (best->column && !is_better(&mark, best))
        return;
    mark.keeps = write_test(sample, side, values->column, &test);
    if (!mark.keeps)
        return;
    GPtrArray *unmarked = sampled_side_new_rows(sample->sides[side]);
    for (guint i = 0; i < values->absent->len; i++)
        if (!is_marked(&test, type, values->absent->pdata[i]))
            g_ptr_array_add(unmarked, values->absent_rows->pdata[i]);
    mark.unmarked = unmarked;
    *best = mark;
}

static bool has_word(const GPtrArray *texts, const char *word)
{
    for (guint i = 0; i < texts->len; i++)
        if (g_strcmp0(texts->pdata[i], word) == 0)
            return true;
    return false;
}

static void try_words(const TableSample *sample, const MarkValues *values, DeleteMark *best)
{
    const bool is_status =
        column_is_named(values->column, NAMED_STATUS) || column_is_named(values->column, NAMED_DELETE_MARK);
    for (int null_is_live = 0; null_is_live < 2; null_is_live++) {
        for (size_t i = 0; i < G_N_ELEMENTS(live_words); i++)
            if (has_word(values->present, live_words[i]))
                try_test(sample, SOURCE, values, (MarkTest){MARK_UNLESS_WORD, live_words[i], null_is_live}, best);
        if (column_is_named(values->column, NAMED_DELETE_MARK) && has_word(values->present, "2")) /* 1 yes, 2 no */
            try_test(sample, SOURCE, values, (MarkTest){MARK_UNLESS_WORD, "2", null_is_live}, best);
        for (size_t i = 0; i < G_N_ELEMENTS(dead_words); i++)
            if (is_status || strlen(dead_words[i]) > 2)
                try_test(sample, SOURCE, values, (MarkTest){MARK_IF_WORD, dead_words[i], null_is_live}, best);
    }
}

/* In the order of numbers, if they are. */
static int compare_keys(const TableSample *sample, const SampledRow *first, const SampledRow *second)
{
    g_autofree char *one = value_to_text(&first->cells[sample->key.columns[SOURCE][0]]);
    g_autofree char *other = value_to_text(&second->cells[sample->key.columns[SOURCE][0]]);
    return strlen(one) != strlen(other) ? (int)strlen(one) - (int)strlen(other) : strcmp(one, other);
}

static bool lie_among(const TableSample *sample, const GPtrArray *absent, const GPtrArray *present)
{
    guint first = 0;
    guint last = 0;
    for (guint i = 1; i < absent->len; i++) {
        first = compare_keys(sample, absent->pdata[i], absent->pdata[first]) < 0 ? i : first;
        last = compare_keys(sample, absent->pdata[i], absent->pdata[last]) > 0 ? i : last;
    }
    for (guint i = 0; i < present->len && absent->len > 0; i++)
        if (compare_keys(sample, present->pdata[i], absent->pdata[first]) >= 0 &&
            compare_keys(sample, present->pdata[i], absent->pdata[last]) <= 0)
            return true;
    return false;
}

DeleteMark delete_mark_find(const TableSample *sample, Side side, const GPtrArray *absent, const GPtrArray *present)
{
    DeleteMark best = {0};
    const bool are_scattered = side == TARGET || lie_among(sample, absent, present);
    for (guint i = 0; i < sample_width(sample, side) && absent->len > 0; i++) {
        const DbColumn *column = sample_column(sample, side, i);
        if (!column_name_is_printable(column) || strpbrk(column->name, "{}") ||
            (side == TARGET && !sample_is_spare(sample, i)))
            continue;
        g_autoptr(GPtrArray) absent_texts = read_texts(absent, i, column);
        g_autoptr(GPtrArray) present_texts = read_texts(present, i, column);
        const MarkValues values = {column, absent, absent_texts, present_texts, are_scattered};
        TimeColumn time;
        const bool may_be_a_time =
            time_column_detect(sample->sides[side], i, absent, &time) || column_is_named(column, NAMED_DELETE_MARK);
        if (side == SOURCE)
            try_words(sample, &values, &best);
        if (side == SOURCE && may_be_a_time)
            try_test(sample, side, &values, (MarkTest){.kind = MARK_IF_SET, .null_is_live = true}, &best);
        if (side == TARGET || may_be_a_time)
            try_test(sample, side, &values, (MarkTest){.kind = MARK_IF_TRUE, .null_is_live = true}, &best);
    }
    return best;
}

DeleteMark delete_mark_find_second(const TableSample *sample, const DeleteMark *first, const GPtrArray *present)
{
    const DeleteMark none = {0};
    const DeleteMark mark = first->is_certain ? delete_mark_find(sample, SOURCE, first->unmarked, present) : none;
    const bool holds =
        mark.is_certain && mark.present == 0 && (mark.is_named || column_is_named(mark.column, NAMED_TEST_MARK));
    return holds ? mark : none;
}

/* Keywords with an underscore begin with a few known words. */
const char *sample_sql_name(const TableSample *sample, const DbColumn *column)
{
    const SampledSide *source = sample->sides[SOURCE];
    const bool is_plain =
        strstr("postgresql mysql sqlite", sampled_side_engine(source)) &&
        g_regex_match_simple("^((is|del|deleted|create|created|update|updated|gmt)_[a-z0-9_]+|deleted)$", column->name,
                             G_REGEX_RAW, 0);
    g_autofree char *quoted = sql_name(sampled_relation(source)->dialect, column->name);
    return findings_text(sample->findings, "%s", is_plain ? column->name : quoted);
}
