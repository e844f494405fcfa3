#include "service/reports/terminal/summary.h"

#include "common/format.h"
#include "common/grid.h"
#include "common/units.h"
#include "service/reports/terminal/details.h"

enum { UNEVENTFUL_LINES = 25, TABLES_IN_DETAIL = 12, NOTES_SHOWN = 20, NAMES_IN_A_LINE = 3, NAME_WIDTH = 48 };

const char *summary_word(Status status, Severity severity)
{
    return status >= STATUS_ERROR || severity == SEVERITY_NONE ? status_name(status) : severity_name(severity);
}

Style summary_style(Status status, Severity severity)
{
    if (status == STATUS_ERROR)
        return STYLE_BAD;
    return status == STATUS_WAITING && severity == SEVERITY_NONE ? STYLE_DIM : severity_style(severity);
}

static bool is_uneventful(const TableResult *result)
{
    return result->severity == SEVERITY_NONE && (result->status == STATUS_MATCH || result->status == STATUS_WAITING);
}

static void add_count(Grid *grid, Style style, int64_t count, bool at_least)
{
    if (count == COUNT_UNKNOWN)
        grid_add_text(grid, style, NULL);
    else
        grid_add(grid, count ? style : STYLE_DIM, "%s%s", at_least ? "≥" : "", show_count(count).text);
}

static void add_line(Grid *grid, const TableResult *result)
{
    Style style = summary_style(result->status, result->severity);
    g_autofree char *name = terminal_clip(result->table, NAME_WIDTH);
    g_autofree char *time = result->method ? duration_text(result->elapsed) : NULL;
    grid_add_text(grid, style, summary_word(result->status, result->severity));
    grid_add_text(grid, is_uneventful(result) ? STYLE_PLAIN : STYLE_BOLD, name);
    grid_add_text(grid, STYLE_PLAIN, result->partition);
    grid_add_text(grid, STYLE_PLAIN, g_strcmp0(result->method, "schema") == 0 ? "schema" : level_name(result->level));
    for (Side side = SOURCE; side < SIDES; side++)
        add_count(grid, STYLE_PLAIN, result->rows.side[side], false);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        add_count(grid, style, result->rows.kind[kind], result->lower_bounds);
    add_count(grid, STYLE_PLAIN, result->rows.in_flight > 0 ? result->rows.in_flight : COUNT_UNKNOWN, false);
    grid_add_text(grid, STYLE_DIM, time);
}

static void print_lines(const GPtrArray *results, bool everything)
{
    g_autoptr(Grid) grid = grid_new("RESULT", "TABLE", "PARTITION", "LEVEL", ">SOURCE", ">TARGET", ">MISSING", ">EXTRA",
                                    ">CHANGED", ">IN FLIGHT", ">TIME", NULL);
    guint quiet = 0;
    for (guint i = 0; i < results->len; i++)
        if (everything || !is_uneventful(results->pdata[i]) || ++quiet <= UNEVENTFUL_LINES)
            add_line(grid, results->pdata[i]);
    grid_print(grid, stdout, 0);
    if (quiet > UNEVENTFUL_LINES)
        terminal_print(stdout, STYLE_DIM, "… and %u more with nothing wrong\n", quiet - UNEVENTFUL_LINES);
}

/* The message of a result that has nothing else to show: an error, or why it waits. Else NULL. */
static const char *only_message(const TableResult *result)
{
    if (result->status == STATUS_ERROR)
        return result->error;
    const GPtrArray *messages = result->findings->len ? result->findings : result->notes;
    return result->status == STATUS_WAITING && messages->len ? messages->pdata[0] : NULL;
}

static void print_names(const GPtrArray *results, Style style)
{
    for (guint i = 0; i < MIN(results->len, NAMES_IN_A_LINE); i++) {
        const TableResult *result = results->pdata[i];
        terminal_print(stdout, style, "%s%s%s%s", i ? ", " : "", result->table, result->partition ? " " : "",
                       result->partition ? result->partition : "");
    }
    if (results->len > NAMES_IN_A_LINE)
        terminal_print(stdout, style, " and %u more", results->len - NAMES_IN_A_LINE);
}

