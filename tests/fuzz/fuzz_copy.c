/* Any bytes as PostgreSQL's binary COPY of two columns, whose types the first two bytes pick. */
#include "checks/db/postgresql/copy.h"
#include "checks/values/codec.h"
#include "tests/fuzz/fuzz.h"

enum { WIDTH = 2 };

/* Whatever is decoded can be compared, and a number is read as one. */
static bool compare_row(void *context, const Value *row, GError **error)
{
    const DbType *const *types = context;
    for (size_t i = 0; i < WIDTH; i++) {
        const Comparison comparison =
            comparison_choose(types[i], types[i], &(CompareOptions){.scale = UNBOUNDED, .digits = UNBOUNDED});
        g_autoptr(Codec) codec = codec_new(&comparison, SOURCE, types[i], fuzz_zone());
        CanonicalValue canonical;
        if (!codec_read(codec, &row[i], &canonical, error))
            return false;
        g_assert(row[i].kind != VALUE_NUMBER || !type_is_number(types[i]) || canonical.kind == CANONICAL_NUMBER);
        g_autoptr(GString) text = g_string_new(NULL);
        value_append(text, &row[i]);
    }
    return true;
}

static void feed(const DbQuery *query, const uint8_t *data, size_t size, bool after_header)
{
    static const char header[] = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0";
    GError *error = NULL;
    g_auto(CopyReader) reader;
    copy_reader_init(&reader, query);
    g_assert(!after_header || copy_reader_feed(&reader, header, sizeof header - 1, NULL));

    /* A read counts as whole only if its last bytes were the trailer. */
    if (fuzz_outcome(copy_reader_feed(&reader, (const char *)data, size, &error), &error) && reader.ended)
        g_assert(data[size - 1] == 0xff && data[size - 2] == 0xff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < WIDTH)
        return 0;
    g_autoptr(DbColumn) first = db_column_new("a", (TypeKind)(data[0] % TYPE_ARRAY), "fuzzed");
    g_autoptr(DbColumn) second = db_column_new("b", (TypeKind)(data[1] % TYPE_ARRAY), "fuzzed");
    const DbType *types[WIDTH] = {&first->type, &second->type};
    const DbQuery query = {.width = WIDTH, .types = types, .sink = compare_row, .context = types};
    feed(&query, data + WIDTH, size - WIDTH, false);
    feed(&query, data + WIDTH, size - WIDTH, true);
    return 0;
}
