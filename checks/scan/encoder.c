#include "checks/scan/encoder.h"

#include "checks/scan/checksummed_row.h"
#include "checks/scan/packed_row.h"
#include "checks/values/canonical_hash.h"
#include "checks/values/fast_path.h"

enum { LARGE_ROW_BYTES = 4 << 20 };

struct Encoder {
    const Pass *pass;
    const Plan *plan;
    Side side;
    uint32_t relation;
    size_t width;
    bool has_digest;
    ScanOutput *output;
    GPtrArray *codecs;
    Accumulator *accumulator;
    CanonicalValue *canonicals;
    size_t *ends; /* in `bytes`, of the first n columns */
    GString *bytes;
    GString *payload;
    bool row_is_large; /* so `bytes` lacks some of its values, though none of its key */
    bool met_large_row;
    const RowObserver *observer;
    void *observer_state;

    /* Only on the side of Pass.checksums. */
    RowHasher *hasher;
    GArray *kept_columns;
    GString *checksummed;
};

bool pass_has_digest(const Pass *pass)
{
    return pass->digest_width > pass->plan->role_end[plan_has_key(pass->plan) ? ROLE_KEY : ROLE_HASHED];
}

size_t pass_width(const Pass *pass, Side side)
{
    if (pass->kind == PASS_DIGEST)
        return pass->plan->role_end[pass->observers[side] != NULL ? ROLE_TESTED : ROLE_MEASURED];
    return pass->plan->role_end[side == SOURCE ? ROLE_SOURCE_ONLY : ROLE_DETAIL];
}

Encoder *encoder_new(const Pass *pass, Side side, uint32_t relation, ScanOutput *output)
{
    const Plan *plan = pass->plan;
    Encoder *encoder = g_new(Encoder, 1);
    *encoder = (Encoder){.pass = pass,
                         .plan = plan,
                         .side = side,
                         .relation = relation,
                         .width = pass_width(pass, side),
                         .has_digest = pass_has_digest(pass),
                         .output = output,
                         .codecs = plan_codecs(plan, side, plan_relation(plan, side, relation)),
                         .canonicals = g_new(CanonicalValue, plan->columns->len),
                         .ends = g_new0(size_t, plan->columns->len + 1),
                         .bytes = g_string_new(NULL),
                         .payload = g_string_new(NULL)};
    if (pass->checksums != NULL && pass->checksums->side == side && pass->kind != PASS_OUTSIDE) {
        encoder->hasher = row_hasher_new(plan, pass->checksums, encoder->codecs);
        encoder->kept_columns = accumulator_kept_columns(plan);
        encoder->checksummed = g_string_new(NULL);
    } else if (pass->kind == PASS_DIGEST) {
        encoder->accumulator = accumulator_new(plan, output->measures, false);
    }
    g_array_set_size(output->nulls, (guint)plan->role_end[ROLE_MEASURED]);
    encoder->observer = pass->kind == PASS_DIGEST ? pass->observers[side] : NULL;
    if (encoder->observer != NULL)
        encoder->observer_state = encoder->observer->begin(encoder->observer->context, side,
                                                           plan_relation(plan, side, relation), output->observed);
    return encoder;
}

void encoder_free(Encoder *encoder)
{
    if (encoder == NULL)
        return;
    g_ptr_array_unref(encoder->codecs);
    if (encoder->observer != NULL)
        encoder->observer->free(encoder->observer_state);
    accumulator_free(encoder->accumulator);
    row_hasher_free(encoder->hasher);
    g_clear_pointer(&encoder->kept_columns, g_array_unref);
    bytes_free(encoder->checksummed);
    bytes_free(encoder->bytes);
    bytes_free(encoder->payload);
    g_free(encoder->canonicals);
    g_free(encoder->ends);
    g_free(encoder);
}

