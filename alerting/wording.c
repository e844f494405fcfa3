#include "alerting/wording.h"

#include "alerting/advice.h"
#include "alerting/quality.h"
#include "alerting/row_wording.h"
#include "alerting/rule_wording.h"
#include "alerting/table_wording.h"
#include "common/format.h"
#include "common/names.h"
#include "common/text.h"
#include "common/translate.h"

enum { SHOWN_CAUSES = 2, SHOWN_FINDINGS = 3, SHOWN_METRICS = 3, SHOWN_NAMES = 8, SHOWN_RULES = 5 };

typedef struct {
    const Alert *alert;
    const TableResult *result; /* or NULL */
    const GPtrArray *broken;   /* from result_broken_rules(); empty if there is no result */
    const char *figures;       /* from row_wording_figures(), or NULL */
    Language language;
    Wording *wording;
} WordingContext;

void wording_add_line(GPtrArray *lines, Language language, Phrase phrase, const char *first, const char *second)
{
    g_autofree char *text = phrase_text(language, phrase, first, second);
    g_ptr_array_add(lines, text_line(g_strchomp(text), WORDING_LINE_BYTES));
}

static void add_detail(const WordingContext *context, Phrase phrase, const char *first, const char *second)
{
    wording_add_line(context->wording->details, context->language, phrase, first, second);
}

/* `english` is from a check or the history. */
static void add_translated(const WordingContext *context, Phrase phrase, const char *english)
{
    g_autofree char *text = translate(context->language, english);
    add_detail(context, phrase, text, NULL);
}

static void add_closing_line(const WordingContext *context, Phrase phrase, const char *value)
{
    wording_add_line(context->wording->closing, context->language, phrase, value, NULL);
}

static char *span_words(Language language, GTimeSpan span)
{
    const bool days = span >= 2 * G_TIME_SPAN_DAY, hours = span >= 2 * G_TIME_SPAN_HOUR;
    const GTimeSpan unit = days ? G_TIME_SPAN_DAY : hours ? G_TIME_SPAN_HOUR : G_TIME_SPAN_MINUTE;
    return phrase_text(language,
                       days    ? SAY_DAYS
                       : hours ? SAY_HOURS
                               : SAY_MINUTES,
                       show_count(MAX(span / unit, 1)).text, NULL);
}

static Phrase wrong_data_phrase(const WordingContext *context)
{
    const TableResult *result = context->result;
    const bool matches = result && result->status == STATUS_MATCH;
    if (context->broken->len > 0)
        return matches ? SAY_BREAKS : SAY_DIFFERS_AND_BREAKS;
    if (!matches)
        return SAY_DIFFERS;
    return result_is_rules_only(result) ? SAY_LOOKS_WRONG : SAY_SUSPECT;
}

static Phrase recovered_table_phrase(const WordingContext *context)
{
    const TableResult *result = context->result;
    if (!result)
        return name_is_glob(context->alert->subject) ? SAY_TABLES_LISTED : SAY_ENTRY_MENDED;
    if (result->waivers->len > 0)
        return SAY_TABLE_WAIVED;
    if (result->status != STATUS_MATCH || context->broken->len > 0)
        return SAY_TABLE_NEARLY_GOOD;
    if (result->rules->len == 0 || rule_results_count(result->rules, RULE_WAITING) > 0)
        return SAY_TABLE_GOOD;
    return result_is_rules_only(result) ? SAY_RULES_GOOD : SAY_TABLE_AND_RULES_GOOD;
}

