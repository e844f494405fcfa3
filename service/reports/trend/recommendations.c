#include "service/reports/trend/recommendations.h"

#include "common/units.h"
#include "service/reports/words.h"

enum { NOISY_DAYS = 3, NOISY_ONE_IN = 10, LATE_DAYS = 2, CLEAN_DAYS = 21 };

typedef struct {
    const Trend *trend;
    const TableTrend *table;
    const json_t *answers;
    double weight;
} Case;

static const json_t *fact(const Case *facts, const char *question, const char *name)
{
    return json_object_get(json_object_get(facts->answers, question), name);
}

static json_t *say(const char *advice, const char *evidence)
{
    return json_pack("{ss ss}", "advice", advice, "evidence", evidence);
}

static const char *text_of(const Case *facts, const char *question)
{
    return json_string_value(fact(facts, question, "text"));
}

/* A sync that is only late has advice of its own. */
static json_t *fix_sync(Case *facts)
{
    json_int_t days = json_integer_value(fact(facts, "alerts", "days"));
    const char *cause = json_string_value(json_object_get(json_array_get(fact(facts, "alerts", "causes"), 0), "code"));
    if (days < MAX(NOISY_DAYS, facts->trend->length / NOISY_ONE_IN) || g_strcmp0(cause, "missed_deadline") == 0)
        return NULL;
    facts->weight = (double)days;
    if (g_strcmp0(cause, "error") == 0)
        return say("Fix what keeps its check from running", text_of(facts, "alerts"));
    if (g_strcmp0(cause, "unusual_size") == 0)
        return say("Find why its size swings, or raise unusual_size", text_of(facts, "alerts"));
    return say("Fix its sync: it alerts again and again", text_of(facts, "alerts"));
}

static json_t *mend_drift(Case *facts)
{
    bool growing = json_is_true(fact(facts, "persisting", "growing"));
    facts->weight = growing;
    if (!text_of(facts, "persisting"))
        return NULL;
    return say(growing ? "Trace this small difference before it is a large one"
                       : "Mend this small difference, or allow it with a column rule",
               text_of(facts, "persisting"));
}

static json_t *check_schedule(Case *facts)
{
    if (!json_is_true(fact(facts, "unchecked", "at_all")))
        return NULL;
    return say(facts->table->config->signal ? "See that its sync signals, or take it out of the config"
                                            : "See that it is run, or take it out of the config",
               text_of(facts, "unchecked"));
}

static json_t *speed_up_sync(Case *facts)
{
    facts->weight = json_number_value(fact(facts, "late", "late_days"));
    if (facts->weight < LATE_DAYS && !json_is_true(fact(facts, "late", "getting_later")))
        return NULL;
    return say("Start its sync sooner, or speed it up", text_of(facts, "late"));
}

static json_t *cover_columns(Case *facts)
{
    const TableTrend *table = facts->table;
    size_t count = json_array_size(table->new_columns);
    if (count == 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        words_add(text, ", ", "%s", json_string_value(json_array_get(table->new_columns, i)));
    words_add(text, " ", "appeared after %s, and no check compares %s", table->columns_since,
              count == 1 ? "it" : "them");
    json_t *advice =
        say(table->config->spec.level == LEVEL_L3
                ? "Cover its new columns: sync them and see to hash_columns, or list them in ignore_columns"
                : "Cover its new columns with sums or L3, or list them in ignore_columns",
            text->str);
    json_object_set(advice, "columns", table->new_columns);
    return advice;
}

/* A level that was given a reason is a decision, which a clean record does not undo. */
static json_t *relax(Case *facts)
{
    const TableTrend *table = facts->table;
    Level level = table->config->spec.level;
    if (table->lookback_days < CLEAN_DAYS || table->lookback_faults > 0 || json_object_size(facts->answers) > 0 ||
        json_array_size(table->new_columns) > 0 || (level == LEVEL_L1 && table->config->every == EVERY_WEEK))
        return NULL;
    g_autoptr(GString) advice = g_string_new("Could be checked ");
    if (level > LEVEL_L1)
        words_add(advice, "", "at %s, or ", level_name(level - 1));
    words_add(advice, "", "once a week%s", table->reason ? ", unless its reason forbids" : "");
    g_autofree char *time = duration_text((GTimeSpan)(table->lookback_seconds * G_TIME_SPAN_SECOND));
    g_autoptr(GString) evidence = g_string_new(NULL);
    words_add(evidence, "", "clean at %s on all %s checked, which took %s", table->level,
              words_count(table->lookback_days, "day").text, time);
    if (table->reason)
        words_add(evidence, "; ", "its reason: %s", table->reason);
    facts->weight = table->lookback_seconds;
    return say(advice->str, evidence->str);
}

json_t *advise(AdviceKind kind, const Trend *trend, const TableTrend *table, const json_t *answers, double *weight)
{
    static const struct {
        const char *code;
        json_t *(*consider)(Case *facts);
    } kinds[ADVICE_KINDS] = {
        [ADVICE_FIX_SYNC] = {"fix_sync", fix_sync},
        [ADVICE_MEND_DRIFT] = {"mend_drift", mend_drift},
        [ADVICE_CHECK_SCHEDULE] = {"check_schedule", check_schedule},
        [ADVICE_SPEED_UP_SYNC] = {"speed_up_sync", speed_up_sync},
        [ADVICE_COVER_COLUMNS] = {"cover_columns", cover_columns},
        [ADVICE_RELAX] = {"relax", relax},
    };
    Case facts = {trend, table, answers, 0};
    json_t *advice = table->config ? kinds[kind].consider(&facts) : NULL;
    if (advice)
        json_object_set_new(advice, "code", json_string(kinds[kind].code));
    *weight = facts.weight;
    return advice;
}
