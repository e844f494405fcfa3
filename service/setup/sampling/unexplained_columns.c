#include "service/setup/sampling/unexplained_columns.h"

#include "checks/verdict/value_patterns.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/column_search.h"

enum { MIN_ROWS_TO_IGNORE = 10 };

/* How the values that the source has arrive. */
typedef struct {
    guint filled;
    guint replaced; /* by another value, in no way that a fault is known to have */
    guint blanked;  /* by NULL, or all by one word that is no mask */
    guint equal;
} Replacements;

static char *bare_text(const Value *value)
{
    return g_strstrip(g_strdelimit(value_to_text(value), "\"'\\", ' '));
}

/* A file that is read with the wrong quoting or line ends leaves these around its values. */
static bool differs_only_in_quoting(const Value *source, const Value *target)
{
    g_autofree char *from = bare_text(source);
    g_autofree char *to = bare_text(target);
    return g_str_equal(from, to);
}

static bool looks_like_a_mask(const char *text)
{
    return g_regex_match_simple("[*#]|xxx|redact|mask|hidden|脱敏", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static Replacements count_replacements(const TableSample *sample, guint source, guint target)
{
    g_auto(CodecPair) codecs = codec_pair_new(sample, &sample_column(sample, SOURCE, source)->type,
                                              &sample_column(sample, TARGET, target)->type);
    GTimeZone *const zones[SIDES] = {sample->sides[SOURCE]->zone, sample->sides[TARGET]->zone};
    Replacements counts = {0};
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_mask = false;
    for (guint i = 0; i < sample->pairs->len; i++) {
        const SampledPair *pair = sampled_pair(sample->pairs, i);
        const CanonicalValue from = codec_pair_read(&codecs, SOURCE, &pair->rows[SOURCE]->cells[source]);
        const CanonicalValue to = codec_pair_read(&codecs, TARGET, &pair->rows[TARGET]->cells[target]);
        const CanonicalValue *const values[SIDES] = {&from, &to};
        if (from.kind == CANONICAL_NULL)
            continue;
        counts.filled++;
        if (canonical_compare(&from, &to) == 0) {
            counts.equal++;
        } else if (to.kind == CANONICAL_NULL) {
            counts.blanked++;
        } else if ((to.kind == CANONICAL_TEXT || from.kind == CANONICAL_TEXT) &&
                   pattern_of(0, &codecs.sides[SOURCE]->comparison, values, zones).pattern == PATTERN_NONE &&
                   !differs_only_in_quoting(&pair->rows[SOURCE]->cells[source], &pair->rows[TARGET]->cells[target])) {
            char *word = value_to_text(&pair->rows[TARGET]->cells[target]);
            counts.replaced++;
            has_mask = has_mask || looks_like_a_mask(word);
            g_hash_table_add(words, word);
        }
    }
    if (g_hash_table_size(words) == 1 && !has_mask) {
        counts.blanked += counts.replaced;
        counts.replaced = 0;
    }
    return counts;
}

/* Two columns that have changed places are a fault. */
static bool holds_another_column(const TableSample *sample, guint source, guint target)
{
    for (guint other = 0; other < sample_width(sample, SOURCE); other++)
        if (other != source && agreement_shows_a_copy(agreement_of(sample, sample->pairs, other, target)))
            return true;
    return false;
}

void sample_settle_unexplained(TableSample *sample, guint source, guint target, Agreement plain)
{
    ColumnFinding *column = findings_column(sample->findings, source);
    const Replacements counts = count_replacements(sample, source, target);
    const bool is_secret = column_is_named(column->source, NAMED_SECRET);
    const guint hidden = counts.replaced + (is_secret ? counts.blanked : 0);
    column->unexplained = true;
    if (hidden >= MIN_ROWS_TO_IGNORE && counts.equal <= counts.filled / 50 + (counts.filled > 20) &&
        hidden + few_of(counts.filled) >= counts.filled && !holds_another_column(sample, source, target)) {
        column->ignored = column->masked = true;
        FINDINGS_DOUBT(sample->findings, "%s is ignored: it is replaced in %u/%u, by no known rule",
                       column->source->name, hidden, counts.filled);
    } else if (plain.misses > few_of(sample->pairs->len) || (counts.equal == 0 && counts.filled > 0)) {
        FINDINGS_DOUBT(sample->findings, "%s differs in %u/%u, by no rule that these rows prove, so it will alert",
                       column->source->name, plain.misses, sample->pairs->len);
    } else {
        column->unexplained = false;
    }
}

void sample_pair_damaged(TableSample *sample)
{
    for (guint source = 0; source < sample_width(sample, SOURCE) && sample->pairs->len >= MIN_EVIDENCE; source++) {
        const gint target = sample->copies[source] == NO_COPY && !sample_job_omits(sample, source)
                                ? sample_spare_in_its_place(sample, source)
                                : NO_COPY;
        if (target == NO_COPY)
            continue;
        const Agreement plain = agreement_measure(
            sample, &(AgreementTest){.pairs = sample->pairs, .source = source, .target = (guint)target});
        if (plain.misses <= few_of(sample->pairs->len))
            continue;
        sample->copies[source] = target;
        FINDINGS_DOUBT(sample->findings, "%s is paired with %s by its place",
                       sample_column(sample, SOURCE, source)->name, sample_column(sample, TARGET, (guint)target)->name);
        sample_settle_unexplained(sample, source, (guint)target, plain);
    }
}