static Phrase state_phrase(const WordingContext *context)
{
    static const Phrase open[PROBLEMS] = {SAY_DIFFERS,   SAY_NOT_CHECKED,   SAY_SYNC_FAILED,
                                          SAY_SYNC_LATE, SAY_DATABASE_DOWN, SAY_CHANNEL_DOWN};
    const Alert *alert = context->alert;
    const bool recovered = !alert_is_firing(alert) && alert->resolution == RESOLUTION_RECOVERED;
    if (alert->problem == PROBLEM_UNREACHABLE && g_str_equal(alert->subject, SIGNALS_SUBJECT))
        return recovered ? SAY_SIGNALS_UP : SAY_SIGNALS_DOWN;
    if (!recovered)
        return alert->problem == PROBLEM_DATA ? wrong_data_phrase(context) : open[alert->problem];
    if (problem_is_of_table(alert->problem))
        return recovered_table_phrase(context);
    return alert->problem == PROBLEM_UNREACHABLE ? SAY_DATABASE_UP : SAY_CHANNEL_UP;
}

static void append_firing(GString *line, const WordingContext *context, const char *state)
{
    const Alert *alert = context->alert;
    const Phrase severity = alert_is_urgent(alert) ? SAY_CRITICAL : SAY_WARNING;
    if (alert_is_ongoing(alert))
        phrase_append(line, context->language, SAY_ONGOING, NULL, NULL);
    phrase_append(line, context->language, severity, NULL, NULL);
    g_string_append(line, state);
    if (alert_day(alert) > 1) {
        phrase_append(line, context->language, SAY_DAY_OF, show_count(alert_day(alert)).text, alert->recurs_since);
    } else if (alert->recurs_since) {
        phrase_append(line, context->language, SAY_AS_IN, alert->recurs_since, NULL);
    } else if (alert->event == EVENT_WORSENED) {
        phrase_append(line, context->language, SAY_WORSE, NULL, NULL);
    } else if (alert->event == EVENT_UPDATED) {
        const Phrase change = alert->severity < alert->previous ? SAY_WAS_CRITICAL : SAY_UPDATE;
        phrase_append(line, context->language, change, NULL, NULL);
    } else if (alert->event == EVENT_REMINDER) {
        g_autofree char *age = span_words(context->language, alert->created_at - alert->opened_at);
        phrase_append(line, context->language, SAY_STILL, age, NULL);
    }
}

static char *headline(const WordingContext *context)
{
    static const Phrase not_recovered[RESOLUTIONS] = {[RESOLUTION_EXPIRED] = SAY_EXPIRED,
                                                      [RESOLUTION_DOWNGRADED] = SAY_DOWNGRADED,
                                                      [RESOLUTION_REROUTED] = SAY_REROUTED};
    const Alert *alert = context->alert;
    g_autofree char *name = text_line(alert->subject, WORDING_NAME_BYTES);
    g_autofree char *subject = g_strjoin(" ", name, alert->partition, NULL);
    g_autofree char *rules = context->broken->len > 0 ? rule_wording_subject(context->broken, context->language) : NULL;
    g_autofree char *state = phrase_text(context->language, state_phrase(context), subject, rules);
    g_autofree char *closer = translate_phrase(context->language, "closer", alert->text);
    g_autoptr(GString) line = g_string_new(NULL);
    if (alert_is_firing(alert))
        append_firing(line, context, state);
    else if (alert->resolution == RESOLUTION_RECOVERED)
        phrase_append(line, context->language, SAY_RECOVERED, state, NULL);
    else if (alert->resolution == RESOLUTION_CLOSED)
        phrase_append(line, context->language, SAY_CLOSED, subject, closer);
    else
        phrase_append(line, context->language, not_recovered[alert->resolution], state, NULL);
    return text_line(line->str, WORDING_LINE_BYTES);
}

