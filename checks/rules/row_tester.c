/*
 * A record's key starts with the rule's position. A slice gives one record for each rule, which holds its tally. Under
 * `unique` each row gives one instead: its key goes on with the values, or their digest, and it holds the row's own
 * key. Those spill to disk as any records do, and are brought together at the end.
 */
#include "checks/rules/row_tester.h"

#include "checks/rules/pattern.h"
#include "checks/scan/group_by_key.h"
#include "checks/values/notation.h"
#include "checks/values/show.h"

enum { FEW_VALUES = 16, DIGEST_MARK = 0xff /* no canonical value starts with it */ };

typedef struct {
    const RowRule *rule;
    RuleKind kind;
    size_t column;
    RuleTally tally;
    Codec *text_reader; /* under RowRule.reads_text_again */
    TextPattern *pattern;
} RuleTest;

typedef struct {
    GArray *tests; /* RuleTest */
    GTimeZone *zone;
    HashPartitions *output;
    GString *scratch;
} RowTester;

static void test_clear(gpointer data)
{
    RuleTest *test = data;
    rule_tally_clear(&test->tally);
    codec_free(test->text_reader);
    text_pattern_free(test->pattern);
}

static void *begin(const void *context, Side side, const Relation *relation, HashPartitions *output)
{
    const GPtrArray *rules = context;
    RowTester *tester = g_new(RowTester, 1);
    *tester = (RowTester){.tests = g_array_new(FALSE, FALSE, sizeof(RuleTest)),
                          .zone = relation->zone,
                          .output = output,
                          .scratch = g_string_new(NULL)};
    g_array_set_clear_func(tester->tests, test_clear);
    for (guint i = 0; i < rules->len; i++) {
        const RowRule *rule = rules->pdata[i];
        const Comparison *reading = &rule->reading;
        const RuleTest test = {
            .rule = rule,
            .kind = rule->rule->kind,
            .column = row_rule_column(rule, 0),
            .tally = rule_tally_new(),
            .text_reader =
                rule->reads_text_again ? codec_new(reading, side, reading->types[TARGET], tester->zone) : NULL,
            .pattern = rule->rule->kind == RULE_PATTERN ? text_pattern_new(rule->rule->pattern, NULL) : NULL};
        g_array_append_val(tester->tests, test);
    }
    return tester;
}

static void tester_free(void *state)
{
    RowTester *tester = state;
    g_array_unref(tester->tests);
    bytes_free(tester->scratch);
    g_free(tester);
}

static bool is_listed(const GArray *values, const CanonicalValue *value)
{
    if (value->kind == CANONICAL_TEXT && values->len <= FEW_VALUES) {
        for (guint i = 0; i < values->len; i++) {
            const CanonicalValue *listed = &g_array_index(values, CanonicalValue, i);
            if (listed->kind == CANONICAL_TEXT && listed->length == value->length &&
                memcmp(listed->data, value->data, value->length) == 0)
                return true;
        }
        return false;
    }
    for (guint first = 0, end = values->len; first < end;) {
        const guint middle = (first + end) / 2;
        const int order = canonical_compare(value, &g_array_index(values, CanonicalValue, middle));
        if (order == 0)
            return true;
        if (order < 0)
            end = middle;
        else
            first = middle + 1;
    }
    return false;
}

static bool is_within(const GArray *intervals, const CanonicalValue *value)
{
    if (value->kind == CANONICAL_NUMBER && value->number.form == NUMBER_NAN)
        return false;
    for (guint i = 0; i < intervals->len; i++) {
        const ValueInterval *interval = &g_array_index(intervals, ValueInterval, i);
        if (value->kind == interval->kind &&
            (interval->min.kind == CANONICAL_NULL || canonical_compare(value, &interval->min) >= 0) &&
            (interval->max.kind == CANONICAL_NULL || canonical_compare(value, &interval->max) <= 0))
            return true;
    }
    return false;
}

static bool is_in_range(const RowTester *tester, const RuleTest *test, const CanonicalValue *value)
{
    CanonicalValue read;
    const bool may_be_time =
        value->kind == CANONICAL_NUMBER && test->text_reader != NULL && test->text_reader->type->dynamic;
    if (may_be_time && is_within(test->rule->intervals, value))
        return true;
    if (may_be_time || (test->text_reader != NULL && value->kind == CANONICAL_TEXT)) {
        g_autofree char *digits = may_be_time ? show_canonical(&test->rule->reading, value) : NULL;
        const Value text = may_be_time ? value_text(digits, strlen(digits)) : value_text(value->data, value->length);
        if (!codec_read(test->text_reader, &text, &read, NULL) || read.kind == CANONICAL_TEXT)
            return false;
        value = &read;
    }
    if (value->kind == CANONICAL_REPEATED_HOUR) {
        read = row_rule_wall_time(value, tester->zone);
        value = &read;
    }
    return is_within(test->rule->intervals, value);
}

static bool search(const RuleTest *test, const CanonicalValue *value, bool *found, GError **error)
{
    if (value->kind == CANONICAL_TEXT && !notation_is_binary(&test->rule->reading))
        return text_pattern_search(test->pattern, value->data, value->length, found, error);
    g_autofree char *shown = show_canonical(&test->rule->reading, value);
    return text_pattern_search(test->pattern, shown, strlen(shown), found, error);
}

