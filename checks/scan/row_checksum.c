/* The client's counterpart of text_form_row_hash() and text_form_key_residue(). */
#include "checks/scan/row_checksum.h"

#include "checks/plan/client_text_form.h"
#include "checks/plan/sql_text_form.h"

#include <openssl/evp.h>
#include <zlib.h>

enum { DROPPED_BITS = 64 - 60 };

struct RowHasher {
    const Plan *plan;
    const ClientChecksums *checksums;
    GArray *integer_keys; /* size_t: the columns that give the bucket by arithmetic. If none, a hash gives it */
    ClientText *writer;
    GString *text;
    EVP_MD *function; /* NULL for CRC32 */
    EVP_MD_CTX *context;
};

RowHasher *row_hasher_new(const Plan *plan, const ClientChecksums *checksums, const GPtrArray *codecs)
{
    RowHasher *hasher = g_new(RowHasher, 1);
    *hasher = (RowHasher){.plan = plan,
                          .checksums = checksums,
                          .integer_keys = g_array_new(FALSE, FALSE, sizeof(size_t)),
                          .writer = client_text_new(plan, !checksums->side, codecs),
                          .text = g_string_new(NULL),
                          .context = EVP_MD_CTX_new()};
    if (checksums->hash != HASH_CRC32)
        hasher->function = EVP_MD_fetch(NULL, checksums->hash == HASH_MD5 ? "MD5" : "SHA256", "-fips");
    for (size_t i = 0; i < plan->role_end[ROLE_KEY] && text_form_key_is_arithmetic(plan); i++)
        if (text_form_is_integer(plan, i))
            g_array_append_val(hasher->integer_keys, i);
    return hasher;
}

void row_hasher_free(RowHasher *hasher)
{
    if (hasher == NULL)
        return;
    g_array_unref(hasher->integer_keys);
    client_text_free(hasher->writer);
    bytes_free(hasher->text);
    EVP_MD_CTX_free(hasher->context);
    EVP_MD_free(hasher->function);
    g_free(hasher);
}

/* As ChecksumSql.hash. False if this host's OpenSSL refuses the function. */
static bool hash_text(const RowHasher *hasher, uint64_t *hash)
{
    const GString *text = hasher->text;
    if (hasher->checksums->hash == HASH_CRC32) {
        *hash = crc32_z(0, (const Bytef *)text->str, text->len);
        return true;
    }
    unsigned char digest[EVP_MAX_MD_SIZE];
    if (EVP_DigestInit_ex2(hasher->context, hasher->function, NULL) != 1)
        return false;
    if (EVP_DigestUpdate(hasher->context, text->str, text->len) != 1)
        return false;
    if (EVP_DigestFinal_ex(hasher->context, digest, NULL) != 1)
        return false;
    uint64_t first = 0;
    memcpy(&first, digest, sizeof first);
    *hash = GUINT64_FROM_BE(first) >> DROPPED_BITS;
    return true;
}

/* Of a whole number's size. Anything else counts as 0, as NULL does at the server. */
static uint64_t remainder_of(const CanonicalValue *value, uint64_t divisor)
{
    const Number *number = &value->number;
    if (value->kind != CANONICAL_NUMBER || !number_is_finite(number))
        return 0;
    if (number->form == NUMBER_SHORT)
        return (number->units < 0 ? -(uint64_t)number->units : (uint64_t)number->units) % divisor;
    uint64_t remainder = 0;
    for (size_t i = 0; i < number->length; i++)
        remainder = (remainder * 10 + (uint64_t)(number->digits[i] - '0')) % divisor;
    for (int32_t i = 0; i < number->exponent; i++)
        remainder = remainder * 10 % divisor;
    return remainder;
}

RowChecksum row_hasher_hash(RowHasher *hasher, const Value *row, const CanonicalValue *canonicals)
{
    const uint64_t buckets = hasher->checksums->buckets;
    const size_t key_end = hasher->plan->role_end[ROLE_KEY];
    const size_t end = hasher->plan->role_end[ROLE_MEASURED];
    hasher->text->len = 0;
    bool has_hash = client_text_append(hasher->writer, row, canonicals, 0, key_end, hasher->text);

    uint64_t residue = 0;
    for (guint i = 0; i < hasher->integer_keys->len; i++)
        residue += remainder_of(&canonicals[g_array_index(hasher->integer_keys, size_t, i)], buckets);
    if (has_hash && key_end > 0 && hasher->integer_keys->len == 0)
        has_hash = hash_text(hasher, &residue);

    uint64_t hash = 0;
    if (has_hash)
        has_hash = client_text_append(hasher->writer, row, canonicals, key_end, end, hasher->text);
    if (has_hash)
        has_hash = hash_text(hasher, &hash);
    return (RowChecksum){.value = has_hash ? hash : (uint64_t)checksum_of_unhashed_row(hasher->checksums->side),
                         .bucket = (uint32_t)((key_end > 0 ? residue : hash) % buckets)};
}
