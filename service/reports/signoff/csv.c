#include "service/reports/signoff/csv.h"

#include "service/reports/diff_highlight.h"
#include "service/reports/formatting.h"

/* Excel reads UTF-8 only after a byte order mark. */
#define HEADING "\xEF\xBB\xBFtable,partition,kind,in_flight,shard,key,column,source,target\r\n"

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

static void add_line(GString *out, const TableResult *result, const Difference *row, const ColumnDifference *column)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; row->key && i < row->key->len; i++) {
        const Field *field = row->key->pdata[i];
        append_item(key, ", ", "%s=%s", field->name, field->value ? field->value : "NULL");
    }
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
    g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
}

static void write_result(FILE *out, const TableResult *result)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_auto(DifferenceReader) reader = difference_reader(result->difference_list);
    for (const Difference *row = NULL; (row = difference_reader_next(&reader));) {
        for (guint i = 0; i < MAX(row->columns->len, 1); i++) {
            add_line(g_string_truncate(line, 0), result, row, row->columns->len ? row->columns->pdata[i] : NULL);
            fputs(line->str, out);
        }
    }
}

void report_write_csv(FILE *out, const Report *report)
{
    fputs(HEADING, out);
    for (guint i = 0; i < report->results->len; i++)
        write_result(out, report->results->pdata[i]);
}
