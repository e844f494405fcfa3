#include "service/reports/trend/review_text.h"

#include "checks/model/result_json.h"
#include "common/grid.h"
#include "common/terminal.h"
#include "service/reports/trend/nights.h"
#include "service/reports/trend/shares.h"
#include "service/reports/trend/table_days.h"

enum { SHORT_LIMIT = 5, SHORT_RECORD_LIMIT = 20, SHORT_TABLE_LIMIT = 40, STRIP_DAYS = 31, NAME_WIDTH = 40 };

static void print_rest(size_t shown, size_t total)
{
    if (total > shown)
        terminal_print(stdout, STYLE_DIM, "  … and %zu more, which --verbose lists\n", total - shown);
}

/* A share that no table has is left empty, so that its column is left out. */
static void add_shares(Grid *grid, const json_t *shares, const json_t *totals)
{
    for (ShareKind kind = 0; kind < SHARE_KINDS; kind++) {
        const ShownShare share = shares_show(shares, kind);
        const ShownShare all = shares_show(totals, kind);
        const Style style = share.change < 0 ? STYLE_BAD : share.change > 0 ? STYLE_GOOD : STYLE_PLAIN;
        grid_add_text(grid, style, all.has_now || all.has_before ? share.now.text : NULL);
        grid_add_text(grid, STYLE_DIM, all.has_before ? share.before.text : NULL);
    }
}

static void add_owner(Grid *grid, Style style, const char *owner, const json_t *shares, const json_t *totals)
{
    const json_t *nights = json_object_get(shares, "nights");
    g_autofree char *name = terminal_clip(owner, NAME_WIDTH);
    grid_add_text(grid, style, name);
    grid_add_count(grid, STYLE_PLAIN, json_integer_value(json_object_get(shares, "tables")));
    grid_add_count(grid, STYLE_PLAIN, json_integer_value(json_object_get(nights, "due")));
    add_shares(grid, shares, totals);
    for (NightOutcome outcome = NIGHT_CLEAN + 1; outcome < NIGHT_OUTCOMES; outcome++) {
        const json_int_t count = json_integer_value(json_object_get(nights, night_outcome_name(outcome)));
        grid_add_text(grid, STYLE_PLAIN, count ? show_count(count).text : NULL);
    }
}

static void print_owners(const json_t *review, size_t limit)
{
    const json_t *totals = json_object_get(review, "totals");
    const json_t *owners = json_object_get(review, "owners");
    if (json_array_size(owners) == 0)
        return;
    g_autoptr(Grid) grid = grid_new("OWNER", ">TABLES", ">NIGHTS", ">CLEAN", ">BEFORE", ">ON TIME", ">BEFORE",
                                    ">WAIVED", ">ACCEPTED", ">FAULTY", ">UNCHECKED", NULL);
    if (json_array_size(owners) > 1)
        add_owner(grid, STYLE_BOLD, "(all)", totals, totals);
    for (size_t i = 0; i < MIN(json_array_size(owners), limit); i++) {
        const json_t *owner = json_array_get(owners, i);
        const char *name = json_text_member(owner, "owner");
        add_owner(grid, name ? STYLE_PLAIN : STYLE_DIM, name ? name : "(no owner)", owner, totals);
    }
    putchar('\n');
    grid_print(grid, stdout, 0);
    print_rest(limit, json_array_size(owners));
    const json_t *before = json_object_get(review, "before");
    if (shares_show(totals, SHARE_CLEAN).has_before)
        terminal_print(stdout, STYLE_DIM, "BEFORE is %s to %s.\n", json_text_member(before, "from"),
                       json_text_member(before, "until"));
    if (!shares_show(totals, SHARE_ON_TIME).has_now)
        terminal_print(stdout, STYLE_DIM, "No night had a deadline, so none was on time or late.\n");
}

/* Lower case if the problem has been fixed. */
static char day_letter(const TrendDay *day)
{
    if (day->outcome == NIGHT_ACCEPTED || day->outcome == NIGHT_WAIVED)
        return day->outcome == NIGHT_ACCEPTED ? 'A' : '~';
    if (day->outcome == NIGHT_UNCHECKED && day->worst == GRADE_MATCH)
        return '_';
    return (day->now == GRADE_MATCH ? "_.mlewc" : "_.MLEWC")[day->worst];
}

