#include "service/setup/sampling/agreement.h"

#include "checks/values/canonical_hash.h"

enum { HOPELESS_MISSES = 16, MIN_VARIED = 3 };

static Codec *new_codec(const TableSample *sample, Side side, const DbType *const types[SIDES],
                        const Transform *transform)
{
    const CompareOptions options = {.same_zone = sample->sides[SOURCE]->zone == sample->sides[TARGET]->zone,
                                    .scale = transform && transform->rounds ? transform->places : UNBOUNDED,
                                    .digits = UNBOUNDED,
                                    .rounding = transform ? transform->rounding : ROUNDING_ROUND};
    const Comparison comparison = comparison_choose(types[SOURCE], types[TARGET], &options);
    return codec_new(&comparison, side, types[side], sample->sides[side]->zone);
}

CodecPair codec_pair_new(const TableSample *sample, const DbType *source, const DbType *target)
{
    const DbType *const types[SIDES] = {source, target};
    return (CodecPair){{new_codec(sample, SOURCE, types, NULL), new_codec(sample, TARGET, types, NULL)}};
}

void codec_pair_clear(CodecPair *codecs)
{
    for (Side side = SOURCE; side < SIDES; side++)
        codec_free(codecs->sides[side]);
}

CanonicalValue codec_pair_read(const CodecPair *codecs, Side side, const Value *value)
{
    CanonicalValue canonical;
    return codec_read(codecs->sides[side], value, &canonical, NULL) ? canonical : (CanonicalValue){0};
}

static int compare_hashes(const void *first, const void *second)
{
    return (*(const uint64_t *)first > *(const uint64_t *)second) -
           (*(const uint64_t *)first < *(const uint64_t *)second);
}

static guint count_most_usual(GArray *hashes)
{
    g_array_sort(hashes, compare_hashes);
    guint most = 0;
    for (guint i = 0, run = 0; i < hashes->len; i++) {
        run = i > 0 && g_array_index(hashes, uint64_t, i) == g_array_index(hashes, uint64_t, i - 1) ? run + 1 : 1;
        most = MAX(most, run);
    }
    return most;
}

/* Only the source is rounded. Rounding the target too would make any two close numbers agree. */
Agreement agreement_measure(const TableSample *sample, const AgreementTest *test)
{
    const DbType *stored = test->type ? test->type : &sample_column(sample, SOURCE, test->source)->type;
    const DbType *const types[SIDES] = {transform_type(&test->transform, stored),
                                        &sample_column(sample, TARGET, test->target)->type};
    g_auto(CodecPair)
        codecs = {{new_codec(sample, SOURCE, types, &test->transform), new_codec(sample, TARGET, types, NULL)}};
    g_autoptr(Codec) decoder =
        stored != types[SOURCE] ? new_codec(sample, SOURCE, (const DbType *const[SIDES]){stored, stored}, NULL) : NULL;
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GArray) hashes = g_array_new(false, false, sizeof(uint64_t));
    bool has_hit = false;
    for (guint i = 0; i < test->pairs->len && (has_hit || !test->gives_up || i - hashes->len < HOPELESS_MISSES); i++) {
        const SampledPair *pair = sampled_pair(test->pairs, i);
        const Value *cell = &pair->rows[SOURCE]->cells[test->source];
        const Value decoded = decoder ? codec_decode(decoder, cell) : *cell;
        const Value value = transform_apply(&test->transform, stored, sample->sides[SOURCE]->zone, &decoded, scratch);
        const CanonicalValue source = codec_pair_read(&codecs, SOURCE, &value);
        const CanonicalValue target = codec_pair_read(&codecs, TARGET, &pair->rows[TARGET]->cells[test->target]);
        const uint64_t hash = canonical_hash64(&source, 1);
        const bool equal = hash == canonical_hash64(&target, 1);
        if (test->equal)
            test->equal[i] = equal;
        if (equal)
            g_array_append_val(hashes, hash);
        has_hit = has_hit || (equal && source.kind != CANONICAL_NULL);
    }
    return (Agreement){.equal = hashes->len,
                       .misses = test->pairs->len - hashes->len,
                       .varied = hashes->len - count_most_usual(hashes)};
}

Agreement agreement_of(const TableSample *sample, const GArray *pairs, guint source, guint target)
{
    return agreement_measure(sample,
                             &(AgreementTest){.pairs = pairs, .source = source, .target = target, .gives_up = true});
}

bool agreement_shows_a_copy(Agreement agreement)
{
    return agreement.varied >= MIN_VARIED && agreement.varied >= 2 * agreement.misses;
}
