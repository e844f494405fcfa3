#include "service/reports/terminal/summary.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"
#include "common/format.h"
#include "common/grid.h"
#include "common/units.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"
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

/* What the counts of its line cannot show. */
static void add_remark(Grid *grid, Style style, const TableResult *summary)
{
    g_autoptr(TableResult) result = result_copy(summary);
    const guint broken = rule_results_count(result->rules, RULE_BROKEN);
    const guint waiting = rule_results_count(result->rules, RULE_WAITING);
    g_autoptr(GString) remark = g_string_new(NULL);
    if (broken)
        append_item(remark, "; ", "%s", count_with_noun(broken, "broken rule").text);
    if (waiting)
        append_item(remark, "; ", "%s waiting", count_with_noun(waiting, "rule").text);
    if (result->waivers->len > 1) {
        append_item(remark, "; ", "%s", count_with_noun(result->waivers->len, "waiver").text);
    } else if (result->waivers->len == 1) {
        g_autofree char *subject = waiver_subject(result->waivers->pdata[0]);
        append_item(remark, "; ", "waived: %s", subject);
    }
    for (guint i = 0; i < result->causes->len; i++) {
        const Cause *cause = result->causes->pdata[i];
        if (cause_is_learned(cause) && result_find_cause(result, cause->code) == cause)
            append_item(remark, "; ", "%s", cause->code);
    }
    grid_add_text(grid, result->severity ? style : STYLE_PLAIN, remark->len ? remark->str : NULL);
}

static void add_line(Grid *grid, const TableResult *result)
{
    Style style = summary_style(result->status, result->severity);
    g_autofree char *name = terminal_clip(result->table, NAME_WIDTH);
    g_autofree char *time = result->method ? duration_text(result->elapsed) : NULL;
    grid_add_text(grid, style, summary_word(result->status, result->severity));
    grid_add_text(grid, is_uneventful(result) ? STYLE_PLAIN : STYLE_BOLD, name);
    grid_add_text(grid, STYLE_PLAIN, result->partition);
    grid_add_text(grid, STYLE_PLAIN, display_depth(result->method, result->level));
    for (Side side = SOURCE; side < SIDES; side++)
        add_count(grid, STYLE_PLAIN, result->rows.side[side], false);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        add_count(grid, style, result->rows.kind[kind], result->lower_bounds);
    add_count(grid, STYLE_PLAIN, result->rows.in_flight > 0 ? result->rows.in_flight : COUNT_UNKNOWN, false);
    add_count(grid, STYLE_PLAIN, result->rows.waived > 0 ? result->rows.waived : COUNT_UNKNOWN, false);
    grid_add_text(grid, STYLE_DIM, time);
    add_remark(grid, style, result);
}

static bool rests_on_waivers(const TableResult *summary)
{
    g_autoptr(TableResult) result = result_copy(summary);
    return result->waivers->len > 0;
}

static void print_lines(const GPtrArray *results, bool everything)
{
    g_autoptr(Grid) grid = grid_new("RESULT", "TABLE", "PARTITION", "LEVEL", ">SOURCE", ">TARGET", ">MISSING", ">EXTRA",
                                    ">CHANGED", ">IN FLIGHT", ">WAIVED", ">TIME", "REMARK", NULL);
    guint quiet = 0;
    for (guint i = 0; i < results->len; i++)
        if (everything || !is_uneventful(results->pdata[i]) || rests_on_waivers(results->pdata[i]) ||
            ++quiet <= UNEVENTFUL_LINES)
            add_line(grid, results->pdata[i]);
    grid_print(grid, stdout, 0);
    if (quiet > UNEVENTFUL_LINES)
        terminal_print(stdout, STYLE_DIM, "… and %u more with nothing wrong\n", quiet - UNEVENTFUL_LINES);
}

/* The message of a result that has nothing else to show: an error, or why it waits. Else NULL. */
static char *only_message(const TableResult *summary)
{
    if (summary->status != STATUS_WAITING)
        return summary->status == STATUS_ERROR ? g_strdup(summary->error) : NULL;
    g_autoptr(TableResult) result = result_copy(summary);
    const GPtrArray *messages = result->findings->len ? result->findings : result->notes;
    return messages->len ? g_strdup(messages->pdata[0]) : NULL;
}

