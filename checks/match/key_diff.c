#include "checks/match/key_diff.h"

#include "checks/scan/group_by_key.h"

/* One thread's counts, and its place within a key that comes in several calls. */
typedef struct {
    Survey survey;
    bool keyed;
    size_t digest_bytes;
    size_t columns;
    int64_t rows[SIDES];
    int64_t left[SIDES]; /* that did not pair off */
    char digest[DIGEST_BYTES];
    int64_t run[SIDES];       /* rows so far with that digest */
    int64_t *lenient_balance; /* by column, in this run: source less target */
    bool run_is_lenient;
} Matcher;

static int compare_keys(gconstpointer a, gconstpointer b)
{
    const DifferingKey *first = a;
    const DifferingKey *second = b;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static Survey survey_empty(size_t columns, guint kept_keys)
{
    Survey survey = {.lenient = g_new0(int64_t, columns)};
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        survey.keys[kind] = best_new(kept_keys, compare_keys, g_free);
    return survey;
}

void survey_clear(Survey *survey)
{
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        best_clear(&survey->keys[kind]);
    g_clear_pointer(&survey->lenient, g_free);
    g_clear_pointer(&survey->all_keys, key_filter_free);
}

static void end_run(Matcher *matcher)
{
    const int64_t pairs = MIN(matcher->run[SOURCE], matcher->run[TARGET]);
    for (size_t i = 0; matcher->run_is_lenient && i < matcher->columns; i++) {
        const int64_t balance = matcher->lenient_balance[i];
        const int64_t unpaired = matcher->run[balance > 0 ? SOURCE : TARGET] - pairs;
        matcher->survey.lenient[i] += MAX(ABS(balance) - unpaired, 0);
        matcher->lenient_balance[i] = 0;
    }
    matcher->run_is_lenient = false;
    for (Side side = SOURCE; side < SIDES; side++) {
        matcher->rows[side] += matcher->run[side];
        matcher->left[side] += matcher->run[side] - pairs;
        matcher->run[side] = 0;
    }
}

static void add_record(Matcher *matcher, const Record *record)
{
    if (memcmp(matcher->digest, record->payload, matcher->digest_bytes) != 0) {
        end_run(matcher);
        memcpy(matcher->digest, record->payload, matcher->digest_bytes);
    }
    matcher->run[record->side]++;
    for (const char *at = record->payload + matcher->digest_bytes; at < record->payload + record->payload_length;) {
        matcher->lenient_balance[varint_take(&at)] += record->side == SOURCE ? 1 : -1;
        matcher->run_is_lenient = true;
    }
}

static void keep_key(Matcher *matcher, const Record *record, DifferenceKind kind)
{
    const DifferingKey found = {pile_hash(record->key, record->key_length),
                                {matcher->rows[SOURCE], matcher->rows[TARGET]},
                                record->key_length,
                                NULL};
    if (matcher->survey.all_keys != NULL)
        key_filter_add(matcher->survey.all_keys, found.hash);
    if (!best_wants(&matcher->survey.keys[kind], &found))
        return;
    DifferingKey *key = g_malloc(sizeof found + found.length);
    *key = found;
    key->bytes = memcpy(key + 1, record->key, found.length);
    best_add(&matcher->survey.keys[kind], key);
}

static void count_key(Matcher *matcher, const Record *record, int64_t source_rows, int64_t target_rows)
{
    Survey *survey = &matcher->survey;
    if (matcher->keyed && canon_any_null(record->key, record->key_length)) {
        survey->null_keys[SOURCE] += source_rows;
        survey->null_keys[TARGET] += target_rows;
        return;
    }
    survey->distinct_keys[SOURCE] += source_rows > 0;
    survey->distinct_keys[TARGET] += target_rows > 0;
    if (source_rows == 1 && target_rows > 1) {
        survey->repeated_keys++;
        survey->repeated_rows += target_rows - 1;
    }
}

static void end_key(Matcher *matcher, const Record *record)
{
    Survey *survey = &matcher->survey;
    end_run(matcher);
    count_key(matcher, record, matcher->rows[SOURCE], matcher->rows[TARGET]);
    const int64_t changed = MIN(matcher->left[SOURCE], matcher->left[TARGET]);
    survey->kind[ROW_CHANGED] += changed;
    survey->kind[ROW_MISSING] += matcher->left[SOURCE] - changed;
    survey->kind[ROW_EXTRA] += matcher->left[TARGET] - changed;
    survey->orphan_rows += matcher->rows[SOURCE] == 0 ? matcher->rows[TARGET] : 0;
    if (matcher->left[SOURCE] + matcher->left[TARGET] > 0)
        keep_key(matcher, record, changed > 0 ? ROW_CHANGED : matcher->left[SOURCE] > 0 ? ROW_MISSING : ROW_EXTRA);
    for (Side side = SOURCE; side < SIDES; side++)
        matcher->rows[side] = matcher->left[side] = 0;
}

static bool match_records(void *state, const Record *records, size_t count, bool last, G_GNUC_UNUSED GError **error)
{
    Matcher *matcher = state;
    if (G_LIKELY(count == 2 && records[0].side != records[1].side &&
                 record_compare_payloads(&records[0], &records[1]) == 0)) {
        count_key(matcher, records, 1, 1);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        add_record(matcher, &records[i]);
    if (last)
        end_key(matcher, records);
    return true;
}

static void absorb(Survey *survey, Survey *other, size_t columns)
{
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        survey->kind[kind] += other->kind[kind];
        best_absorb(&survey->keys[kind], &other->keys[kind]);
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        survey->distinct_keys[side] += other->distinct_keys[side];
        survey->null_keys[side] += other->null_keys[side];
    }
    survey->repeated_keys += other->repeated_keys;
    survey->repeated_rows += other->repeated_rows;
    survey->orphan_rows += other->orphan_rows;
    for (size_t i = 0; i < columns; i++)
        survey->lenient[i] += other->lenient[i];
}

bool survey_match(Survey *survey, const Pass *pass, const Reading readings[SIDES], guint kept_keys, bool filter_all,
                  GError **error)
{
    const size_t columns = pass->plan->columns->len;
    Pile *const piles[SIDES] = {readings[SOURCE].harvest.entries, readings[TARGET].harvest.entries};
    *survey = survey_empty(columns, kept_keys);
    if (filter_all)
        survey->all_keys =
            key_filter_new((uint64_t)(readings[SOURCE].harvest.rows + readings[TARGET].harvest.rows), false);

    g_autoptr(GPtrArray) matchers = g_ptr_array_new_with_free_func(g_aligned_free);
    while (matchers->len < piles_threads(piles)) {
        /* Each on cache lines of its own. */
        Matcher *matcher = g_aligned_alloc(1, (sizeof *matcher + 127) / 128 * 128, 128);
        *matcher = (Matcher){.survey = survey_empty(columns, kept_keys),
                             .keyed = plan_has_key(pass->plan),
                             .digest_bytes = pass_has_digest(pass) ? DIGEST_BYTES : 0,
                             .columns = columns,
                             .lenient_balance = g_new0(int64_t, columns)};
        matcher->survey.all_keys = survey->all_keys;
        g_ptr_array_add(matchers, matcher);
    }
    const bool ok = piles_visit(piles, match_records, matchers->pdata, matchers->len, error);
    for (guint i = 0; i < matchers->len; i++) {
        Matcher *matcher = matchers->pdata[i];
        absorb(survey, &matcher->survey, columns);
        matcher->survey.all_keys = NULL;
        survey_clear(&matcher->survey);
        g_free(matcher->lenient_balance);
    }
    return ok;
}

bool survey_has_all_keys(const Survey *survey)
{
    return !survey->keys[ROW_MISSING].trimmed && !survey->keys[ROW_EXTRA].trimmed && !survey->keys[ROW_CHANGED].trimmed;
}
