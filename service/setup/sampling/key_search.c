#include "service/setup/sampling/key_search.h"

#include "checks/plan/table_lookup.h"
#include "service/setup/sampling/agreement.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/row_lookup.h"
#include "service/setup/sampling/transform_search.h"

enum {
    TRIAL_ROWS = 40,
    MAX_TRIALS = 12,         /* lookups for each key of the source */
    MAX_KEPT_PAIRINGS = 200, /* while the columns of a key are chosen one by one */
    MAX_UNINDEXED_KEYS = 3,
    MIN_ROWS_FOR_UNDECLARED_KEY = 20,
};

typedef struct {
    KeyPairing key;
    bool declared; /* by a unique index of either side */
    bool by_name;
    double promise;

    guint found;  /* of the trial's rows */
    guint weight; /* how much the other columns agree in them */
    bool convincing;
} KeyCandidate;

static KeyPairing single(guint source, guint target)
{
    return (KeyPairing){.count = 1, .columns = {{source}, {target}}};
}

/* The source's columns of a unique index. That of the target may also hold the partition column. */
static bool key_of_index(const TableSample *sample, Side side, const DbIndex *index, KeyPairing *key)
{
    *key = (KeyPairing){0};
    for (guint i = 0; i < index->columns->len; i++) {
        const gint own = sample_position(sample, side, index->columns->pdata[i]);
        const gint source = own == NO_COPY || side == SOURCE ? own : sample_origin(sample, (guint)own);
        if (source == NO_COPY && own != NO_COPY && sample_is_partition_column(sample, (guint)own))
            continue;
        if (source == NO_COPY || key->count == MAX_KEY_COLUMNS ||
            !column_name_is_printable(sample_column(sample, SOURCE, (guint)source)))
            return false;
        key->columns[SOURCE][key->count++] = (guint)source;
    }
    return key->count > 0;
}

static void add_declared(GArray *keys, const TableSample *sample, Side side)
{
    const DbTable *table = sample->sides[side]->table;
    const DbIndex *best = catalog_key(table);
    KeyCandidate candidate = {.declared = true};
    if (best && key_of_index(sample, side, best, &candidate.key))
        g_array_append_val(keys, candidate);
    for (guint i = 0; i < table->indexes->len; i++) {
        const DbIndex *index = table->indexes->pdata[i];
        if (index->unique && index != best && key_of_index(sample, side, index, &candidate.key))
            g_array_append_val(keys, candidate);
    }
}

static bool may_be_a_key(const DbColumn *column)
{
    const DbType *type = &column->type;
    return column_is_sampled(column) && !type_is_float(type) && !type_is_nested(type) && type->kind != TYPE_JSON &&
           type->kind != TYPE_OTHER;
}

static GHashTable *distinct_texts(const GPtrArray *rows, guint position)
{
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_add(texts, value_to_text(&sampled_row(rows, i)->cells[position]));
    g_hash_table_remove(texts, "");
    return texts;
}

static int compare_promise(const void *first, const void *second)
{
    const double gap = ((const KeyCandidate *)second)->promise - ((const KeyCandidate *)first)->promise;
    return (gap > 0) - (gap < 0);
}

static void keep_most_promising(GArray *candidates, guint count)
{
    g_array_sort(candidates, compare_promise);
    g_array_set_size(candidates, MIN(candidates->len, count));
}

/* With no index to go by, rows are paired by a column whose values seldom repeat. */
static void add_undeclared(GArray *keys, const TableSample *sample)
{
    const GPtrArray *rows = sample->source_head.rows;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(KeyCandidate));
    for (guint i = 0; i < sample_width(sample, SOURCE) && rows->len > 0; i++) {
        const DbColumn *column = sample_column(sample, SOURCE, i);
        g_autoptr(GHashTable) texts = distinct_texts(rows, i);
        const double share = (double)g_hash_table_size(texts) / rows->len;
        const KeyCandidate candidate = {.key = single(i, 0),
                                        .promise = share + 0.01 * column_is_named(column, NAMED_IDENTIFIER)};
        if (may_be_a_key(column) && share > 0.5)
            g_array_append_val(found, candidate);
    }
    keep_most_promising(found, MAX_UNINDEXED_KEYS);
    g_array_append_vals(keys, found->data, found->len);
}

static bool pair_by_name(const TableSample *sample, KeyCandidate *candidate)
{
    KeyPairing *key = &candidate->key;
    for (guint i = 0; i < key->count; i++) {
        const gint copy = sample->copies[key->columns[SOURCE][i]];
        if (copy == NO_COPY)
            return false;
        key->columns[TARGET][i] = (guint)copy;
    }
    candidate->by_name = true;
    return true;
}

