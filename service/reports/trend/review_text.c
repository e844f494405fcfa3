#include "service/reports/trend/review_text.h"

#include "checks/model/result_json.h"
#include "common/grid.h"
#include "common/terminal.h"
#include "service/reports/trend/table_days.h"

enum { SHORT_LIMIT = 5, SHORT_TABLE_LIMIT = 40, STRIP_DAYS = 31, NAME_WIDTH = 40 };

static void print_rest(size_t shown, size_t total)
{
    if (total > shown)
        terminal_print(stdout, STYLE_DIM, "  … and %zu more, which --verbose lists\n", total - shown);
}

/* A letter for each day: lower case if the problem has been fixed. */
static void add_strip(Grid *grid, const Trend *trend, const TableTrend *table)
{
    static const Style styles[] = {STYLE_DIM, STYLE_GOOD,    STYLE_NOTICE, STYLE_WARNING,
                                   STYLE_BAD, STYLE_WARNING, STYLE_BAD};
    g_autoptr(GString) strip = g_string_new(NULL);
    DayGrade worst = GRADE_UNCHECKED;
    for (guint i = trend->length - MIN(trend->length, STRIP_DAYS); i < trend->length; i++) {
        const TrendDay *day = &table->days[i];
        g_string_append_c(strip, (day->now == GRADE_MATCH ? "_.mlewc" : "_.MLEWC")[day->worst]);
        worst = MAX(worst, day->now);
    }
    grid_add_text(grid, styles[worst], strip->str);
}

static void print_tables(const Trend *trend, size_t limit)
{
    g_autoptr(GPtrArray) tables = review_worst_first(trend);
    g_autoptr(Grid) grid =
        grid_new("TABLE", trend->length > STRIP_DAYS ? "LAST 31 DAYS" : "DAYS", "LEVEL", "OWNER", "REASON", NULL);
    for (guint i = 0; i < MIN(tables->len, limit); i++) {
        const TableTrend *table = tables->pdata[i];
        g_autofree char *name = terminal_clip(table->id, NAME_WIDTH);
        grid_add_text(grid, STYLE_PLAIN, name);
        add_strip(grid, trend, table);
        grid_add_text(grid, STYLE_PLAIN, table->level);
        grid_add_text(grid, STYLE_PLAIN, table->owner);
        grid_add_text(grid, STYLE_DIM, table->config ? table->reason : "(not in the config)");
    }
    putchar('\n');
    grid_print(grid, stdout, 0);
    print_rest(limit, tables->len);
    terminal_print(stdout, STYLE_DIM,
                   ". match  M minor  W warning  C critical  E error  L late  _ not checked  (small letter: fixed)\n");
}

static void print_topic(const ReviewTopic *topic, const json_t *review, size_t limit)
{
    const json_t *items = json_object_get(review, topic->key);
    terminal_print(stdout, STYLE_BOLD, "\n%s", topic->title);
    terminal_print(stdout, STYLE_DIM, "%s\n", json_array_size(items) ? "" : ": none");
    const char *total = json_text_member(json_object_get(json_object_get(review, "totals"), "incidents"), "text");
    if (!topic->analyse && *total)
        terminal_print(stdout, STYLE_PLAIN, "  %s\n", total);
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    for (size_t i = 0; i < MIN(json_array_size(items), limit); i++) {
        grid_add_text(grid, STYLE_PLAIN, json_text_member(json_array_get(items, i), "table"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(json_array_get(items, i), "text"));
    }
    grid_print(grid, stdout, 2);
    print_rest(limit, json_array_size(items));
}

/* The limit is for each kind of advice. */
static void print_advice(const json_t *items, size_t limit)
{
    terminal_print(stdout, STYLE_BOLD, "\nAdvice");
    terminal_print(stdout, STYLE_DIM, "%s\n", json_array_size(items) ? "" : ": none");
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    size_t shown = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (i >= limit &&
            strcmp(json_text_member(item, "code"), json_text_member(json_array_get(items, i - limit), "code")) == 0)
            continue;
        shown++;
        grid_add_text(grid, STYLE_PLAIN, json_text_member(item, "table"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(item, "advice"));
        grid_add_text(grid, STYLE_PLAIN, NULL);
        grid_add_text(grid, STYLE_DIM, json_text_member(item, "evidence"));
    }
    grid_print(grid, stdout, 2);
    print_rest(shown, json_array_size(items));
}

void review_print(const Trend *trend, const json_t *review, bool everything)
{
    const json_t *totals = json_object_get(review, "totals");
    terminal_print(stdout, STYLE_BOLD, "%s to %s: ", json_text_member(review, "from"),
                   json_text_member(review, "until"));
    terminal_print(stdout, STYLE_PLAIN, "%s\n", json_text_member(totals, "text"));
    if (json_integer_value(json_object_get(totals, "checked_days")) == 0)
        terminal_print(stdout, STYLE_WARNING,
                       "The history has no check of these days; --days and --until choose others.\n");
    print_tables(trend, everything ? SIZE_MAX : SHORT_TABLE_LIMIT);
    for (const ReviewTopic *topic = review_topics; topic->key; topic++)
        print_topic(topic, review, everything ? SIZE_MAX : SHORT_LIMIT);
    print_advice(json_object_get(review, "advice"), everything ? SIZE_MAX : SHORT_LIMIT);
}