/* The results that share a message. */
typedef struct {
    char *message;
    guint count;
    const TableResult *first[NAMES_IN_A_LINE];
} MessageGroup;

static void print_names(const MessageGroup *group, Style style)
{
    for (guint i = 0; i < MIN(group->count, NAMES_IN_A_LINE); i++) {
        const TableResult *result = group->first[i];
        terminal_print(stdout, style, "%s%s%s%s", i ? ", " : "", result->table, result->partition ? " " : "",
                       result->partition ? result->partition : "");
    }
    if (group->count > NAMES_IN_A_LINE)
        terminal_print(stdout, style, " and %u more", group->count - NAMES_IN_A_LINE);
}

/* Tables that failed or wait for one reason share one message. */
static void print_group(const MessageGroup *group)
{
    const TableResult *first = group->first[0];
    putchar('\n');
    print_names(group, STYLE_BOLD);
    terminal_print(stdout, summary_style(first->status, first->severity), "  %s\n",
                   summary_word(first->status, first->severity));
    terminal_print(stdout, STYLE_PLAIN, "  %s\n", group->message);
}

/* From a message to its MessageGroup. */
static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static MessageGroup *groups_add(GHashTable *groups, const char *message, const TableResult *result)
{
    MessageGroup *group = g_hash_table_lookup(groups, message);
    if (!group) {
        group = g_new(MessageGroup, 1);
        *group = (MessageGroup){.message = g_strdup(message)};
        g_hash_table_insert(groups, group->message, group);
    }
    if (group->count < NAMES_IN_A_LINE)
        group->first[group->count] = result;
    group->count++;
    return group;
}

/* A note that several matching tables share is printed once, after their names. */
static void print_shared_notes(const GPtrArray *results)
{
    g_autoptr(GHashTable) groups = groups_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new(); /* MessageGroup, as they first appear */
    for (guint i = 0; i < results->len; i++) {
        g_autoptr(TableResult) result = result_copy(results->pdata[i]);
        for (guint j = 0; j < result->notes->len; j++) {
            MessageGroup *group = groups_add(groups, result->notes->pdata[j], results->pdata[i]);
            if (group->count == 1)
                g_ptr_array_add(notes, group);
        }
    }
    for (guint i = 0; i < MIN(notes->len, NOTES_SHOWN); i++) {
        const MessageGroup *group = notes->pdata[i];
        fputs(i == 0 ? "\n" : "", stdout);
        print_names(group, STYLE_PLAIN);
        terminal_print(stdout, STYLE_DIM, ": %s\n", group->message);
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
    g_autoptr(GPtrArray) group_of = g_ptr_array_new(); /* by result: a MessageGroup, or NULL */
    for (guint i = 0; i < results->len; i++) {
        g_autofree char *message = only_message(results->pdata[i]);
        g_ptr_array_add(group_of, message ? groups_add(groups, message, results->pdata[i]) : NULL);
    }
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    guint detailed = 0;
    for (guint i = 0; i < results->len; i++) {
        const MessageGroup *group = group_of->pdata[i];
        if (group && group->first[0] == results->pdata[i])
            print_group(group);
        if (group)
            continue;
        g_autoptr(TableResult) result = result_copy(results->pdata[i]);
        if (!everything && !has_details(result, results->len == 1))
            g_ptr_array_add(plain, results->pdata[i]);
        else if (everything || g_strcmp0(result->method, "schema") == 0 || ++detailed <= TABLES_IN_DETAIL)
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
    const guint broken = results_count_broken_rules(results).rules;
    if (broken)
        append_item(text, "; ", "%s", count_with_noun(broken, "broken rule").text);
    return g_string_free(text, false);
}

Style severity_style(Severity severity)
{
    static const Style styles[] = {STYLE_GOOD, STYLE_NOTICE, STYLE_WARNING, STYLE_BAD};
    return styles[severity];
}
