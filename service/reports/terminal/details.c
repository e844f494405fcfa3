#include "service/reports/terminal/details.h"

#include "alerting/quality.h"
#include "common/format.h"
#include "common/grid.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"
#include "service/reports/terminal/summary.h"

#include <inttypes.h>

enum {
    LABEL_WIDTH = 9,
    TEXT_WIDTH = 100,
    VALUE_WIDTH = 40,
    CONTEXT_BEFORE = 12, /* characters shown before the first that differs */
    SHORT_LIMIT = 5,
    VERBOSE_LIMIT = 50,
};

/* Lines under a label, which only the first of them shows. */
typedef struct {
    const char *label;
    guint limit;
    guint count;
} LabelledLines;

/* Where to end the line that begins at `text`: at the last space that fits, else at the first. A list of
 * column rules is there to be pasted, and so stays whole. */
static const char *line_end(const char *text)
{
    const char *end = NULL;
    size_t width = 0;
    bool in_rules = false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        in_rules = g_str_has_prefix(at, "--columns ") || g_str_has_prefix(at, "columns = (") ||
                   (in_rules && !g_str_has_prefix(at, "})"));
        width += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
        if (width > TEXT_WIDTH && end)
            return end;
        if (*at == ' ' && at > text && !in_rules)
            end = at;
    }
    return text + strlen(text);
}

G_GNUC_PRINTF(3, 4) static void print_line(LabelledLines *lines, Style style, const char *format, ...)
{
    if (++lines->count > lines->limit)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = terminal_safe(raw);

    /* In a log or a pipe, a message stays on one line, where it can be searched for. */
    bool wraps = terminal_is_interactive(stdout);
    for (const char *line = text; *line;) {
        const char *end = wraps ? line_end(line) : line + strlen(line);
        terminal_print(stdout, STYLE_DIM, "  %-*s", LABEL_WIDTH, lines->count == 1 && line == text ? lines->label : "");
        terminal_print(stdout, style, "%.*s\n", (int)(end - line), line);
        line = end + (*end == ' ');
    }
}

static void print_omitted(int64_t shown, int64_t total)
{
    if (total > shown)
        terminal_print(stdout, STYLE_DIM, "  %-*s… and %s more\n", LABEL_WIDTH, "", show_count(total - shown).text);
}

static void print_texts(const char *label, const GPtrArray *texts, Style style)
{
    LabelledLines lines = {.label = label, .limit = VERBOSE_LIMIT};
    for (guint i = 0; i < texts->len; i++)
        print_line(&lines, style, "%s", (const char *)texts->pdata[i]);
    print_omitted(lines.limit, lines.count);
}

/* Quoted if it is empty, begins or ends in a space, or reads NULL. A long one starts near where `other` differs. */
static void append_value(GString *out, const char *value, const char *other)
{
    if (!value) {
        g_string_append(out, "NULL");
        return;
    }
    const char *start = value;
    if (other && terminal_width(value) > VALUE_WIDTH) {
        size_t same = 0;
        while (value[same] && value[same] == other[same])
            same++;
        for (start = value + same; start > value && (value + same - start < CONTEXT_BEFORE || (*start & 0xC0) == 0x80);)
            start--;
    }
    bool quoted = !*value || *value == ' ' || g_str_has_suffix(value, " ") || strcmp(value, "NULL") == 0;
    g_autofree char *clipped = terminal_clip(start, VALUE_WIDTH);
    g_string_append_printf(out, "%s%s%s%s", quoted ? "\"" : "", start > value ? "…" : "", clipped, quoted ? "\"" : "");
}

static void append_pair(GString *out, char *const value[SIDES])
{
    append_value(out, value[SOURCE], value[TARGET]);
    g_string_append(out, " → ");
    append_value(out, value[TARGET], value[SOURCE]);
}

static void append_fields(GString *out, const GPtrArray *fields)
{
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        g_string_append_printf(out, "%s%s=", i ? ", " : "", field->name);
        append_value(out, field->value, NULL);
    }
}

