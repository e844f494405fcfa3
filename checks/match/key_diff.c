/*
 * A key's records arrive sorted by digest. In each run of one digest, source and target rows pair off as equal. Of the
 * rows then left, as many as both sides have are changed, and the surplus is missing or extra.
 */
#include "checks/match/key_diff.h"

#include "checks/scan/group_by_key.h"

/* Of one column's lenient values in a run: the source's less the target's. */
typedef struct {
    int64_t rows;
    uint64_t leniency; /* two nested values may each be lenient, in different places */
} LenientBalance;

/* One thread's counts, and its place within a key that comes in several calls. */
typedef struct {
    KeyDiff key_diff;
    bool keyed;
    size_t digest_bytes;
    size_t columns;
    int64_t rows[SIDES];
    int64_t left[SIDES]; /* that did not pair off */
    char digest[DIGEST_BYTES];
    int64_t run[SIDES];              /* rows so far with that digest */
    LenientBalance *lenient_balance; /* by column */
    bool run_is_lenient;
} Matcher;

static int compare_keys(gconstpointer a, gconstpointer b)
{
    const DifferingKey *first = a;
    const DifferingKey *second = b;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static KeyDiff key_diff_empty(size_t columns, guint kept_keys)
{
    KeyDiff key_diff = {.lenient = g_new0(int64_t, columns)};
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        key_diff.keys[kind] = top_k_new(kept_keys, compare_keys, g_free);
    return key_diff;
}

void key_diff_clear(KeyDiff *key_diff)
{
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        top_k_clear(&key_diff->keys[kind]);
    g_clear_pointer(&key_diff->lenient, g_free);
    g_clear_pointer(&key_diff->all_keys, key_filter_free);
}

static void end_run(Matcher *matcher)
{
    const int64_t pairs = MIN(matcher->run[SOURCE], matcher->run[TARGET]);
    for (size_t i = 0; matcher->run_is_lenient && i < matcher->columns; i++) {
        const LenientBalance balance = matcher->lenient_balance[i];
        const int64_t unpaired = matcher->run[balance.rows > 0 ? SOURCE : TARGET] - pairs;
        matcher->key_diff.lenient[i] += MAX(MAX(ABS(balance.rows), balance.leniency != 0) - unpaired, 0);
        matcher->lenient_balance[i] = (LenientBalance){0};
    }
    matcher->run_is_lenient = false;
    for (Side side = SOURCE; side < SIDES; side++) {
        matcher->rows[side] += matcher->run[side];
        matcher->left[side] += matcher->run[side] - pairs;
        matcher->run[side] = 0;
    }
}

static void add_record(Matcher *matcher, const KeyedRecord *record)
{
    if (memcmp(matcher->digest, record->payload, matcher->digest_bytes) != 0) {
        end_run(matcher);
        memcpy(matcher->digest, record->payload, matcher->digest_bytes);
    }
    matcher->run[record->side]++;
    for (const char *at = record->payload + matcher->digest_bytes; at < record->payload + record->payload_length;) {
        LenientBalance *balance = &matcher->lenient_balance[varint_take(&at)];
        const uint64_t leniency = varint_take(&at);
        balance->rows += record->side == SOURCE ? 1 : -1;
        balance->leniency += record->side == SOURCE ? leniency : -leniency;
        matcher->run_is_lenient = true;
    }
}

static void keep_key(Matcher *matcher, const KeyedRecord *record, DifferenceKind kind)
{
    const DifferingKey found = {.hash = hash_bytes(record->key, record->key_length),
                                .rows = {matcher->rows[SOURCE], matcher->rows[TARGET]},
                                .length = record->key_length};
    if (matcher->key_diff.all_keys != NULL)
        key_filter_add(matcher->key_diff.all_keys, found.hash);
    if (!top_k_wants(&matcher->key_diff.keys[kind], &found))
        return;
    DifferingKey *key = g_malloc(sizeof found + found.length);
    *key = found;
    key->bytes = memcpy(key + 1, record->key, found.length);
    top_k_add(&matcher->key_diff.keys[kind], key);
}

static void count_key(Matcher *matcher, const KeyedRecord *record, int64_t source_rows, int64_t target_rows)
{
    KeyDiff *key_diff = &matcher->key_diff;
    if (matcher->keyed && canonical_any_null(record->key, record->key_length)) {
        key_diff->null_keys[SOURCE] += source_rows;
        key_diff->null_keys[TARGET] += target_rows;
        return;
    }
    key_diff->distinct_keys[SOURCE] += source_rows > 0;
    key_diff->distinct_keys[TARGET] += target_rows > 0;
    if (source_rows == 1 && target_rows > 1) {
        key_diff->repeated_keys++;
        key_diff->repeated_rows += target_rows - 1;
    }
}

static void end_key(Matcher *matcher, const KeyedRecord *record)
{
    KeyDiff *key_diff = &matcher->key_diff;
    end_run(matcher);
    count_key(matcher, record, matcher->rows[SOURCE], matcher->rows[TARGET]);
    const int64_t changed = MIN(matcher->left[SOURCE], matcher->left[TARGET]);
    key_diff->kind[ROW_CHANGED] += changed;
    key_diff->kind[ROW_MISSING] += matcher->left[SOURCE] - changed;
    key_diff->kind[ROW_EXTRA] += matcher->left[TARGET] - changed;
    key_diff->orphan_rows += matcher->rows[SOURCE] == 0 ? matcher->rows[TARGET] : 0;
    if (matcher->left[SOURCE] + matcher->left[TARGET] > 0)
        keep_key(matcher, record, changed > 0 ? ROW_CHANGED : matcher->left[SOURCE] > 0 ? ROW_MISSING : ROW_EXTRA);
    for (Side side = SOURCE; side < SIDES; side++)
        matcher->rows[side] = matcher->left[side] = 0;
}

static bool match_records(void *state, const KeyedRecord *records, size_t count, bool last,
                          G_GNUC_UNUSED GError **error)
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

static void absorb(KeyDiff *key_diff, KeyDiff *other, size_t columns)
{
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        key_diff->kind[kind] += other->kind[kind];
        top_k_absorb(&key_diff->keys[kind], &other->keys[kind]);
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        key_diff->distinct_keys[side] += other->distinct_keys[side];
        key_diff->null_keys[side] += other->null_keys[side];
    }
    key_diff->repeated_keys += other->repeated_keys;
    key_diff->repeated_rows += other->repeated_rows;
    key_diff->orphan_rows += other->orphan_rows;
    for (size_t i = 0; i < columns; i++)
        key_diff->lenient[i] += other->lenient[i];
}