static void add_strip(Grid *grid, const Trend *trend, const TableTrend *table)
{
    static const Style styles[] = {STYLE_DIM, STYLE_GOOD,    STYLE_NOTICE, STYLE_WARNING,
                                   STYLE_BAD, STYLE_WARNING, STYLE_BAD};
    g_autoptr(GString) strip = g_string_new(NULL);
    DayGrade worst = GRADE_UNCHECKED;
    for (guint i = trend->length - MIN(trend->length, STRIP_DAYS); i < trend->length; i++) {
        const TrendDay *day = &table->days[i];
        g_string_append_c(strip, day_letter(day));
        worst = MAX(worst, day->now);
    }
    grid_add_text(grid, styles[worst], strip->str);
}

static const char *remark_on(const TableTrend *table)
{
    if (table->broken)
        return "(its entry has a mistake)";
    return table->config ? table->reason : "(not in the config)";
}

static void print_tables(const Trend *trend, const json_t *totals, size_t limit)
{
    g_autoptr(GPtrArray) tables = review_worst_first(trend);
    g_autoptr(Grid) grid = grid_new("TABLE", trend->length > STRIP_DAYS ? "LAST 31 DAYS" : "DAYS", ">CLEAN", ">BEFORE",
                                    ">ON TIME", ">BEFORE", "LEVEL", "OWNER", "REASON", NULL);
    for (guint i = 0; i < MIN(tables->len, limit); i++) {
        const TableTrend *table = tables->pdata[i];
        g_autofree char *name = terminal_clip(table->id, NAME_WIDTH);
        grid_add_text(grid, STYLE_PLAIN, name);
        add_strip(grid, trend, table);
        g_autoptr(json_t) shares = shares_of_table(table);
        add_shares(grid, shares, totals);
        grid_add_text(grid, STYLE_PLAIN, table->level);
        grid_add_text(grid, STYLE_PLAIN, table->owner);
        grid_add_text(grid, STYLE_DIM, remark_on(table));
    }
    putchar('\n');
    grid_print(grid, stdout, 0);
    print_rest(limit, tables->len);
    terminal_print(stdout, STYLE_DIM,
                   ". match  M minor  W warning  C critical  E error  L late  _ not checked  (small letter: fixed)\n");
    terminal_print(stdout, STYLE_DIM, "A accepted  ~ waived\n");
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

static void print_uncovered(const json_t *uncovered, size_t limit)
{
    if (!json_is_object(uncovered))
        return;
    const json_t *tables = json_object_get(uncovered, "tables");
    const json_t *errors = json_object_get(uncovered, "errors");
    terminal_print(stdout, STYLE_BOLD, "\nTarget tables that nothing checks");
    terminal_print(stdout, STYLE_DIM, "%s\n", json_array_size(tables) + json_array_size(errors) ? "" : ": none");
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    for (size_t i = 0; i < MIN(json_array_size(tables), limit); i++) {
        grid_add_text(grid, STYLE_PLAIN, json_text_member(json_array_get(tables, i), "table"));
        grid_add(grid, STYLE_DIM, "in %s", json_text_member(json_array_get(tables, i), "connection"));
    }
    grid_print(grid, stdout, 2);
    print_rest(limit, json_array_size(tables));
    for (size_t i = 0; i < json_array_size(errors); i++)
        terminal_print(stdout, STYLE_WARNING, "  %s\n", json_text_member(json_array_get(errors, i), "text"));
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
    print_owners(review, everything ? SIZE_MAX : SHORT_TABLE_LIMIT);
    print_tables(trend, totals, everything ? SIZE_MAX : SHORT_TABLE_LIMIT);
    for (const ReviewTopic *topic = review_topics; topic->key; topic++)
        print_topic(topic, review, everything ? SIZE_MAX : topic->is_record ? SHORT_RECORD_LIMIT : SHORT_LIMIT);
    print_uncovered(json_object_get(review, "uncovered"), everything ? SIZE_MAX : SHORT_RECORD_LIMIT);
    print_advice(json_object_get(review, "advice"), everything ? SIZE_MAX : SHORT_LIMIT);
}