/* Keys of one column share a line. Masked keys look alike, and are shown once. */
static void print_keys(const RuleResult *rule, guint limit)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(0, g_free, true);
    bool one_column = true;
    for (guint i = 0; i < rule->keys->len; i++) {
        const GPtrArray *key = rule->keys->pdata[i];
        g_autoptr(GString) text = g_string_new(NULL);
        append_fields(text, key);
        one_column = one_column && key->len == 1;
        if (!g_ptr_array_find_with_equal_func(texts, text->str, g_str_equal, NULL))
            g_ptr_array_add(texts, g_strdup(text->str));
    }
    LabelledLines lines = {.label = rule->kind == RULE_SQL ? "  rows" : "  keys", .limit = limit};
    const bool has_more = rule->keys->len == RULE_SAMPLE_KEYS && rule->failing > RULE_SAMPLE_KEYS;
    if (one_column && texts->len > 0) {
        g_autofree char *line = g_strjoinv("; ", (char **)texts->pdata);
        print_line(&lines, STYLE_PLAIN, "%s%s", line, has_more ? "; …" : "");
        return;
    }
    for (guint i = 0; i < texts->len; i++)
        print_line(&lines, STYLE_PLAIN, "%s", (const char *)texts->pdata[i]);
    if (lines.count > limit || has_more)
        print_omitted(MIN(lines.count, limit), MAX(rule->failing, lines.count));
}

/* Each broken rule is a finding, which its keys follow. */
static void print_findings(const TableResult *result, bool everything)
{
    LabelledLines lines = {.label = "found", .limit = everything ? G_MAXUINT : VERBOSE_LIMIT};
    const guint shown = MIN(result->findings->len, lines.limit);
    for (guint i = 0; i < shown; i++) {
        const char *finding = result->findings->pdata[i];
        print_line(&lines, STYLE_PLAIN, "%s", finding);
        const RuleResult *rule = result_rule_of_finding(result, finding);
        if (!rule || rule->keys->len == 0)
            continue;
        print_keys(rule, everything ? RULE_SAMPLE_KEYS : SHORT_LIMIT);
        lines.count = 0; /* so the next finding has the label again */
    }
    print_omitted(shown, result->findings->len);
}

static void print_passed_rules(const GPtrArray *rules)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++) {
        const RuleResult *rule = rules->pdata[i];
        if (rule->status == RULE_PASSED)
            append_item(names, "; ", "%s", rule->name);
    }
    print_line(&(LabelledLines){.label = "passed", .limit = 1}, STYLE_DIM, "%s", names->str);
}

static bool is_a_finding(const TableResult *result, const char *text)
{
    return g_ptr_array_find_with_equal_func(result->findings, text, g_str_equal, NULL);
}

static void print_causes(const TableResult *result)
{
    const GPtrArray *causes = result->causes;
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = causes->pdata[i];
        bool already_shown = is_a_finding(result, cause->evidence);
        print_line(&(LabelledLines){.label = "cause", .limit = 1}, STYLE_PLAIN, "%s%s%s", cause->code,
                   already_shown ? "" : ": ", already_shown ? "" : cause->evidence);
        print_line(&(LabelledLines){.label = "next", .limit = 1}, STYLE_BOLD, "%s", cause->next);
    }
}

static void print_counts(const char *label, const GPtrArray *counts, guint limit)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < MIN(counts->len, limit); i++) {
        const NamedCount *count = counts->pdata[i];
        g_string_append_printf(line, "%s%s (%s)", i ? ", " : "", count->name, show_count(count->rows).text);
    }
    if (counts->len > limit)
        g_string_append_printf(line, " and %u more", counts->len - limit);
    print_line(&(LabelledLines){.label = label, .limit = 1}, STYLE_PLAIN, "%s", line->str);
}

static void print_metrics(const TableResult *result, bool everything)
{
    const GPtrArray *metrics = result->metrics;
    /* The table's line has the counts, and that the sides differ is all that a digest says. */
    static const char *const said_elsewhere[] = {"rows", "distinct_keys", "digest", NULL};
    LabelledLines lines = {.label = "metrics", .limit = everything ? VERBOSE_LIMIT : SHORT_LIMIT};
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        bool equal = g_strcmp0(metric->value[SOURCE], metric->value[TARGET]) == 0;
        const bool is_minor_detail =
            equal || g_strv_contains(said_elsewhere, metric->name) || metric_null_count_column(metric);
        if (!display_shows_metric(result, metric) || (is_minor_detail && !everything))
            continue;
        g_autoptr(GString) line = g_string_new(metric->name);
        g_string_append(line, metric->group ? " for " : "");
        append_fields(line, metric->group);
        g_string_append(line, ": ");
        append_pair(line, metric->value);
        print_line(&lines, equal ? STYLE_DIM : STYLE_PLAIN, "%s", line->str);
    }
    print_omitted(lines.limit, lines.count);
}

