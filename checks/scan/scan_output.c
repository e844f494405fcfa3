#include "checks/scan/scan_output.h"

#include <inttypes.h>

/* A file is a series of blocks, each after its header. A last header ends it, with the row count as `length`. */
enum { NULL_COUNTS = 3 * HASH_PARTS, END_OF_FILE };

typedef struct {
    uint64_t part; /* see partitions_with() */
    uint64_t length;
    uint64_t block_hash;
    PartitionDigest digest; /* in the last header */
    uint64_t header_hash;
} BlockHeader;

char *partition_digest_text(PartitionDigest digest)
{
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}

ScanOutput scan_output_empty(Spill *spill)
{
    return (ScanOutput){.entries = hash_partitions_new(spill),
                        .measures = hash_partitions_new(spill),
                        .observed = hash_partitions_new(spill),
                        .nulls = g_array_new(FALSE, TRUE, sizeof(int64_t))};
}

void scan_output_clear(ScanOutput *output)
{
    hash_partitions_free(output->entries);
    hash_partitions_free(output->measures);
    hash_partitions_free(output->observed);
    g_clear_pointer(&output->nulls, g_array_unref);
    *output = (ScanOutput){0};
}

void scan_output_absorb(ScanOutput *output, ScanOutput *other)
{
    output->rows += other->rows;
    other->rows = 0;
    partition_digest_add(&output->digest, other->digest.low, other->digest.high);
    other->digest = (PartitionDigest){0};
    hash_partitions_absorb(output->entries, other->entries);
    hash_partitions_absorb(output->measures, other->measures);
    hash_partitions_absorb(output->observed, other->observed);
    g_array_set_size(output->nulls, MAX(output->nulls->len, other->nulls->len));
    for (guint i = 0; i < other->nulls->len; i++)
        g_array_index(output->nulls, int64_t, i) += g_array_index(other->nulls, int64_t, i);
    g_array_set_size(other->nulls, 0);
}

static HashPartitions *partitions_with(const ScanOutput *output, uint64_t part)
{
    return part < HASH_PARTS ? output->entries : part < 2 * HASH_PARTS ? output->measures : output->observed;
}

static uint64_t hash_of(const BlockHeader *header)
{
    return XXH3_64bits(header, offsetof(BlockHeader, header_hash));
}

static bool write_header(FILE *file, BlockHeader header)
{
    header.header_hash = hash_of(&header);
    return fwrite(&header, sizeof header, 1, file) == 1;
}

static bool write_block(FILE *file, size_t part, const GString *bytes)
{
    const BlockHeader header = {.part = part, .length = bytes->len, .block_hash = XXH3_64bits(bytes->str, bytes->len)};
    if (!write_header(file, header))
        return false;
    return fwrite(bytes->str, bytes->len, 1, file) == 1;
}

bool scan_output_save(const ScanOutput *output, FILE *file)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (size_t part = 0; part < NULL_COUNTS; part++) {
        const HashPartitions *partitions = partitions_with(output, part);
        for (guint i = 0; i < hash_partitions_block_count(partitions, part % HASH_PARTS); i++) {
            bytes->len = 0;
            if (!hash_partitions_load_block(partitions, hash_partitions_block(partitions, part % HASH_PARTS, i), bytes,
                                            NULL))
                return false;
            if (!write_block(file, part, bytes))
                return false;
        }
    }
    g_string_append_len(g_string_truncate(bytes, 0), output->nulls->data,
                        (gssize)(output->nulls->len * sizeof(int64_t)));
    if (bytes->len > 0 && !write_block(file, NULL_COUNTS, bytes))
        return false;
    return write_header(file,
                        (BlockHeader){.part = END_OF_FILE, .length = (uint64_t)output->rows, .digest = output->digest});
}

bool scan_output_load(ScanOutput *output, FILE *file)
{
    BlockHeader header;
    while (fread(&header, sizeof header, 1, file) == 1 && header.header_hash == hash_of(&header)) {
        if (header.part == END_OF_FILE) {
            output->rows = (int64_t)header.length;
            output->digest = header.digest;
            return true;
        }
        g_autofree char *data = g_malloc(header.length);
        if (fread(data, header.length, 1, file) != 1)
            return false;
        if (XXH3_64bits(data, header.length) != header.block_hash)
            return false;
        if (header.part == NULL_COUNTS) {
            g_array_append_vals(output->nulls, data, (guint)(header.length / sizeof(int64_t)));
            continue;
        }
        HashPartitions *partitions = partitions_with(output, header.part);
        if (!hash_partitions_add_block(partitions, header.part % HASH_PARTS, g_steal_pointer(&data), header.length,
                                       NULL))
            return false;
    }
    return false;
}