/* Tables that failed or wait for one reason share one message. */
static void print_group(const GPtrArray *group)
{
    const TableResult *first = group->pdata[0];
    putchar('\n');
    print_names(group, STYLE_BOLD);
    terminal_print(stdout, summary_style(first->status, first->severity), "  %s\n",
                   summary_word(first->status, first->severity));
    terminal_print(stdout, STYLE_PLAIN, "  %s\n", only_message(first));
}

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

/* True for the first result with that message. */
static bool groups_add(GHashTable *groups, const char *message, TableResult *result)
{
    bool first = !g_hash_table_contains(groups, message);
    if (first)
        g_hash_table_insert(groups, (char *)message, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(groups, message), result);
    return first;
}

/* A note that several matching tables share is printed once, after their names. */
static void print_shared_notes(const GPtrArray *results)
{
    g_autoptr(GHashTable) groups = groups_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    for (guint i = 0; i < results->len; i++) {
        TableResult *result = results->pdata[i];
        for (guint j = 0; j < result->notes->len; j++)
            if (groups_add(groups, result->notes->pdata[j], result))
                g_ptr_array_add(notes, result->notes->pdata[j]);
    }
    for (guint i = 0; i < MIN(notes->len, NOTES_SHOWN); i++) {
        fputs(i == 0 ? "\n" : "", stdout);
        print_names(g_hash_table_lookup(groups, notes->pdata[i]), STYLE_PLAIN);
        terminal_print(stdout, STYLE_DIM, ": %s\n", (const char *)notes->pdata[i]);
    }
    if (notes->len > NOTES_SHOWN)
        terminal_print(stdout, STYLE_DIM, "… and %u more notes, which --verbose shows\n", notes->len - NOTES_SHOWN);
}

static bool has_details(const TableResult *result, bool alone)
{
    bool about_schema = alone || g_strcmp0(result->method, "schema") == 0;
    for (guint i = 0; i < result->schema->len; i++)
        about_schema |= strcmp(((const SchemaFinding *)result->schema->pdata[i])->aspect, "narrow") == 0;
    return !is_uneventful(result) || (alone && result->notes->len > 0) || (about_schema && result->schema->len > 0);
}

void summary_print(const GPtrArray *results, bool everything)
{
    print_lines(results, everything);
    g_autoptr(GHashTable) groups = groups_new();
    for (guint i = 0; i < results->len; i++)
        if (only_message(results->pdata[i]))
            groups_add(groups, only_message(results->pdata[i]), results->pdata[i]);
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    guint detailed = 0;
    for (guint i = 0; i < results->len; i++) {
        TableResult *result = results->pdata[i];
        const GPtrArray *group = only_message(result) ? g_hash_table_lookup(groups, only_message(result)) : NULL;
        if (group && group->pdata[0] == result)
            print_group(group);
        else if (!group && !everything && !has_details(result, results->len == 1))
            g_ptr_array_add(plain, result);
        else if (!group && (everything || g_strcmp0(result->method, "schema") == 0 || ++detailed <= TABLES_IN_DETAIL))
            details_print(result, everything);
    }
    if (detailed > TABLES_IN_DETAIL)
        terminal_print(stdout, STYLE_DIM, "\n%u more have details, which --verbose and --format json show.\n",
                       detailed - TABLES_IN_DETAIL);
    print_shared_notes(plain);
}

char *summary_totals(const GPtrArray *results)
{
    static const char *const words[] = {"critical", "error", "warning", "minor", "differ", "waiting", "match"};
    GString *text = g_string_new(NULL);
    for (size_t word = 0; word < G_N_ELEMENTS(words); word++) {
        guint count = 0;
        for (guint i = 0; i < results->len; i++) {
            const TableResult *result = results->pdata[i];
            count += strcmp(summary_word(result->status, result->severity), words[word]) == 0;
        }
        bool plural = count > 1 && (strcmp(words[word], "error") == 0 || strcmp(words[word], "warning") == 0);
        if (count)
            g_string_append_printf(text, "%s%u %s%s", text->len ? ", " : "", count, words[word], plural ? "s" : "");
    }
    return g_string_free(text, false);
}

Style severity_style(Severity severity)
{
    static const Style styles[] = {STYLE_GOOD, STYLE_NOTICE, STYLE_WARNING, STYLE_BAD};
    return styles[severity];
}