static void append_columns(GString *line, const Difference *difference)
{
    guint count = difference->columns ? difference->columns->len : 0;
    for (guint i = 0; i < MIN(count, SHORT_LIMIT); i++) {
        const ColumnDifference *column = difference->columns->pdata[i];
        g_string_append_printf(line, "%s%s", i ? "; " : "", column->name);
        g_string_append(line, difference->kind == ROW_CHANGED ? ": " : "=");
        if (difference->kind == ROW_CHANGED)
            append_pair(line, column->value);
        else
            append_value(line, column->value[difference->kind == ROW_MISSING ? SOURCE : TARGET], NULL);
    }
    if (count > SHORT_LIMIT)
        g_string_append_printf(line, "; and %u more", count - SHORT_LIMIT);
}

static void add_row(Grid *grid, const Difference *difference, bool first)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) columns = g_string_new(NULL);
    append_fields(key, difference->key);
    append_columns(columns, difference);
    grid_add(grid, STYLE_DIM, "%-*s", LABEL_WIDTH - 2, first ? "rows" : "");
    grid_add(grid, STYLE_PLAIN, "%s%s", difference_kind_name(difference->kind),
             difference->in_flight ? ", in flight"
             : difference->waived  ? ", waived"
                                   : "");
    grid_add_text(grid, STYLE_PLAIN, difference->shard);
    grid_add_text(grid, STYLE_PLAIN, key->str);
    grid_add_text(grid, STYLE_PLAIN, columns->str);
}

static void print_rows(const TableResult *result, guint limit)
{
    int64_t total = 0;
    g_auto(DifferenceReader) picked = result_pick_differences(result, limit, &total);
    g_autoptr(Grid) grid = grid_new("", "", "", "", "", NULL);
    for (guint i = 0; i < picked.count; i++)
        add_row(grid, difference_reader_next(&picked), i == 0);
    grid_print(grid, stdout, 2);
    if (picked.count > 0)
        print_omitted(picked.count, total);
}

/* Harmless notes come last, and share one line unless they are what was asked for. */
static void print_schema(const TableResult *result, bool everything)
{
    const bool lists_all = everything || g_strcmp0(result->method, "schema") == 0;
    LabelledLines lines = {.label = "schema", .limit = lists_all ? G_MAXUINT : SHORT_LIMIT - 2};
    for (int rank = 0; rank < (lists_all ? 3 : 2); rank++) {
        for (guint i = 0; i < result->schema->len; i++) {
            const SchemaFinding *finding = result->schema->pdata[i];
            int own_rank = finding->differs ? 0 : 1 + display_is_harmless(finding);
            if (own_rank == rank && !is_a_finding(result, finding->message))
                print_line(&lines, rank == 2 ? STYLE_DIM : STYLE_PLAIN, "%s", finding->message);
        }
    }
    print_omitted(lines.limit, lines.count);
    g_autofree char *summary = lists_all ? NULL : display_harmless_summary(result);
    if (summary)
        print_line(&(LabelledLines){.label = lines.count ? "" : "schema", .limit = 1}, STYLE_DIM, "%s", summary);
}

static void print_heading(const TableResult *result)
{
    terminal_print(stdout, STYLE_BOLD, "\n%s%s%s", result->table, result->partition ? " " : "",
                   result->partition ? result->partition : "");
    terminal_print(stdout, summary_style(result->status, result->severity), "  %s",
                   summary_word(result->status, result->severity));
    if (result->differs_since && g_strcmp0(result->differs_since, result->partition) != 0)
        terminal_print(stdout, STYLE_PLAIN, "  differs since %s", result->differs_since);
    if (result->owner)
        terminal_print(stdout, STYLE_DIM, "  owner: %s", result->owner);
    putchar('\n');
}

void details_print(const TableResult *result, bool everything)
{
    print_heading(result);
    if (result->error)
        print_line(&(LabelledLines){.label = "error", .limit = 1}, STYLE_PLAIN, "%s", result->error);
    else
        print_findings(result, everything);
    print_causes(result);
    print_counts("columns", result->column_rows, everything ? VERBOSE_LIMIT : 2 * SHORT_LIMIT);
    if (everything || result->status == STATUS_DIFFER || result->rows.waived > 0) {
        print_metrics(result, everything);
        print_rows(result, everything ? VERBOSE_LIMIT : 2 * SHORT_LIMIT);
    }
    print_schema(result, everything);
    print_texts("note", result->notes, STYLE_DIM);
    if (!everything)
        return;
    print_passed_rules(result->rules);
    print_counts("shards", result->shard_rows, VERBOSE_LIMIT);
    for (Side side = SOURCE; side < SIDES; side++)
        if (result->relation[side])
            print_line(&(LabelledLines){.label = side_name(side), .limit = 1}, STYLE_DIM, "%s%s%s",
                       result->relation[side], result->filter[side] ? ", " : "",
                       result->filter[side] ? result->filter[side] : "");
}