/* Appends the canonical bytes of these columns. Those that were read leniently as NULL are listed in the payload. */
static bool encode(Encoder *encoder, const Value *row, size_t first, size_t end, GError **error)
{
    Codec *const *codecs = (Codec *const *)encoder->codecs->pdata;
    CanonicalValue *canonicals = encoder->canonicals;
    GString *bytes = encoder->bytes;
    size_t *ends = encoder->ends;
    for (size_t i = first; i < end; i++) {
        Codec *codec = codecs[i];
        if (!fast_path_read(codec, &row[i], &canonicals[i])) {
            if (!codec_read(codec, &row[i], &canonicals[i], error))
                return FAIL_WITHIN(error, "column '%s': ", plan_column(encoder->plan, i)->name);
            if (codec->leniency != 0 && i < encoder->pass->digest_width) {
                bytes_add_varint(encoder->payload, i);
                bytes_add_varint(encoder->payload, codec->leniency);
            }
        }
        if (canonicals[i].kind >= CANONICAL_TEXT && G_UNLIKELY(bytes->len + canonicals[i].length > LARGE_ROW_BYTES) &&
            i >= encoder->plan->role_end[ROLE_KEY])
            encoder->row_is_large = encoder->met_large_row = true;
        else
            canonical_write(bytes, &canonicals[i]);
        ends[i + 1] = bytes->len;
    }
    return true;
}

static bool observe(Encoder *encoder, const Value *row, GError **error)
{
    const Plan *plan = encoder->plan;
    for (size_t i = plan->role_end[ROLE_MEASURED]; i < encoder->width; i++) {
        Codec *codec = encoder->codecs->pdata[i];
        if (!fast_path_read(codec, &row[i], &encoder->canonicals[i]) &&
            !codec_read(codec, &row[i], &encoder->canonicals[i], error))
            return FAIL_WITHIN(error, "column '%s': ", plan_column(plan, i)->name);
    }
    const ObservedRow observed = {.values = encoder->canonicals,
                                  .key = encoder->bytes->str,
                                  .key_length = encoder->ends[plan->role_end[ROLE_KEY]]};
    return encoder->observer->add(encoder->observer_state, &observed, error);
}

static void count_nulls(const Encoder *encoder)
{
    GArray *nulls = encoder->output->nulls;
    for (guint i = 0; i < nulls->len; i++)
        g_array_index(nulls, int64_t, i) += encoder->canonicals[i].kind == CANONICAL_NULL;
}

static XXH128_hash_t hash_columns(const Encoder *encoder, size_t width)
{
    return G_UNLIKELY(encoder->row_is_large) ? canonical_hash128(encoder->canonicals, width)
                                             : XXH3_128bits(encoder->bytes->str, encoder->ends[width]);
}

static void put_digest(const Encoder *encoder, size_t width, char *out)
{
    const XXH128_hash_t digest = hash_columns(encoder, width);
    memcpy(out, &digest, DIGEST_BYTES);
}

static bool is_wanted(const Encoder *encoder, const char *key, size_t key_length)
{
    const KeySample *sample = &encoder->plan->sample;
    if (G_LIKELY(encoder->pass->filter == NULL && !sample->in_client))
        return true;
    const uint64_t hash = hash_bytes(key, key_length);
    return (encoder->pass->filter == NULL || key_filter_has(encoder->pass->filter, hash)) &&
           (!sample->in_client || ((hash >> 32) + sample->divisor - sample->first) % sample->divisor < sample->width);
}

static bool write_detail(Encoder *encoder, const Value *row, GError **error)
{
    DetailHead head = {.inside = (char)(encoder->pass->kind == PASS_DETAIL), .side = (char)encoder->side};
    put_digest(encoder, encoder->plan->role_end[ROLE_HASHED], head.hashed);
    put_digest(encoder, encoder->plan->role_end[ROLE_MEASURED], head.measured);
    memcpy(head.relation, &encoder->relation, sizeof head.relation);
    const uint64_t spelling = packed_row_hash(row, encoder->width);
    memcpy(head.spelling, &spelling, sizeof head.spelling);
    encoder->payload->len = 0;
    bytes_add(encoder->payload, &head, sizeof head);
    return packed_row_add(encoder->payload, row, encoder->width, encoder->output->entries->spill, error);
}

/* Returns the digest of the whole row. */
static PartitionDigest write_digests(Encoder *encoder)
{
    const size_t width = encoder->plan->role_end[ROLE_MEASURED];
    const XXH128_hash_t whole = hash_columns(encoder, width);
    partition_digest_add(&encoder->output->digest, whole.low64, whole.high64);
    if (encoder->has_digest && encoder->pass->digest_width == width)
        memcpy(encoder->payload->str, &whole, DIGEST_BYTES);
    else if (encoder->has_digest)
        put_digest(encoder, encoder->pass->digest_width, encoder->payload->str);
    return (PartitionDigest){.low = whole.low64, .high = whole.high64};
}

