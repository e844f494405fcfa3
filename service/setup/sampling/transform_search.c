#include "service/setup/sampling/transform_search.h"

#include "service/setup/sampling/column_search.h"
#include "service/setup/sampling/row_lookup.h"
#include "service/setup/sampling/transform_sql.h"
#include "service/setup/sampling/unexplained_columns.h"

enum {
    MAX_PLACES = 6,
    MIN_LOST_FRACTIONS = 2,  /* a rule for fractions of a second can hide little, so it needs fewer rows */
    MAX_TRIED_PAIRS = 10000, /* of columns that may be both renamed and transformed */
};

/* Two steps of a 32-bit float. */
#define FLOAT32_TOLERANCE "0.000024%"

typedef struct {
    guint source;
    guint target;
    Transform transform;
    Agreement agreement;
    guint gained; /* rows that are equal only after it */
} TransformMatch;

static bool may_round(const TableSample *sample, const TransformMatch *match)
{
    const DbType *from = transform_type(&match->transform, &sample_column(sample, SOURCE, match->source)->type);
    const DbType *to = &sample_column(sample, TARGET, match->target)->type;
    const CompareKind kind = comparison_choose(from, to, &(CompareOptions){0}).kind;
    return (kind == COMPARE_NUMBER || kind == COMPARE_MOMENT || kind == COMPARE_TIME || kind == COMPARE_AS_STORED) &&
           from->kind != TYPE_INTEGER && from->kind != TYPE_BOOLEAN && from->kind != TYPE_DATE &&
           match->transform.kind != TRANSFORM_FLOAT32;
}

/*
 * "Always": hardly any value that it would change arrived unchanged, neither in this partition nor in the one before.
 * `plain` is whether each pair is equal as it is.
 */
static void try_transform(const TableSample *sample, const bool *plain, TransformMatch match, TransformMatch *best)
{
    const guint rows = sample->pairs->len;
    g_autofree bool *equal = g_new0(bool, rows);
    match.agreement = agreement_measure(sample, &(AgreementTest){.pairs = sample->pairs,
                                                                 .source = match.source,
                                                                 .target = match.target,
                                                                 .transform = match.transform,
                                                                 .gives_up = true,
                                                                 .equal = equal});
    guint lost = 0;
    int earlier_balance = 0;
    match.gained = 0;
    for (guint i = 0; i < rows; i++) {
        match.gained += equal[i] && !plain[i];
        lost += !equal[i] && plain[i];
        earlier_balance += sampled_pair(sample->pairs, i)->rows[TARGET]->age > 0 ? equal[i] - plain[i] : 0;
    }
    const guint unexplained = match.agreement.misses - lost;
    const bool keeps_something = match.agreement.varied > 0 || match.transform.kind == TRANSFORM_MASK;
    const bool only_rounds_a_time =
        match.transform.kind == TRANSFORM_NONE && type_is_moment(&sample_column(sample, SOURCE, match.source)->type);
    if (match.gained >= (only_rounds_a_time ? MIN_LOST_FRACTIONS : MIN_EVIDENCE) && keeps_something &&
        lost <= few_of(match.gained) && earlier_balance >= 0 &&
        unexplained <= MAX(match.gained / 2, MIN(few_of(rows), match.gained)) &&
        match.agreement.equal > best->agreement.equal)
        *best = match;
}

/* Of rules that explain as many rows, the first is kept: the one that rounds least. */
static TransformMatch find_transform(const TableSample *sample, guint source, guint target)
{
    g_autofree bool *plain = g_new0(bool, sample->pairs->len);
    agreement_measure(sample,
                      &(AgreementTest){.pairs = sample->pairs, .source = source, .target = target, .equal = plain});
    g_autoptr(GArray) candidates = transform_candidates(sample, source, target);
    TransformMatch best = {0};
    for (guint i = 0; i < candidates->len && best.agreement.equal < sample->pairs->len; i++) {
        TransformMatch match = {
            .source = source, .target = target, .transform = g_array_index(candidates, Transform, i)};
        if (match.transform.kind != TRANSFORM_NONE)
            try_transform(sample, plain, match, &best);
        match.transform.rounds = true;
        for (int32_t step = 2 * MAX_PLACES + 1; step >= 0 && may_round(sample, &match); step--) {
            match.transform.places = step / 2;
            match.transform.rounding = step % 2 ? ROUNDING_ROUND : ROUNDING_TRUNCATE;
            TransformMatch rounded = best;
            try_transform(sample, plain, match, &rounded);
            if (best.gained == 0 || rounded.transform.rounds == best.transform.rounds ||
                rounded.agreement.equal >= best.agreement.equal + MIN_EVIDENCE)
                best = rounded;
        }
    }
    return best;
}