/* How likely the target's column is to be the copy, before any lookup. Negative if it cannot be. */
static double promise_of(const TableSample *sample, guint source, GHashTable *source_texts, guint target)
{
    const DbColumn *from = sample_column(sample, SOURCE, source);
    const DbColumn *to = sample_column(sample, TARGET, target);
    const bool to_text = to->type.kind == TYPE_TEXT || to->type.kind == TYPE_ANY;
    const bool from_text = from->type.kind == TYPE_TEXT || from->type.kind == TYPE_ANY;
    if (!may_be_a_key(to) || (!to_text && !from_text && type_is_moment(&from->type) != type_is_moment(&to->type)))
        return -1;
    g_autoptr(GHashTable) texts = distinct_texts(sample->newest.rows, target);
    const double count = g_hash_table_size(texts);
    guint shared = 0;
    GHashTableIter each;
    gpointer text = NULL;
    for (g_hash_table_iter_init(&each, texts); g_hash_table_iter_next(&each, &text, NULL);)
        shared += g_hash_table_contains(source_texts, text) ? 1 : 0;
    if (count == 0)
        return -1;
    return 4 * (sample->copies[source] == (gint)target) + 3 * shared / count +
           2 * (sample_origin(sample, target) == NO_COPY) + 2 * column_names_are_alike(from, to) +
           (from->type.kind == to->type.kind) + sampled_side_has_index_on(sample->sides[TARGET], to) +
           1.0 / (1 + ABS((gint)source - (gint)target));
}

static GArray *extend_pairings(const TableSample *sample, const GArray *pairings, guint part)
{
    const guint source = g_array_index(pairings, KeyCandidate, 0).key.columns[SOURCE][part];
    g_autoptr(GHashTable) source_texts = distinct_texts(sample->source_head.rows, source);
    GArray *longer = g_array_new(false, false, sizeof(KeyCandidate));
    for (guint target = 0; target < sample_width(sample, TARGET); target++) {
        const double promise = promise_of(sample, source, source_texts, target);
        for (guint i = 0; i < pairings->len && promise >= 0; i++) {
            KeyCandidate candidate = g_array_index(pairings, KeyCandidate, i);
            bool is_taken = false;
            for (guint k = 0; k < part; k++)
                is_taken = is_taken || candidate.key.columns[TARGET][k] == target;
            candidate.key.columns[TARGET][part] = target;
            candidate.promise += promise;
            if (!is_taken)
                g_array_append_val(longer, candidate);
        }
    }
    keep_most_promising(longer, MAX_KEPT_PAIRINGS);
    return longer;
}

/* KeyCandidate: the ways to find the source's key among the target's columns, likeliest first. */
static GArray *list_pairings(const TableSample *sample, KeyCandidate candidate)
{
    GArray *pairings = g_array_new(false, false, sizeof(KeyCandidate));
    candidate.by_name = false;
    g_array_append_val(pairings, candidate);
    for (guint part = 0; part < candidate.key.count && pairings->len > 0; part++) {
        g_autoptr(GArray) shorter = pairings;
        pairings = extend_pairings(sample, shorter, part);
    }
    return pairings;
}

static bool is_part_of(const KeyPairing *key, Side side, guint position)
{
    for (guint i = 0; i < key->count; i++)
        if (key->columns[side][i] == position)
            return true;
    return false;
}

static Agreement best_agreement(const TableSample *sample, const GArray *pairs, const KeyPairing *key, guint source)
{
    const gint copy = sample->copies[source];
    Agreement best = copy != NO_COPY ? agreement_of(sample, pairs, source, (guint)copy) : (Agreement){0};
    for (guint target = 0; target < sample_width(sample, TARGET) && best.equal < pairs->len; target++) {
        if (sample_origin(sample, target) != NO_COPY || is_part_of(key, TARGET, target))
            continue;
        const Agreement other = agreement_of(sample, pairs, source, target);
        best = other.varied > best.varied ? other : best;
    }
    return best;
}