static void add_sums(const WordingContext *context)
{
    const RowCounts *rows = &context->result->rows;
    const bool has_excused_rows =
        rows->in_flight > 0 || rows->waived > 0 || result_find_metric(context->result, "measures_in_flight");
    g_autofree char *with_excused = phrase_text(context->language, SAY_WITH_EXCUSED, NULL, NULL);
    guint shown = 0;
    for (guint i = 0; i < context->result->metrics->len && shown < SHOWN_METRICS; i++) {
        const Metric *metric = context->result->metrics->pdata[i];
        if (metric->group || metric->holds_row_value || !g_str_has_prefix(metric->name, "sum:") ||
            g_strcmp0(metric->value[SOURCE], metric->value[TARGET]) == 0)
            continue;
        g_autofree char *sides =
            phrase_text(context->language, SAY_SIDES, metric->value[SOURCE], metric->value[TARGET]);
        g_autofree char *line = g_strdup_printf("%s: %s%s", metric->name, sides, has_excused_rows ? with_excused : "");
        g_ptr_array_add(context->wording->details, text_line(line, WORDING_LINE_BYTES));
        shown++;
    }
}

static void add_changed_columns(const WordingContext *context)
{
    const GPtrArray *columns = context->result->column_rows;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(columns->len, SHOWN_NAMES); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", ((const NamedCount *)columns->pdata[i])->name);
    if (columns->len > SHOWN_NAMES)
        g_string_append(names, ", …");
    if (columns->len > 0)
        add_detail(context, SAY_COLUMNS, names->str, NULL);
}

/* The worst of them in full, and the others by name. */
static void add_broken_rules(const WordingContext *context)
{
    const GPtrArray *broken = context->broken;
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < broken->len; i++) {
        const RuleResult *rule = broken->pdata[i];
        g_autofree char *line = i < SHOWN_RULES ? rule_wording_line(rule, context->language) : NULL;
        if (line)
            add_detail(context, SAY_FINDING, line, NULL);
        else
            g_string_append_printf(others, "%s%s", i > SHOWN_RULES ? ", " : "", rule->name);
    }
    if (broken->len > SHOWN_RULES)
        add_detail(context, SAY_MORE_RULES, show_count(broken->len - SHOWN_RULES).text, others->str);
}

static bool has_own_line(const TableResult *result, const char *finding)
{
    for (guint i = 0; i < MIN(result->causes->len, SHOWN_CAUSES); i++) {
        const Cause *cause = result->causes->pdata[i];
        if (cause_is_learned(cause) && g_strcmp0(cause->evidence, finding) == 0)
            return true;
    }
    return result_rule_of_finding(result, finding) != NULL;
}

static void add_findings(const WordingContext *context)
{
    const GPtrArray *findings = context->result->findings;
    for (guint i = 0, shown = 0; i < findings->len && shown < SHOWN_FINDINGS; i++) {
        if (has_own_line(context->result, findings->pdata[i]))
            continue;
        add_translated(context, SAY_FINDING, findings->pdata[i]);
        shown++;
    }
}

/* The worst broken rule says more than the comparison does. */
static bool is_mainly_of_rules(const WordingContext *context)
{
    const TableResult *result = context->result;
    if (context->broken->len == 0)
        return false;
    const Severity worst = ((const RuleResult *)context->broken->pdata[0])->severity;
    return worst == result->severity && (result->status == STATUS_MATCH || worst > result->severity_before_rules);
}

static void add_diagnosis(const WordingContext *context)
{
    const TableResult *result = context->result;
    const bool rules_first = is_mainly_of_rules(context);
    if (rules_first)
        add_broken_rules(context);
    add_sums(context);
    for (guint i = 0; i < MIN(result->causes->len, SHOWN_CAUSES); i++) {
        const Cause *cause = result->causes->pdata[i];
        g_autofree char *name = g_strdup_printf("%s (%s)", phrase_cause(context->language, cause->code), cause->code);
        g_autofree char *evidence = translate(context->language, cause->evidence ? cause->evidence : "");
        add_detail(context, cause_is_learned(cause) ? SAY_UNUSUAL : SAY_CAUSE, name, evidence);
        if (cause->next)
            add_translated(context, SAY_ADVICE, cause->next);
    }
    add_findings(context);
    if (!rules_first)
        add_broken_rules(context);
    add_changed_columns(context);
    if (result->differs_since && g_strcmp0(result->differs_since, result->partition) != 0 &&
        g_strcmp0(result->differs_since, context->alert->recurs_since) != 0)
        add_detail(context, SAY_SINCE, result->differs_since, NULL);
}

