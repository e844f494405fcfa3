#include "service/reports/trend/review_html.h"

#include "alerting/console_links.h"
#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/format.h"
#include "service/reports/formatting.h"
#include "service/reports/trend/chart.h"
#include "service/reports/trend/nights.h"
#include "service/reports/trend/shares.h"
#include "service/reports/trend/table_days.h"

enum { UNFOLDED_ITEMS = 5, UNFOLDED_RECORDS = 20, UNFOLDED_ADVICE = 3, WEEK = 7, MAX_WEEKLY_LABELS = 10 };

static json_t *table_link(const ReviewMarkup *markup, const char *id)
{
    if (!markup->base || !g_hash_table_contains(markup->trend->by_id, id))
        return json_null();
    g_autofree char *link = console_link_table(markup->base, id);
    return json_string(link);
}

/* A day of an hourly table is no partition, and leads to its hours in the table's calendar. */
static json_t *day_link(const ReviewMarkup *markup, const TableTrend *table, guint index)
{
    if (!markup->base)
        return json_null();
    const DayLabel day = trend_day(markup->trend, index);
    const Grain grain =
        table->days[index].verdicts || !table->config ? table->days[index].grain : table->config->spec.grain;
    g_autofree char *link = grain == GRAIN_HOUR ? console_link_table(markup->base, table->id)
                                                : console_link_partition(markup->base, table->id, day.text);
    return grain == GRAIN_HOUR ? json_sprintf("%s?until=%s#day-%s", link, day.text, day.text) : json_string(link);
}

static json_t *cell_values(const ReviewMarkup *markup, const TableTrend *table, guint index)
{
    const Trend *trend = markup->trend;
    const TrendDay *day = &table->days[index];
    bool fixed = day->worst > GRADE_MATCH && day->now == GRADE_MATCH;
    g_autoptr(GString) text = g_string_new(trend_day(trend, index).text);
    append_item(text, ": ", "%s%s", day->worst ? grade_name(day->worst) : "not checked", fixed ? ", since fixed" : "");
    if (day->found.differing)
        append_item(text, "; ", "%s of %s differed", show_count(day->found.differing).text,
                    show_rows(day->found.rows[SOURCE]).text);
    else if (day->verdicts)
        append_item(text, "; ", "%s", show_rows(day->found.rows[day_counted_side(day)]).text);
    for (guint i = 0; i < table->broken_rules->len; i++) {
        const RuleTrend *rule = &g_array_index(table->broken_rules, RuleTrend, i);
        if (rule->days[index].broken)
            append_item(text, "; ", "broke rule %s", rule->name);
    }
    const bool is_partial = day->outcome == NIGHT_UNCHECKED && day->worst == GRADE_MATCH;
    const char *decision =
        day->outcome == NIGHT_ACCEPTED || day->outcome == NIGHT_WAIVED ? night_outcome_name(day->outcome) : NULL;
    if (is_partial)
        append_item(text, "; ", "not checked in full");
    if (decision)
        append_item(text, "; ", "%s", decision);
    return json_pack("{ss sb ss? ss so}", "grade", grade_name(is_partial ? GRADE_UNCHECKED : day->worst), "fixed",
                     fixed && !decision, "decision", decision, "text", text->str, "link",
                     day_link(markup, table, index));
}

static json_t *next_line(void *context)
{
    ReviewMarkup *markup = context;
    if (markup->next_line == markup->tables->len)
        return NULL;
    const guint number = markup->next_line++;
    const TableTrend *table = markup->tables->pdata[number];
    json_t *cells = json_array();
    for (guint i = 0; i < markup->trend->length; i++)
        json_array_append_new(cells, cell_values(markup, table, i));
    return json_pack("{ss si so so}", "table", table->id, "number", (int)number, "link", table_link(markup, table->id),
                     "cells", cells);
}

/* Adds `clean` and `on_time` to `values`, and returns it. */
static json_t *with_shares(json_t *values, const json_t *shares)
{
    static const char *const keys[SHARE_KINDS] = {"clean", "on_time"};
    for (ShareKind kind = 0; kind < SHARE_KINDS; kind++) {
        const ShownShare share = shares_show(shares, kind);
        json_object_set_new(values, keys[kind],
                            json_pack("{ss ss ss?}", "now", share.now.text, "before", share.before.text, "change",
                                      share.change == 0  ? NULL
                                      : share.change < 0 ? "fell"
                                                         : "rose"));
    }
    return values;
}

static json_t *owner_values(const json_t *owners)
{
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(owners); i++)
        json_array_append_new(values, with_shares(json_copy(json_array_get(owners, i)), json_array_get(owners, i)));
    return values;
}

