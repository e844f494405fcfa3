#include "checks/scan/scan_output.h"

/* A file is blocks, each after a header, and then a header that ends it. That one's `length` is the row count. */
enum { END_OF_FILE = 2 * PILE_PARTS };

typedef struct {
    uint64_t part; /* of the entries; past PILE_PARTS, of the measures */
    uint64_t length;
    uint64_t block_hash;
    uint64_t header_hash;
} Header;

Harvest harvest_empty(Spill *spill)
{
    return (Harvest){0, pile_new(spill), pile_new(spill)};
}

void harvest_clear(Harvest *harvest)
{
    pile_free(harvest->entries);
    pile_free(harvest->measures);
    *harvest = (Harvest){0};
}

void harvest_absorb(Harvest *harvest, Harvest *other)
{
    harvest->rows += other->rows;
    other->rows = 0;
    pile_absorb(harvest->entries, other->entries);
    pile_absorb(harvest->measures, other->measures);
}

static uint64_t hash_of(const Header *header)
{
    return XXH3_64bits(header, offsetof(Header, header_hash));
}

static bool write_header(FILE *file, Header header)
{
    header.header_hash = hash_of(&header);
    return fwrite(&header, sizeof header, 1, file) == 1;
}

bool harvest_save(const Harvest *harvest, FILE *file)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (size_t part = 0; part < END_OF_FILE; part++) {
        const Pile *pile = part < PILE_PARTS ? harvest->entries : harvest->measures;
        for (guint i = 0; i < pile_block_count(pile, part % PILE_PARTS); i++) {
            bytes->len = 0;
            if (!pile_load_block(pile, pile_block(pile, part % PILE_PARTS, i), bytes, NULL) ||
                !write_header(file, (Header){part, bytes->len, XXH3_64bits(bytes->str, bytes->len), 0}) ||
                fwrite(bytes->str, bytes->len, 1, file) != 1)
                return false;
        }
    }
    return write_header(file, (Header){END_OF_FILE, (uint64_t)harvest->rows, 0, 0});
}

bool harvest_load(Harvest *harvest, FILE *file)
{
    Header header;
    while (fread(&header, sizeof header, 1, file) == 1 && header.header_hash == hash_of(&header)) {
        if (header.part == END_OF_FILE) {
            harvest->rows = (int64_t)header.length;
            return true;
        }
        g_autofree char *data = g_malloc(header.length);
        if (fread(data, header.length, 1, file) != 1 || XXH3_64bits(data, header.length) != header.block_hash ||
            !pile_add_block(header.part < PILE_PARTS ? harvest->entries : harvest->measures, header.part % PILE_PARTS,
                            g_steal_pointer(&data), header.length, NULL))
            return false;
    }
    return false;
}