/* A row that has no key to be matched by goes under its checksum, which spreads such rows over the parts. */
static bool add_checksummed(Encoder *encoder, const Value *row, const char *key, size_t key_length, GError **error)
{
    const ChecksummedRow checksummed = {.checksum = row_hasher_hash(encoder->hasher, row, encoder->canonicals),
                                        .digest = write_digests(encoder),
                                        .payload = encoder->payload->str,
                                        .payload_length = encoder->payload->len};
    GString *out = encoder->checksummed;
    out->len = 0;
    checksummed_row_write(out, &checksummed, encoder->side);
    for (guint i = 0; i < encoder->kept_columns->len; i++)
        canonical_write(out, &encoder->canonicals[g_array_index(encoder->kept_columns, size_t, i)]);
    for (guint i = 0; encoder->plan->request.counts_nulls && i < encoder->output->nulls->len; i++)
        if (encoder->canonicals[i].kind == CANONICAL_NULL)
            bytes_add_varint(out, i);
    if (!plan_matches_rows(encoder->plan)) {
        key = (const char *)&checksummed.checksum.value;
        key_length = sizeof checksummed.checksum.value;
    }
    encoder->output->rows++;
    return hash_partitions_add(encoder->output->entries, key, key_length, out->str, out->len, error);
}

static bool is_in_uncleared_bucket(const Encoder *encoder, const Value *row)
{
    return encoder->pass->checksums->uncleared[row_hasher_hash(encoder->hasher, row, encoder->canonicals).bucket];
}

bool encoder_add(Encoder *encoder, const Value *row, GError **error)
{
    const Plan *plan = encoder->plan;
    const size_t identity = plan->role_end[plan_has_key(plan) ? ROLE_KEY : ROLE_HASHED];
    encoder->bytes->len = 0;
    encoder->row_is_large = false;
    encoder->payload->len = 0;
    bytes_reserve(encoder->payload, DIGEST_BYTES);
    encoder->payload->len = encoder->has_digest ? DIGEST_BYTES : 0;
    if (!encode(encoder, row, 0, identity, error))
        return false;
    char digest[DIGEST_BYTES];
    if (!plan_has_key(plan))
        put_digest(encoder, identity, digest);
    const size_t key_length = plan_has_key(plan) ? encoder->ends[identity] : DIGEST_BYTES;
    if (!is_wanted(encoder, plan_has_key(plan) ? encoder->bytes->str : digest, key_length))
        return true;

    if (!encode(encoder, row, identity, plan->role_end[ROLE_MEASURED], error))
        return false;
    if (encoder->observer != NULL && !observe(encoder, row, error))
        return false;
    if (plan->request.counts_nulls)
        count_nulls(encoder);
    const char *key = plan_has_key(plan) ? encoder->bytes->str : digest;
    if (encoder->hasher != NULL && encoder->pass->kind == PASS_DIGEST)
        return add_checksummed(encoder, row, key, key_length, error);
    if (encoder->hasher != NULL && !is_in_uncleared_bucket(encoder, row))
        return true;
    if (encoder->accumulator != NULL && !accumulator_add_row(encoder->accumulator, encoder->canonicals, error))
        return false;
    if (encoder->pass->kind == PASS_DIGEST)
        write_digests(encoder);
    else if (!write_detail(encoder, row, error))
        return false;
    encoder->output->rows++;
    if (identity == 0 || encoder->pass->totals_only)
        return true;
    return hash_partitions_add(encoder->output->entries, key, key_length, encoder->payload->str, encoder->payload->len,
                               error);
}

bool encoder_met_large_row(const Encoder *encoder)
{
    return encoder->met_large_row;
}

bool encoder_finish(Encoder *encoder, GError **error)
{
    if (encoder->accumulator != NULL && !accumulator_finish(encoder->accumulator, error))
        return false;
    const RowObserver *observer = encoder->observer;
    if (observer != NULL && observer->finish != NULL && !observer->finish(encoder->observer_state, error))
        return false;
    if (!hash_partitions_seal(encoder->output->observed, error))
        return false;
    return hash_partitions_seal(encoder->output->entries, error);
}