static json_t *table_values(const ReviewMarkup *markup, guint number)
{
    const Trend *trend = markup->trend;
    const TableTrend *table = markup->tables->pdata[number];
    DayGrade worst = GRADE_UNCHECKED;
    for (guint i = 0; i < trend->length; i++)
        worst = MAX(worst, table->days[i].worst);
    g_autoptr(json_t) shares = shares_of_table(table);
    const bool has_problem = worst != GRADE_MATCH || table->nights.outcomes[NIGHT_CLEAN] < nights_due(&table->nights) ||
                             table->nights.on_time < table->nights.timed;
    json_t *values =
        json_pack("{ss si ss? ss? ss? sb sb ss? so so?}", "table", table->id, "number", (int)number, "level",
                  table->level, "owner", table->owner, "reason", table->reason, "configured",
                  table->config || table->broken, "problem", has_problem, "differs_since", table->differs_since, "link",
                  table_link(markup, table->id), "chart", chart_values(trend, table));
    json_object_set_new(values, "timed", json_boolean(table->nights.timed > 0));
    return with_shares(values, shares);
}

/* A heading for each column of the heat map; in a long window, only some have a label. */
static json_t *column_values(const Trend *trend)
{
    json_t *columns = json_array();
    guint step = trend->length <= WEEK + 1 ? 1 : WEEK * (1 + trend->length / (WEEK * MAX_WEEKLY_LABELS));
    for (guint i = 0; i < trend->length; i++) {
        bool labelled = i % step == 0 && (step == 1 || trend->length - i > step / 2);
        g_autofree char *label = partition_format(partition_add(trend->first, i), "%m-%d");
        json_array_append_new(columns, json_pack("{ss?}", "label", labelled ? label : NULL));
    }
    return columns;
}

static json_t *item_values(const ReviewMarkup *markup, json_t *item)
{
    json_t *values = json_copy(item);
    json_object_set_new(values, "link", table_link(markup, json_text_member(item, "table")));
    return values;
}

static json_t *topic_values(const ReviewMarkup *markup, const ReviewTopic *topic, const json_t *review)
{
    const json_t *items = json_object_get(review, topic->key);
    json_t *first = json_array();
    json_t *rest = json_array();
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_append_new(i < (topic->is_record ? UNFOLDED_RECORDS : UNFOLDED_ITEMS) ? first : rest,
                              item_values(markup, json_array_get(items, i)));
    const char *lead = json_text_member(json_object_get(json_object_get(review, "totals"), "incidents"), "text");
    return json_pack("{ss ss? so so sI}", "title", topic->title, "lead", topic->analyse ? NULL : lead, "first", first,
                     "rest", rest, "more", (json_int_t)json_array_size(rest));
}

/* The first few of each kind are shown, and the rest folded. */
static json_t *advice_values(const ReviewMarkup *markup, const json_t *items)
{
    json_t *first = json_array();
    json_t *rest = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        bool folded =
            i >= UNFOLDED_ADVICE && strcmp(json_text_member(item, "code"),
                                           json_text_member(json_array_get(items, i - UNFOLDED_ADVICE), "code")) == 0;
        json_array_append_new(folded ? rest : first, item_values(markup, item));
    }
    return json_pack("{so so sI}", "first", first, "rest", rest, "more", (json_int_t)json_array_size(rest));
}

static json_t *page_values(const ReviewMarkup *markup, const json_t *review)
{
    const Trend *trend = markup->trend;
    json_t *tables = json_array();
    for (guint i = 0; i < markup->tables->len; i++)
        json_array_append_new(tables, table_values(markup, i));
    json_t *topics = json_array();
    for (const ReviewTopic *topic = review_topics; topic->key; topic++)
        json_array_append_new(topics, topic_values(markup, topic, review));
    json_t *totals = json_object_get(review, "totals");
    json_t *values = json_pack(
        "{ss ss sO sO si ss so so so sI so so so so}", "from", json_text_member(review, "from"), "until",
        json_text_member(review, "until"), "before", json_object_get(review, "before"), "filter",
        json_object_get(review, "filter"), "days", (int)trend->length, "version", ODSRECON_VERSION, "written_at",
        local_time_json(clock_now(), trend->config->timezone), "totals", with_shares(json_copy(totals), totals),
        "owners", owner_values(json_object_get(review, "owners")), "differing",
        (json_int_t)json_array_size(json_object_get(review, "differing")), "columns", column_values(trend), "tables",
        tables, "topics", topics, "advice", advice_values(markup, json_object_get(review, "advice")));
    json_t *uncovered = json_object_get(review, "uncovered");
    json_object_set(values, "uncovered", uncovered);
    json_object_set_new(values, "uncovered_count",
                        json_integer((json_int_t)json_array_size(json_object_get(uncovered, "tables"))));
    return values;
}

ReviewMarkup *review_markup_new(const Trend *trend, const json_t *review, const char *base)
{
    ReviewMarkup *markup = g_new(ReviewMarkup, 1);
    *markup = (ReviewMarkup){.lists = {{.name = "lines", .next = next_line, .context = markup}},
                             .trend = trend,
                             .base = base,
                             .tables = review_worst_first(trend)};
    markup->values = page_values(markup, review);
    return markup;
}

void review_markup_free(ReviewMarkup *markup)
{
    json_decref(markup->values);
    g_ptr_array_unref(markup->tables);
    g_free(markup);
}

void review_write_html(FILE *out, const Trend *trend, const json_t *review)
{
    g_autoptr(ReviewMarkup) markup = review_markup_new(trend, review, NULL);
    markup_write(out, trend->config->language, "trend.html", markup->values, markup->lists);
}