static void add_outage(const WordingContext *context)
{
    const GPtrArray *results = context->alert->results;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(results->len, SHOWN_NAMES); i++) {
        const TableResult *result = results->pdata[i];
        g_autofree char *name = g_strjoin(" ", result->table, result->partition, NULL);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", name);
    }
    if (results->len > SHOWN_NAMES)
        g_string_append(names, ", …");
    add_translated(context, SAY_ERROR, ((const TableResult *)results->pdata[0])->error);
    add_detail(context, SAY_HELD_UP, show_count(results->len).text, names->str);
}

static void add_tables(const WordingContext *context)
{
    g_autofree char *relations = table_wording_relations(context->result, context->language);
    if (!relations)
        return;
    add_detail(context, SAY_TABLES, relations, NULL);
    const GPtrArray *details = context->wording->details;
    context->wording->tables = g_strdup(details->pdata[details->len - 1]);
}

/* The channel may have been given other counts of the same rows. */
static void add_rows(const WordingContext *context)
{
    const Alert *alert = context->alert;
    add_detail(context, SAY_ROWS, context->figures, NULL);
    const GTimeSpan later = context->result->started_at - alert->opened_at;
    if (!alert_is_firing(alert) || alert->previous == SEVERITY_NONE || later <= 0)
        return;
    g_autofree char *span = span_words(context->language, later);
    add_detail(context, SAY_LATER_CHECK, span, NULL);
}

static void add_waivers(const WordingContext *context)
{
    const GPtrArray *waivers = context->result->waivers;
    for (guint i = 0; i < MIN(waivers->len, SHOWN_FINDINGS); i++) {
        const Waiver *waiver = waivers->pdata[i];
        g_autofree char *english = waiver_subject(waiver);
        g_autofree char *subject = translate_phrase(context->language, "waiver_subject", english);
        g_autofree char *end = instant_rfc3339(waiver->ends_at);
        g_autofree char *by = phrase_text(context->language, SAY_WAIVER_BY, waiver->created_by, end);
        add_detail(context, SAY_WAIVER, subject, by);
    }
}

static void add_details(const WordingContext *context)
{
    const Alert *alert = context->alert;
    if (context->result && alert_is_firing(alert))
        add_tables(context);
    if (context->figures)
        add_rows(context);
    if (context->result && !alert_is_firing(alert))
        add_waivers(context);
    if (!alert_is_firing(alert))
        return;
    if (alert->problem == PROBLEM_UNREACHABLE && alert->results->len > 0)
        add_outage(context);
    else if (!context->result)
        add_translated(context, SAY_ERROR, alert->text);
    else if (alert->problem == PROBLEM_DATA)
        add_diagnosis(context);
    else if (context->result->error)
        add_translated(context, alert->problem == PROBLEM_ERROR ? SAY_ERROR : SAY_DETAIL, context->result->error);
}

static void add_closing(const WordingContext *context, const char *config_path)
{
    const Alert *alert = context->alert;
    Wording *wording = context->wording;
    g_autofree char *owner = text_line(alert->owner, WORDING_NAME_BYTES);
    if (*owner)
        add_closing_line(context, SAY_OWNER, owner);
    if (!alert_is_firing(alert))
        return;
    wording->command = advice_next_command(alert, config_path);
    if (problem_is_of_sync(alert->problem))
        add_closing_line(context, SAY_LOOK_AT_SYNC, NULL);
    add_closing_line(context, problem_is_of_sync(alert->problem) ? SAY_SYNC_STATE : SAY_NEXT, wording->command);
    if (alert_is_urgent(alert)) {
        g_autofree char *ack = advice_ack_command(alert, config_path);
        add_closing_line(context, SAY_ACKNOWLEDGE, ack);
    }
    g_autofree char *waive = alert->problem == PROBLEM_DATA ? advice_waive_command(alert, config_path) : NULL;
    if (waive)
        add_closing_line(context, SAY_TO_WAIVE, waive);
    g_ptr_array_extend_and_steal(wording->links, table_wording_links(alert->results, context->language));
}