Agreement agreement_after_transform(const TableSample *sample, guint source, guint target)
{
    return find_transform(sample, source, target).agreement;
}

/* Has the source compute `sql` for the paired rows. All differ if it refuses. */
static Agreement try_at_server(const TableSample *sample, guint source, guint target, const char *sql,
                               Transform rounding)
{
    const DbType *type = NULL;
    const SampleQuery query = {.expression = sql,
                               .replaced = sample_column(sample, SOURCE, source),
                               .type = &type,
                               .utc_offset = sample_check_offset(sample),
                               .optional = true};
    g_auto(RowMatches) matches = rows_look_up(sample, &sample->key, TARGET, sample_paired_rows(sample, TARGET), query);
    rounding.kind = TRANSFORM_NONE;
    if (matches.pairs->len == 0)
        return (Agreement){.misses = sample->pairs->len};
    return agreement_measure(
        sample, &(AgreementTest){
                    .pairs = matches.pairs, .source = source, .target = target, .transform = rounding, .type = type});
}

static bool hides_values(const Transform *transform)
{
    return transform->kind == TRANSFORM_MASK || transform->kind == TRANSFORM_HASH;
}

/* Sets the column's `source_sql` to the spelling that does best, if that does as well as the client did. */
static bool confirm_spelling(const TableSample *sample, TransformMatch *match)
{
    g_autoptr(GPtrArray) spellings = transform_spellings(sample, match->source, &match->transform);
    const char *best = NULL;
    Agreement most = {0};
    for (guint i = 0; i < spellings->len && most.equal < sample->pairs->len; i++) {
        const Agreement agreement =
            try_at_server(sample, match->source, match->target, spellings->pdata[i], match->transform);
        if (agreement.equal > most.equal) {
            best = spellings->pdata[i];
            most = agreement;
        }
    }
    if (!best || most.equal + match->gained / 50 < match->agreement.equal)
        return false;
    match->agreement = most;
    findings_column(sample->findings, match->source)->rule.sql[SOURCE] = findings_text(sample->findings, "%s", best);
    return true;
}

static void apply_transform(TableSample *sample, TransformMatch match)
{
    Findings *findings = sample->findings;
    ColumnFinding *column = findings_column(findings, match.source);
    const Transform *transform = &match.transform;
    const char *name = column->source->name;
    g_autofree char *words = transform_describe(transform);
    sample->copies[match.source] = (gint)match.target;
    column->masked = hides_values(transform);
    if (transform->kind == TRANSFORM_FLOAT32) {
        column->rule.tolerance = FLOAT32_TOLERANCE;
    } else if (transform->kind != TRANSFORM_NONE && !confirm_spelling(sample, &match)) {
        column->ignored = true;
        FINDINGS_DOUBT(findings, "%s is ignored: it is %s in %u/%u, but no SQL was found for that", name, words,
                       match.agreement.equal, sample->pairs->len);
        return;
    }
    if (transform->rounds) {
        column->rule.scale = transform->places;
        column->rule.rounding = transform->rounding;
    }
    const char *counts =
        findings_text(findings, "%s %s in %u/%u", name, words, match.agreement.equal, sample->pairs->len);
    if (transform->kind == TRANSFORM_SHIFT || transform->kind == TRANSFORM_NUMBER_FOR_NULL ||
        transform->kind == TRANSFORM_ONE_LINE)
        FINDINGS_DOUBT(findings, "%s; make sure that this is meant", counts);
    else if (transform_fixes_a_changing_offset(sample, match.source, transform))
        FINDINGS_DOUBT(findings, "%s, but its SQL holds only until the clocks change", counts);
    else if (match.agreement.misses > few_of(sample->pairs->len))
        FINDINGS_DOUBT(findings, "%s only; the others will alert", counts);
    else
        FINDINGS_EVIDENCE(findings, "%s", counts);
}

