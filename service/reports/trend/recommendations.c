#include "service/reports/trend/recommendations.h"

#include "common/units.h"
#include "service/reports/formatting.h"

enum { NOISY_DAYS = 3, NOISY_ONE_IN = 10, LATE_DAYS = 2, CLEAN_DAYS = 21 };

typedef struct {
    const Trend *trend;
    const TableTrend *table;
    const json_t *analyses;
    double score;
} AdviceInput;

static const json_t *analysis_field(const AdviceInput *input, const char *topic, const char *name)
{
    return json_object_get(json_object_get(input->analyses, topic), name);
}

static json_t *advice_new(const char *advice, const char *evidence)
{
    return json_pack("{ss ss}", "advice", advice, "evidence", evidence);
}

static const char *text_of(const AdviceInput *input, const char *topic)
{
    return json_string_value(analysis_field(input, topic, "text"));
}

/* A sync that is only late has advice of its own. */
static json_t *fix_sync(AdviceInput *input)
{
    json_int_t days = json_integer_value(analysis_field(input, "alerts", "days"));
    const char *cause =
        json_string_value(json_object_get(json_array_get(analysis_field(input, "alerts", "causes"), 0), "code"));
    if (days < MAX(NOISY_DAYS, input->trend->length / NOISY_ONE_IN) || g_strcmp0(cause, "missed_deadline") == 0)
        return NULL;
    input->score = (double)days;
    if (g_strcmp0(cause, "error") == 0)
        return advice_new("Fix what keeps its check from running", text_of(input, "alerts"));
    if (g_strcmp0(cause, "unusual_size") == 0)
        return advice_new("Find why its size swings, or raise unusual_size", text_of(input, "alerts"));
    if (g_strcmp0(cause, "broken_rule") == 0)
        return advice_new("Fix what breaks its rules, or change the rules", text_of(input, "alerts"));
    if (g_strcmp0(cause, "column_emptied") == 0 || g_strcmp0(cause, "frozen") == 0)
        return advice_new("Find why its data stops arriving, or set learn = false", text_of(input, "alerts"));
    return advice_new("Fix its sync: it alerts again and again", text_of(input, "alerts"));
}

static json_t *fix_drift(AdviceInput *input)
{
    bool growing = json_is_true(analysis_field(input, "persisting", "growing"));
    input->score = growing;
    if (!text_of(input, "persisting"))
        return NULL;
    return advice_new(growing ? "Trace this small difference before it is a large one"
                              : "Fix this small difference, or allow it with a column rule",
                      text_of(input, "persisting"));
}

static json_t *check_schedule(AdviceInput *input)
{
    if (!json_is_true(analysis_field(input, "unchecked", "at_all")))
        return NULL;
    return advice_new(input->table->config->signal ? "See that its sync signals, or take it out of the config"
                                                   : "See that it is run, or take it out of the config",
                      text_of(input, "unchecked"));
}

static json_t *speed_up_sync(AdviceInput *input)
{
    input->score = json_number_value(analysis_field(input, "late", "late_days"));
    if (input->score < LATE_DAYS && !json_is_true(analysis_field(input, "late", "getting_later")))
        return NULL;
    return advice_new("Start its sync sooner, or speed it up", text_of(input, "late"));
}

static json_t *cover_columns(AdviceInput *input)
{
    const TableTrend *table = input->table;
    size_t count = json_array_size(table->new_columns);
    if (count == 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        append_item(text, ", ", "%s", json_string_value(json_array_get(table->new_columns, i)));
    append_item(text, " ", "appeared after %s, and no check compares %s", table->columns_since,
                count == 1 ? "it" : "them");
    json_t *advice =
        advice_new(table->config->spec.level == LEVEL_L3
                       ? "Cover its new columns: sync them and see to hash_columns, or list them in ignore_columns"
                       : "Cover its new columns with sums or L3, or list them in ignore_columns",
                   text->str);
    json_object_set(advice, "columns", table->new_columns);
    return advice;
}

/* Suggests less checking for a table that has long been clean. A `reason` for its level may rule that out. */
static json_t *relax(AdviceInput *input)
{
    const TableTrend *table = input->table;
    const bool rules_only = table->config->spec.rules_only;
    const Level level = rules_only ? LEVEL_L1 : table->config->spec.level;
    if (table->lookback_days < CLEAN_DAYS || table->lookback_problems > 0 || json_object_size(input->analyses) > 0 ||
        json_array_size(table->new_columns) > 0 || (level == LEVEL_L1 && table->config->every == EVERY_WEEK))
        return NULL;
    g_autoptr(GString) advice = g_string_new("Could be checked ");
    if (level > LEVEL_L1)
        append_item(advice, "", "at %s, or ", level_name(level - 1));
    append_item(advice, "", "once a week%s", table->reason ? ", unless its reason forbids" : "");
    g_autofree char *time = duration_text((GTimeSpan)(table->lookback_seconds * G_TIME_SPAN_SECOND));
    g_autoptr(GString) evidence = g_string_new(NULL);
    append_item(evidence, "", "clean %s %s on all %s checked, which took %s", rules_only ? "by its" : "at",
                table->level, count_with_noun(table->lookback_days, "day").text, time);
    if (table->reason)
        append_item(evidence, "; ", "its reason: %s", table->reason);
    input->score = table->lookback_seconds;
    return advice_new(advice->str, evidence->str);
}

json_t *advise(AdviceKind kind, const Trend *trend, const TableTrend *table, const json_t *analyses, double *score)
{
    static const struct {
        const char *code;
        json_t *(*consider)(AdviceInput *input);
    } kinds[ADVICE_KINDS] = {
        [ADVICE_FIX_SYNC] = {"fix_sync", fix_sync},
        [ADVICE_FIX_DRIFT] = {"mend_drift", fix_drift}, /* the code is released JSON */
        [ADVICE_CHECK_SCHEDULE] = {"check_schedule", check_schedule},
        [ADVICE_SPEED_UP_SYNC] = {"speed_up_sync", speed_up_sync},
        [ADVICE_COVER_COLUMNS] = {"cover_columns", cover_columns},
        [ADVICE_RELAX] = {"relax", relax},
    };
    AdviceInput input = {.trend = trend, .table = table, .analyses = analyses};
    json_t *advice = table->config ? kinds[kind].consider(&input) : NULL;
    if (advice)
        json_object_set_new(advice, "code", json_string(kinds[kind].code));
    *score = input.score;
    return advice;
}