/* In a narrow table, every other column may be transformed. */
static guint weigh_transformed(const TableSample *sample, const KeyPairing *key, GArray *pairs)
{
    enum { NARROW_TABLE = 8 };
    TableSample trial = *sample;
    trial.pairs = pairs;
    guint weight = 0;
    for (guint source = 0; source < MIN(sample_width(sample, SOURCE), NARROW_TABLE); source++) {
        for (guint target = 0; target < MIN(sample_width(sample, TARGET), NARROW_TABLE); target++) {
            if (is_part_of(key, SOURCE, source) || is_part_of(key, TARGET, target) ||
                sample_is_partition_column(sample, target))
                continue;
            const Agreement agreement = agreement_after_transform(&trial, source, target);
            weight = agreement_shows_a_copy(agreement) ? MAX(weight, agreement.varied) : weight;
        }
    }
    return weight;
}

/* Any small numbers are found among serial keys. So a key counts only if other columns agree in the rows it pairs. */
static void try_candidate(const TableSample *sample, const GPtrArray *rows, KeyCandidate *candidate)
{
    const KeyPairing *key = &candidate->key;
    g_auto(RowMatches) matches =
        rows_look_up(sample, key, TARGET, rows, (SampleQuery){.optional = !candidate->by_name});
    candidate->found = matches.pairs->len;
    guint others = 0;
    for (guint source = 0; source < sample_width(sample, SOURCE) && !candidate->convincing; source++) {
        const bool in_key = is_part_of(key, SOURCE, source);
        others += !in_key;
        const Agreement agreement = in_key ? (Agreement){0} : best_agreement(sample, matches.pairs, key, source);
        if (!agreement_shows_a_copy(agreement))
            continue;
        candidate->weight = MAX(candidate->weight, agreement.varied);
        candidate->convincing = agreement.misses <= few_of(candidate->found) && 2 * agreement.varied > rows->len;
    }
    if (candidate->weight == 0 && candidate->found >= MIN_EVIDENCE)
        candidate->weight = weigh_transformed(sample, key, matches.pairs);
    if (others == 0 && candidate->found >= MIN_EVIDENCE && candidate->found + few_of(rows->len) >= rows->len)
        candidate->weight = candidate->found;
}

static GPtrArray *spread_rows(const TableSample *sample)
{
    const GPtrArray *all = sample->newest.rows;
    GPtrArray *rows = sampled_side_new_rows(sample->sides[TARGET]);
    const guint count = MIN(all->len, TRIAL_ROWS);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(rows, all->pdata[i * all->len / count]);
    return rows;
}

static bool can_look_up(const TableSample *sample, const KeyPairing *key)
{
    for (guint i = 0; i < key->count; i++)
        if (!column_is_sampled(sample_column(sample, SOURCE, key->columns[SOURCE][i])))
            return false;
    return sample->source_head.complete ||
           sampled_side_can_search(sample->sides[SOURCE], sample_column(sample, SOURCE, key->columns[SOURCE][0]));
}

static void try_key(const TableSample *sample, const GPtrArray *rows, KeyCandidate candidate, KeyCandidate *best)
{
    if (pair_by_name(sample, &candidate)) {
        KeyCandidate tried = candidate;
        try_candidate(sample, rows, &tried);
        if (tried.weight > best->weight || (best->found == 0 && tried.found > 0))
            *best = tried;
    }
    if (best->convincing)
        return;
    g_autoptr(GArray) pairings = list_pairings(sample, candidate);
    for (guint i = 0, trials = 0; i < pairings->len && trials < MAX_TRIALS && !best->convincing; i++) {
        KeyCandidate *other = &g_array_index(pairings, KeyCandidate, i);
        const bool was_tried = candidate.by_name && memcmp(&other->key, &candidate.key, sizeof other->key) == 0;
        if (was_tried || 2 * rows_count_keys(sample, &other->key, TARGET, rows) <= rows->len)
            continue;
        trials++;
        try_candidate(sample, rows, other);
        if (other->weight > best->weight && 2 * other->found > rows->len)
            *best = *other;
    }
}

static KeyCandidate choose_key(const TableSample *sample, GArray *keys)
{
    const GPtrArray *rows = spread_rows(sample);
    KeyCandidate best = {0};
    for (guint i = 0; i < keys->len && rows->len > 0 && best.weight == 0; i++)
        if (can_look_up(sample, &g_array_index(keys, KeyCandidate, i).key))
            try_key(sample, rows, g_array_index(keys, KeyCandidate, i), &best);
    if (best.weight > 0 || (best.found > 0 && best.declared))
        return best;
    const guint declared = keys->len;
    add_undeclared(keys, sample);
    for (guint i = declared; i < keys->len && rows->len > 0 && best.weight == 0; i++)
        if (can_look_up(sample, &g_array_index(keys, KeyCandidate, i).key))
            try_key(sample, rows, g_array_index(keys, KeyCandidate, i), &best);
    return best;
}

