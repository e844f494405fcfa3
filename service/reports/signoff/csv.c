#include "service/reports/signoff/csv.h"

#include "checks/model/result_spool.h"
#include "service/reports/diff_highlight.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"

#include <inttypes.h>

/* Excel reads UTF-8 only after a byte order mark. */
#define HEADING "\xEF\xBB\xBFtable,partition,kind,in_flight,shard,key,column,source,target"

#define RULE_HEADING ",rule,failing,share,origin"
enum { RULE_COLUMNS = 4 };

/* These columns are there only if a line needs them, so that any other file keeps its released form. */
typedef struct {
    bool rules;
    bool waived;
} OptionalColumns;

enum { SPREADSHEET_DIGITS = 15 };

static bool starts_formula(const char *text)
{
    while (*text && !strchr("\t\r\n", *text) &&
           (*text == ' ' || *text == '"' || char_is_invisible(g_utf8_get_char(text))))
        text = g_utf8_next_char(text);
    return *text && g_utf8_strchr("=+-@＝＋－＠", -1, g_utf8_get_char(text));
}

/* The digits of a plain decimal number; 0 for any other text. */
static size_t count_digits(const char *text)
{
    text += *text == '-';
    size_t whole = strspn(text, "0123456789");
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    return whole && !text[whole + (fraction ? fraction + 1 : 0)] ? whole + fraction : 0;
}

/* Whether a spreadsheet would run it, or drop its leading zeros or last digits. */
static bool needs_apostrophe(const char *text)
{
    size_t digits = count_digits(text);
    if (digits)
        return digits > SPREADSHEET_DIGITS || (text[0] == '0' && g_ascii_isdigit(text[1]));
    return starts_formula(text) || (*text && strchr("'\t\r\n", *text)) || strcmp(text, "NULL") == 0;
}

/* Where Excel's separator is the semicolon, it disregards these quotes, and a cell can begin inside the text. */
static void add_cell(GString *out, const char *text)
{
    g_string_append(out, text && needs_apostrophe(text) ? "\"'" : "\"");
    for (const char *at = text ? text : ""; *at; at++) {
        g_string_append_c(out, *at);
        if (*at == '"')
            g_string_append_c(out, '"');
        else if (strchr(";\t\r\n", *at) && starts_formula(at + 1))
            g_string_append_c(out, '\'');
    }
    g_string_append(out, "\",");
}

/* Ends the line and writes it, which leaves it empty. */
static void write_line(FILE *out, GString *line)
{
    g_string_append(g_string_truncate(line, line->len - 1), "\r\n");
    fputs(line->str, out);
    g_string_truncate(line, 0);
}

static GString *key_text(const GPtrArray *key)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; key && i < key->len; i++) {
        const Field *field = key->pdata[i];
        append_item(text, ", ", "%s=%s", field->name, field->value ? field->value : "NULL");
    }
    return text;
}

static void add_difference(GString *out, const TableResult *result, const Difference *row,
                           const ColumnDifference *column)
{
    g_autoptr(GString) key = key_text(row->key);
    const char *cells[] = {
        result->table, result->partition, difference_kind_name(row->kind), row->in_flight ? "yes" : "no",
        row->shard,    key->str,          column ? column->name : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        add_cell(out, cells[i]);
    for (Side side = SOURCE; side < SIDES; side++) {
        bool has_value = column && row->kind != (side == SOURCE ? ROW_EXTRA : ROW_MISSING);
        if (has_value && !column->value[side])
            g_string_append(out, "NULL,");
        else
            add_cell(out, has_value ? column->value[side] : NULL);
    }
}

static void write_differences(FILE *out, const TableResult *result, OptionalColumns with)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_auto(DifferenceReader) reader = difference_reader(result->difference_list);
    for (const Difference *row = NULL; (row = difference_reader_next(&reader));) {
        for (guint i = 0; i < MAX(row->columns->len, 1); i++) {
            add_difference(line, result, row, row->columns->len ? row->columns->pdata[i] : NULL);
            for (guint cell = 0; with.rules && cell < RULE_COLUMNS; cell++)
                add_cell(line, NULL);
            if (with.waived)
                add_cell(line, row->waived ? "yes" : "no");
            write_line(out, line);
        }
    }
}

/* A line for each key of its sample, or one with no key. */
static void write_rule(FILE *out, const TableResult *result, const RuleResult *rule, OptionalColumns with)
{
    g_autofree char *failing = g_strdup_printf("%" PRId64, rule->failing);
    char share[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (rule_has_share(rule->kind, rule->rows))
        g_ascii_formatd(share, sizeof share, "%.6g", (double)rule->failing / (double)rule->rows);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < MAX(rule->keys->len, 1); i++) {
        g_autoptr(GString) key = key_text(rule->keys->len ? rule->keys->pdata[i] : NULL);
        const char *cells[] = {result->table,
                               result->partition,
                               "broken_rule",
                               "no",
                               NULL,
                               key->str,
                               NULL,
                               NULL,
                               NULL,
                               rule->name,
                               failing,
                               share,
                               rule_origin_name(rule->origin)};
        for (size_t cell = 0; cell < G_N_ELEMENTS(cells); cell++)
            add_cell(line, cells[cell]);
        if (with.waived)
            add_cell(line, "no");
        write_line(out, line);
    }
}

static void write_broken_rules(FILE *out, const TableResult *summary, OptionalColumns with)
{
    g_autoptr(TableResult) result = result_copy(summary);
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_BROKEN)
            write_rule(out, result, rule, with);
    }
}

void report_write_csv(FILE *out, const Report *report)
{
    OptionalColumns with = {.rules = results_count_broken_rules(report->results).rules > 0};
    for (guint i = 0; i < report->results->len; i++)
        with.waived = with.waived || ((const TableResult *)report->results->pdata[i])->rows.waived > 0;
    fprintf(out, HEADING "%s%s\r\n", with.rules ? RULE_HEADING : "", with.waived ? ",waived" : "");
    for (guint i = 0; i < report->results->len; i++) {
        write_differences(out, report->results->pdata[i], with);
        if (with.rules)
            write_broken_rules(out, report->results->pdata[i], with);
    }
}