bool key_diff_compute(KeyDiff *key_diff, const Pass *pass, const SideScan scans[SIDES], guint kept_keys,
                      bool filter_all, GError **error)
{
    const size_t columns = pass->plan->columns->len;
    HashPartitions *const sides[SIDES] = {scans[SOURCE].output.entries, scans[TARGET].output.entries};
    *key_diff = key_diff_empty(columns, kept_keys);
    if (filter_all)
        key_diff->all_keys = key_filter_new((uint64_t)(scans[SOURCE].output.rows + scans[TARGET].output.rows), false);

    g_autoptr(GPtrArray) matchers = g_ptr_array_new_with_free_func(g_aligned_free);
    while (matchers->len < group_by_key_threads(sides)) {
        /* Each on cache lines of its own. */
        Matcher *matcher = g_aligned_alloc(1, (sizeof *matcher + 127) / 128 * 128, 128);
        *matcher = (Matcher){.key_diff = key_diff_empty(columns, kept_keys),
                             .keyed = plan_has_key(pass->plan),
                             .digest_bytes = pass_has_digest(pass) ? DIGEST_BYTES : 0,
                             .columns = columns,
                             .lenient_balance = g_new0(LenientBalance, columns)};
        matcher->key_diff.all_keys = key_diff->all_keys;
        g_ptr_array_add(matchers, matcher);
    }
    const bool ok = group_by_key(sides, match_records, matchers->pdata, matchers->len, error);
    for (guint i = 0; i < matchers->len; i++) {
        Matcher *matcher = matchers->pdata[i];
        absorb(key_diff, &matcher->key_diff, columns);
        matcher->key_diff.all_keys = NULL;
        key_diff_clear(&matcher->key_diff);
        g_free(matcher->lenient_balance);
    }
    return ok;
}

bool key_diff_has_all_keys(const KeyDiff *key_diff)
{
    return !key_diff->keys[ROW_MISSING].trimmed && !key_diff->keys[ROW_EXTRA].trimmed &&
           !key_diff->keys[ROW_CHANGED].trimmed;
}