/* The one thing that best explains a firing alert, or NULL. */
static char *main_reason(const WordingContext *context)
{
    const TableResult *result = context->result;
    if (!result || context->alert->problem != PROBLEM_DATA) {
        const GPtrArray *details = context->wording->details;
        return details->len > 0 ? g_strdup(details->pdata[details->len - 1]) : NULL;
    }
    if (is_mainly_of_rules(context))
        return rule_wording_line(context->broken->pdata[0], context->language);
    if (result->causes->len > 0)
        return g_strdup(phrase_cause(context->language, ((const Cause *)result->causes->pdata[0])->code));
    return result->findings->len > 0 ? translate(context->language, result->findings->pdata[0]) : NULL;
}

static char *summary(const WordingContext *context)
{
    g_autoptr(GString) line = g_string_new(context->wording->headline);
    if (alert_is_firing(context->alert)) {
        g_autofree char *whole_reason = main_reason(context);
        g_autofree char *reason = text_line(whole_reason, WORDING_NAME_BYTES);
        if (context->figures)
            g_string_append_printf(line, " | %s", context->figures);
        if (*reason)
            g_string_append_printf(line, " | %s", reason);
        if (context->alert->owner)
            g_string_append_printf(line, " | %s", context->alert->owner);
    }
    return text_line(line->str, WORDING_LINE_BYTES);
}

static void write_notice(const WordingContext *context)
{
    const Alert *alert = context->alert;
    g_autofree char *test = phrase_text(context->language, SAY_TEST, alert->subject, NULL);
    g_autofree char *title = translate_phrase(context->language, "notice", alert->subject);
    context->wording->headline = text_line(alert->event == EVENT_TEST ? test : title, WORDING_LINE_BYTES);
    if (alert->event == EVENT_TEST)
        add_detail(context, SAY_TEST_BODY, NULL, NULL);
    g_autofree char *text = translate_phrase(context->language, "notice", alert->text ? alert->text : "");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
        g_ptr_array_add(context->wording->details, text_line(*line, WORDING_LINE_BYTES));
}

Wording *wording_new_empty(void)
{
    Wording *wording = g_new0(Wording, 1);
    wording->details = g_ptr_array_new_with_free_func(g_free);
    wording->closing = g_ptr_array_new_with_free_func(g_free);
    wording->links = fields_new();
    return wording;
}

Wording *wording_new(const Alert *alert, Language language, const char *config_path)
{
    Wording *wording = wording_new_empty();
    const TableResult *result = alert_result(alert);
    g_autofree char *figures = result ? row_wording_figures(result, language) : NULL;
    g_autoptr(GPtrArray) broken = result ? result_broken_rules(result) : g_ptr_array_new();
    const WordingContext context = {.alert = alert,
                                    .result = result,
                                    .broken = broken,
                                    .figures = figures,
                                    .language = language,
                                    .wording = wording};
    if (alert->event == EVENT_TEXT || alert->event == EVENT_TEST) {
        write_notice(&context);
    } else {
        wording->headline = headline(&context);
        add_details(&context);
        add_closing(&context, config_path);
    }
    wording->summary = summary(&context);
    return wording;
}

void wording_free(Wording *wording)
{
    if (!wording)
        return;
    g_free(wording->headline);
    g_free(wording->summary);
    g_ptr_array_unref(wording->details);
    g_ptr_array_unref(wording->closing);
    g_ptr_array_unref(wording->links);
    g_free(wording->tables);
    g_free(wording->command);
    g_free(wording);
}