static GPtrArray *gather_target_rows(const TableSample *sample)
{
    SampledSide *target = sample->sides[TARGET];
    GPtrArray *rows = sampled_side_new_rows(target);
    g_ptr_array_extend(rows, sample->newest.rows, NULL, NULL);
    /* The first rows of a large partition may all be from its first minutes. */
    for (int end = 0; end < 2 && !sample->newest.complete; end++) {
        const SampleQuery query = {.partition = sample->partition,
                                   .day = sample->day,
                                   .order = sampled_column(target, sample->key.columns[TARGET][0]),
                                   .descending = end,
                                   .limit = SIDE_SAMPLE_ROWS,
                                   .optional = true};
        rows_add_new(sample, TARGET, rows, sampled_side_read(target, &query).rows);
    }
    g_ptr_array_extend(rows, sample->earlier, NULL, NULL);
    return rows;
}

static void name_key(TableSample *sample, const KeyPairing *key)
{
    for (guint i = 0; i < key->count; i++)
        g_ptr_array_add(sample->findings->key, sample_column(sample, SOURCE, key->columns[SOURCE][i])->name);
}

static bool name_declared_key(TableSample *sample, const GArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        KeyCandidate candidate = g_array_index(keys, KeyCandidate, i);
        if (candidate.declared && pair_by_name(sample, &candidate)) {
            name_key(sample, &candidate.key);
            return true;
        }
    }
    return false;
}

/* A time or an amount may be unique in a sample by chance. */
static bool is_an_identifier(const TableSample *sample, const RowMatches *matches)
{
    const guint position = sample->key.columns[SOURCE][0];
    const DbColumn *column = sample_column(sample, SOURCE, position);
    const GPtrArray *rows = sample->source_head.rows;
    TimeColumn time;
    return rows->len >= MIN_ROWS_FOR_UNDECLARED_KEY && matches->repeated == 0 && column_name_is_printable(column) &&
           rows_count_keys(sample, &sample->key, SOURCE, rows) == rows->len &&
           !time_column_detect(sample->sides[SOURCE], position, rows, &time) &&
           (position == 0 || column_is_named(column, NAMED_IDENTIFIER));
}

static void report_key(TableSample *sample, const KeyCandidate *best, const RowMatches *matches, const GArray *keys)
{
    Findings *findings = sample->findings;
    const guint shards = sample->sides[SOURCE]->relations->len;
    const guint found = matches->pairs->len;
    if (best->declared && shards > 1 && matches->repeated > few_of(found)) {
        findings->refuses_key = true;
        FINDINGS_DOUBT(findings,
                       "%u of %u keys are in several shards, so whole rows are compared; if the target "
                       "names the shard, add _shard to `key`",
                       matches->repeated, found);
    } else if (best->declared) {
        name_key(sample, &best->key);
    } else if (!name_declared_key(sample, keys) && is_an_identifier(sample, matches)) {
        name_key(sample, &best->key);
        FINDINGS_EVIDENCE(findings, "the key has no index, but is unique in %u rows", sample->source_head.rows->len);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(sampled_pair(matches->pairs, i)->rows[SOURCE]->shard));
    const char *where =
        shards > 1 ? findings_text(findings, "%u/%u shards", g_hash_table_size(seen), shards) : "the source";
    FINDINGS_EVIDENCE(findings, "%u/%u rows found in %s", found, found + matches->absent->len, where);
}

void sample_find_key(TableSample *sample)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(KeyCandidate));
    for (Side side = SOURCE; side < SIDES; side++)
        add_declared(keys, sample, side);
    const KeyCandidate best = choose_key(sample, keys);
    if (best.found == 0) {
        name_declared_key(sample, keys);
        return;
    }
    sample->key = best.key;
    for (guint i = 0; i < best.key.count; i++) {
        const gint rival = sample_origin(sample, best.key.columns[TARGET][i]);
        if (rival != NO_COPY)
            sample->copies[rival] = NO_COPY;
        sample->copies[best.key.columns[SOURCE][i]] = (gint)best.key.columns[TARGET][i];
    }
    g_auto(RowMatches) matches = rows_look_up(sample, &best.key, TARGET, gather_target_rows(sample), (SampleQuery){0});
    g_array_append_vals(sample->pairs, matches.pairs->data, matches.pairs->len);
    g_ptr_array_extend(sample->orphans, matches.absent, NULL, NULL);
    sample->findings->paired_rows = matches.pairs->len;
    sample->findings->is_a_proven_copy = best.weight > 0;
    report_key(sample, &best, &matches, keys);
}