static bool try_job_expression(TableSample *sample, guint source, guint target, Agreement plain)
{
    const HintedColumn *hint = sample_hint(sample, source);
    ColumnFinding *column = findings_column(sample->findings, source);
    if (!hint || !hint->source_sql)
        return false;
    const guint rows = sample->pairs->len;
    if (rows > 0) {
        const Agreement agreement = try_at_server(sample, source, target, hint->source_sql, (Transform){0});
        if (agreement.equal < plain.equal || agreement.misses > few_of(rows)) {
            if (plain.misses == 0)
                FINDINGS_DOUBT(sample->findings, "%s is copied as it is, whatever the job says", column->source->name);
            return false;
        }
        FINDINGS_EVIDENCE(sample->findings, "%s as the job computes it in %u/%u", column->source->name, agreement.equal,
                          rows);
    }
    column->rule.sql[SOURCE] = hint->source_sql;
    column->masked =
        g_regex_match_simple("md5|sha|encrypt|\\*\\*", hint->source_sql, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return true;
}

/* The target may use the name for a column of its own, and keep the source's under another. */
static bool move_to_spare(TableSample *sample, guint source, Agreement plain)
{
    for (guint target = 0; target < sample_width(sample, TARGET) && plain.misses > plain.varied; target++) {
        if (sample_is_spare(sample, target) &&
            agreement_shows_a_copy(agreement_of(sample, sample->pairs, source, target))) {
            sample->copies[source] = (gint)target;
            return true;
        }
    }
    return false;
}

static void examine_pair(TableSample *sample, guint source, guint target)
{
    const Agreement plain =
        agreement_measure(sample, &(AgreementTest){.pairs = sample->pairs, .source = source, .target = target});
    if (try_job_expression(sample, source, target, plain))
        return;
    const TransformMatch match =
        plain.misses >= MIN_LOST_FRACTIONS ? find_transform(sample, source, target) : (TransformMatch){0};
    if (match.gained > 0)
        apply_transform(sample, match);
    else if (sample_job_omits(sample, source) && !agreement_shows_a_copy(plain))
        sample->copies[source] = NO_COPY;
    else if (plain.misses > 0 && !move_to_spare(sample, source, plain))
        sample_settle_unexplained(sample, source, target, plain);
}

static int compare_matches(const void *first, const void *second)
{
    return (int)((const TransformMatch *)first)->agreement.misses -
           (int)((const TransformMatch *)second)->agreement.misses;
}

static void pair_transformed(TableSample *sample)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(TransformMatch));
    guint tried = 0;
    for (guint target = 0; target < sample_width(sample, TARGET) && sample->pairs->len >= MIN_EVIDENCE; target++) {
        if (!sample_is_spare(sample, target) || sample_is_partition_column(sample, target))
            continue;
        for (guint source = 0; source < sample_width(sample, SOURCE) && tried < MAX_TRIED_PAIRS; source++) {
            if (sample->copies[source] != NO_COPY)
                continue;
            tried++;
            const TransformMatch match = find_transform(sample, source, target);
            if (match.gained > 0 && agreement_shows_a_copy(match.agreement))
                g_array_append_val(matches, match);
        }
    }
    g_array_sort(matches, compare_matches);
    for (guint i = 0; i < matches->len; i++) {
        const TransformMatch *match = &g_array_index(matches, TransformMatch, i);
        if (sample->copies[match->source] == NO_COPY && sample_is_spare(sample, match->target))
            apply_transform(sample, *match);
    }
}

/* Its values are read in the place of another column's. */
static void try_computed(TableSample *sample, const HintedColumn *hint)
{
    Findings *findings = sample->findings;
    const gint target = sample_position(sample, TARGET, hint->target);
    guint place = 0;
    while (place < sample_width(sample, SOURCE) &&
           (sample_is_key_column(sample, place) || !column_is_sampled(sample_column(sample, SOURCE, place))))
        place++;
    const guint rows = place < sample_width(sample, SOURCE) ? sample->pairs->len : 0;
    const Agreement agreement = rows > 0 && target != NO_COPY
                                    ? try_at_server(sample, place, (guint)target, hint->source_sql, (Transform){0})
                                    : (Agreement){.misses = rows};
    if (target == NO_COPY || agreement.misses > few_of(rows)) {
        FINDINGS_DOUBT(findings, "%s is not compared: the job's SQL gives it in only %u/%u", hint->target,
                       agreement.equal, rows);
        return;
    }
    ColumnRule rule = column_rule_default();
    rule.name = hint->source;
    rule.target = g_str_equal(hint->source, hint->target) ? NULL : hint->target;
    rule.sql[SOURCE] = hint->source_sql;
    g_array_append_val(findings->computed, rule);
    FINDINGS_EVIDENCE(findings, "%s as the job computes it in %u/%u", hint->target, agreement.equal, rows);
}

void sample_find_transforms(TableSample *sample)
{
    const GArray *hints = sample->hints->columns;
    for (guint i = 0; hints && i < hints->len; i++) {
        const HintedColumn *hint = &g_array_index(hints, HintedColumn, i);
        if (hint->source_sql && sample_position(sample, SOURCE, hint->source) == NO_COPY)
            try_computed(sample, hint);
    }
    for (guint source = 0; source < sample_width(sample, SOURCE); source++) {
        const gint target = sample->copies[source];
        if (target != NO_COPY && !sample_is_key_column(sample, source) &&
            column_is_sampled(sample_column(sample, SOURCE, source)) &&
            column_is_sampled(sample_column(sample, TARGET, (guint)target)))
            examine_pair(sample, source, (guint)target);
    }
    pair_transformed(sample);
    sample_pair_damaged(sample);
}