/* Records may be saved with their slice, so a masked value goes only as a digest. */
static bool add_for_unique(RowTester *tester, const RowRule *rule, const ObservedRow *row, GError **error)
{
    GString *key = tester->scratch;
    key->len = 0;
    bytes_add_varint(key, rule->position);
    const size_t start = key->len;
    if (!observed_row_write(key, row, rule->columns))
        return true;
    if (rule->is_masked || key->len - start > 2 * sizeof(XXH128_hash_t)) {
        const XXH128_hash_t digest = XXH3_128bits(key->str + start, key->len - start);
        key->len = start;
        bytes_add(key, &(uint8_t){DIGEST_MARK}, 1);
        bytes_add(key, &digest, sizeof digest);
    }
    return hash_partitions_add(tester->output, key->str, key->len, row->key, row->key_length, error);
}

/* Sets `*counts` if the row belongs in the rule's tally. */
static bool test_value(RowTester *tester, const RuleTest *test, const ObservedRow *row, bool *counts, GError **error)
{
    const CanonicalValue *value = &row->values[test->column];
    bool found = false;
    switch (test->kind) {
    case RULE_UNIQUE:
        return add_for_unique(tester, test->rule, row, error);
    case RULE_VALUES:
        *counts = !is_listed(test->rule->values, value);
        return true;
    case RULE_RANGE:
        *counts = !is_in_range(tester, test, value);
        return true;
    case RULE_FRESH:
        *counts = test->tally.rows == 0 && is_in_range(tester, test, value);
        return true;
    case RULE_PATTERN:
        if (!search(test, value, &found, error))
            return rule_fail(test->rule->rule, error);
        *counts = !found;
        return true;
    default:
        return true;
    }
}

static bool add(void *state, const ObservedRow *row, GError **error)
{
    RowTester *tester = state;
    for (guint i = 0; i < tester->tests->len; i++) {
        RuleTest *test = &g_array_index(tester->tests, RuleTest, i);
        bool counts = false;
        if (row->values[test->column].kind == CANONICAL_NULL)
            counts = test->kind == RULE_NOT_NULL;
        else if (!test_value(tester, test, row, &counts, error))
            return false;
        test->tally.rows += counts;
        if (counts && test->kind != RULE_FRESH)
            rule_tally_add_key(&test->tally, row->key, row->key_length);
    }
    return true;
}

static bool finish(void *state, GError **error)
{
    RowTester *tester = state;
    for (guint i = 0; i < tester->tests->len; i++) {
        RuleTest *test = &g_array_index(tester->tests, RuleTest, i);
        if (test->tally.rows == 0)
            continue;
        char key[MAX_VARINT_BYTES];
        const size_t key_length = (size_t)(varint_put(key, test->rule->position) - key);
        tester->scratch->len = 0;
        rule_tally_write(&test->tally, tester->scratch);
        if (!hash_partitions_add(tester->output, key, key_length, tester->scratch->str, tester->scratch->len, error))
            return false;
    }
    return true;
}

RowObserver row_tester_observer(const GPtrArray *rules, const char *fingerprint)
{
    return (RowObserver){.begin = begin,
                         .add = add,
                         .finish = finish,
                         .free = tester_free,
                         .context = rules,
                         .fingerprint = fingerprint};
}

/* The bounds of `fresh` move with the clock. */
char *row_tester_fingerprint(const GPtrArray *rules)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++) {
        const RowRule *rule = rules->pdata[i];
        bytes_add_varint(bytes, rule->position);
        for (guint k = 0; k < rule->intervals->len; k++) {
            canonical_write(bytes, &g_array_index(rule->intervals, ValueInterval, k).min);
            canonical_write(bytes, &g_array_index(rule->intervals, ValueInterval, k).max);
        }
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
}

typedef struct {
    RuleTally *tallies;
    bool within_key; /* some of this key's records came in an earlier call */
} TallyCollector;

/* Of the rows that share a value, all but one fail, and all are worth showing. */
static bool collect_key(void *state, const KeyedRecord *records, size_t count, bool last, G_GNUC_UNUSED GError **error)
{
    TallyCollector *collector = state;
    const bool is_first = !collector->within_key;
    if (collector->within_key == last) /* seldom, so that threads do not fight over the cache line */
        collector->within_key = !last;
    const char *after_position = records->key;
    RuleTally *tally = &collector->tallies[varint_take(&after_position)];
    if (after_position == records->key + records->key_length) {
        for (size_t i = 0; i < count; i++)
            rule_tally_read(tally, records[i].payload, records[i].payload_length);
    } else if (count > 1 || !is_first || !last) {
        tally->rows += (int64_t)count - is_first;
        for (size_t i = 0; i < count; i++)
            rule_tally_add_key(tally, records[i].payload, records[i].payload_length);
    }
    return true;
}

bool row_tester_collect(HashPartitions *observed, RuleTally *tallies, guint count, GError **error)
{
    g_autoptr(HashPartitions) none = hash_partitions_new(observed->spill);
    HashPartitions *const sides[SIDES] = {none, observed};
    const size_t threads = group_by_key_threads(sides);
    g_autofree TallyCollector *collectors = g_new(TallyCollector, threads);
    g_autofree void **states = g_new(void *, threads);
    for (size_t i = 0; i < threads; i++) {
        collectors[i] = (TallyCollector){.tallies = rule_tallies_new(count)};
        states[i] = &collectors[i];
    }
    const bool ok = group_by_key(sides, collect_key, states, threads, error);
    for (size_t i = 0; i < threads; i++) {
        for (guint k = 0; k < count; k++)
            rule_tally_absorb(&tallies[k], &collectors[i].tallies[k]);
        rule_tallies_free(collectors[i].tallies, count);
    }
    return ok;
}
