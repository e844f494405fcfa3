#include "service/setup/sampling/row_lookup.h"

#include "service/setup/sampling/agreement.h"

enum {
    MAX_LOOKUP_VALUES = 600, /* below every engine's limits on lists, parameters and depth */
    ROWS_PER_KEY = 4,        /* that a lookup may return */
};

typedef struct {
    const KeyPairing *key;
    CodecPair codecs[MAX_KEY_COLUMNS];
} KeyReader;

static KeyReader key_reader_new(const TableSample *sample, const KeyPairing *key)
{
    KeyReader reader = {.key = key};
    for (guint i = 0; i < key->count; i++)
        reader.codecs[i] = codec_pair_new(sample, &sample_column(sample, SOURCE, key->columns[SOURCE][i])->type,
                                          &sample_column(sample, TARGET, key->columns[TARGET][i])->type);
    return reader;
}

static void key_reader_clear(KeyReader *reader)
{
    for (guint i = 0; i < reader->key->count; i++)
        codec_pair_clear(&reader->codecs[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyReader, key_reader_clear)

/* NULL if a part of it is. */
static GBytes *read_key(const KeyReader *reader, Side side, const SampledRow *row)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (guint i = 0; i < reader->key->count; i++) {
        const CanonicalValue part =
            codec_pair_read(&reader->codecs[i], side, &row->cells[reader->key->columns[side][i]]);
        if (part.kind == CANONICAL_NULL)
            return NULL;
        canonical_write(bytes, &part);
    }
    return g_bytes_new(bytes->str, bytes->len);
}

/* Adds the row to a table from keys to arrays of rows. True if its key is new there. */
static bool index_row(GHashTable *index, const KeyReader *reader, Side side, const SampledRow *row)
{
    g_autoptr(GBytes) key = read_key(reader, side, row);
    if (!key)
        return false;
    if (!g_hash_table_contains(index, key))
        g_hash_table_insert(index, g_bytes_ref(key), g_ptr_array_new());
    GPtrArray *rows = g_hash_table_lookup(index, key);
    g_ptr_array_add(rows, (gpointer)row);
    return rows->len == 1;
}

static GHashTable *index_rows(const KeyReader *reader, Side side, const GPtrArray *rows)
{
    GHashTable *index = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                              (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < rows->len; i++)
        index_row(index, reader, side, rows->pdata[i]);
    return index;
}

/* False if the side's columns cannot hold the key. */
static bool append_key(Sql *sql, const TableSample *sample, const KeyReader *reader, Side side, GBytes *key)
{
    const char *at = g_bytes_get_data(key, NULL);
    for (guint i = 0; i < reader->key->count; i++) {
        const DbColumn *column = sample_column(sample, side, reader->key->columns[side][i]);
        const CanonicalValue part = canonical_take(&at);
        Value value;
        if (!codec_value(reader->codecs[i].sides[side], &part, &value))
            return false;
        if (reader->key->count > 1) {
            sql_append(sql, i > 0 ? " AND " : "");
            sql_append_name(sql, column->name);
            sql_append(sql, " = ");
        }
        sql_append_value(sql, &column->type, &value);
    }
    return true;
}

/* NULL if none of them can be there. */
static Sql *list_keys(const TableSample *sample, const KeyReader *reader, Side side, GBytes *const *keys, guint count)
{
    const Dialect *dialect = sampled_relation(sample->sides[side])->dialect;
    const bool single = reader->key->count == 1;
    g_autoptr(Sql) list = sql_new(dialect);
    if (single)
        sql_append_name(list, sample_column(sample, side, reader->key->columns[side][0])->name);
    guint listed = 0;
    for (guint i = 0; i < count; i++) {
        g_autoptr(Sql) item = sql_new(dialect);
        if (!append_key(item, sample, reader, side, keys[i]))
            continue;
        sql_append(list, listed++ == 0 ? (single ? " IN (" : "(") : (single ? ", " : " OR "));
        sql_append_sql(list, item);
    }
    sql_append(list, ")");
    return listed > 0 ? g_steal_pointer(&list) : NULL;
}

static SampleResult fetch(const TableSample *sample, const KeyReader *reader, Side side, GHashTable *wanted,
                          SampleQuery query)
{
    const SampleResult *held = side == SOURCE ? &sample->source_head : &sample->newest;
    if (held->complete && !query.condition && !query.expression)
        return *held;
    guint count = 0;
    g_autofree GBytes **keys = (GBytes **)g_hash_table_get_keys_as_array(wanted, &count);
    SampleResult all = {.rows = sampled_side_new_rows(sample->sides[side]), .complete = true};
    const guint batch = MAX_LOOKUP_VALUES / reader->key->count;
    query.partition = side == TARGET ? sample->partition : NULL;
    query.day = sample->day;
    for (guint first = 0; first < count && !all.failed; first += batch) {
        g_autoptr(Sql) list = list_keys(sample, reader, side, keys + first, MIN(batch, count - first));
        if (!list)
            continue;
        query.keys = list;
        query.limit = ROWS_PER_KEY * MIN(batch, count - first) + 1;
        const SampleResult part = sampled_side_read(sample->sides[side], &query);
        g_ptr_array_extend(all.rows, part.rows, NULL, NULL);
        all.complete = all.complete && part.complete;
        all.failed = part.failed;
    }
    return all;
}

static guint count_shared_texts(const TableSample *sample, const SampledPair *pair)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sample_width(sample, SOURCE); i++)
        g_hash_table_add(texts, value_to_text(&pair->rows[SOURCE]->cells[i]));
    guint shared = 0;
    for (guint i = 0; i < sample_width(sample, TARGET); i++) {
        g_autofree char *text = value_to_text(&pair->rows[TARGET]->cells[i]);
        shared += g_hash_table_remove(texts, text) ? 1 : 0;
    }
    return shared;
}

static SampledPair pair_closest(const TableSample *sample, Side from, const SampledRow *row, const GPtrArray *others)
{
    enum { MAX_COMPARED = 64 };
    SampledPair best = {0};
    guint most = 0;
    for (guint i = 0; i < MIN(others->len, MAX_COMPARED); i++) {
        SampledPair pair;
        pair.rows[from] = row;
        pair.rows[!from] = others->pdata[i];
        const guint shared = others->len > 1 ? count_shared_texts(sample, &pair) : 0;
        if (i == 0 || shared > most)
            best = pair;
        most = MAX(most, shared);
    }
    return best;
}

RowMatches rows_look_up(const TableSample *sample, const KeyPairing *key, Side from, const GPtrArray *rows,
                        SampleQuery query)
{
    const Side other = from == SOURCE ? TARGET : SOURCE;
    g_auto(KeyReader) reader = key_reader_new(sample, key);
    g_autoptr(GHashTable) wanted = index_rows(&reader, from, rows);
    const SampleResult found = fetch(sample, &reader, other, wanted, query);
    g_autoptr(GHashTable) index = index_rows(&reader, other, found.rows);
    RowMatches matches = {.pairs = g_array_new(false, false, sizeof(SampledPair)),
                          .absent = sampled_side_new_rows(sample->sides[from]),
                          .failed = found.failed};
    for (guint i = 0; i < rows->len && !found.failed; i++) {
        g_autoptr(GBytes) bytes = read_key(&reader, from, rows->pdata[i]);
        const GPtrArray *others = bytes ? g_hash_table_lookup(index, bytes) : NULL;
        if (others) {
            const SampledPair pair = pair_closest(sample, from, rows->pdata[i], others);
            g_array_append_val(matches.pairs, pair);
            matches.repeated += others->len > 1;
        } else if (bytes && found.complete) {
            g_ptr_array_add(matches.absent, rows->pdata[i]);
        }
    }
    return matches;
}

void row_matches_clear(RowMatches *matches)
{
    g_clear_pointer(&matches->pairs, g_array_unref);
}

void rows_add_new(const TableSample *sample, Side side, GPtrArray *rows, const GPtrArray *more)
{
    g_auto(KeyReader) reader = key_reader_new(sample, &sample->key);
    g_autoptr(GHashTable) index = index_rows(&reader, side, rows);
    for (guint i = 0; i < more->len; i++)
        if (index_row(index, &reader, side, more->pdata[i]))
            g_ptr_array_add(rows, more->pdata[i]);
}

guint rows_count_keys(const TableSample *sample, const KeyPairing *key, Side side, const GPtrArray *rows)
{
    g_auto(KeyReader) reader = key_reader_new(sample, key);
    g_autoptr(GHashTable) index = index_rows(&reader, side, rows);
    return g_hash_table_size(index);
}

/* Rows that have the first `equal` parts of the row's key, and whose next part is no smaller. */
static const GPtrArray *read_onward(const TableSample *sample, const SampledRow *first, const char *condition,
                                    guint equal)
{
    SampledSide *source = sample->sides[SOURCE];
    g_autoptr(Sql) onward = sql_new(sampled_relation(source)->dialect);
    for (guint i = 0; i <= equal; i++) {
        const KeyPairing part = {.count = 1,
                                 .columns = {{sample->key.columns[SOURCE][i]}, {sample->key.columns[TARGET][i]}}};
        g_auto(KeyReader) reader = key_reader_new(sample, &part);
        g_autoptr(GBytes) key = read_key(&reader, SOURCE, first);
        sql_and(onward);
        sql_append_name(onward, sampled_column(source, part.columns[SOURCE][0])->name);
        sql_append(onward, i < equal ? " = " : " >= ");
        if (!key || !append_key(onward, sample, &reader, SOURCE, key))
            return sampled_side_new_rows(source);
    }
    const SampleQuery query = {.day = sample->day,
                               .condition = condition,
                               .keys = onward,
                               .order = sampled_column(source, sample->key.columns[SOURCE][equal]),
                               .limit = MAX(SAMPLE_ROWS / source->relations->len, 1),
                               .optional = true};
    return sampled_side_read(source, &query).rows;
}

/* The most parts of the key that one index of the source begins with. */
static guint count_indexed_parts(const TableSample *sample)
{
    const GPtrArray *indexes = sample->sides[SOURCE]->table->indexes;
    guint most = 0;
    for (guint i = 0; i < indexes->len; i++) {
        const GPtrArray *columns = ((const DbIndex *)indexes->pdata[i])->columns;
        guint parts = 0;
        while (
            parts < MIN(columns->len, sample->key.count) &&
            g_str_equal(columns->pdata[parts], sample_column(sample, SOURCE, sample->key.columns[SOURCE][parts])->name))
            parts++;
        most = MAX(most, parts);
    }
    return most;
}

/* A key may begin with a tenant, whose first rows are far from this one. So the longest prefix is tried first. */
void rows_add_onward(const TableSample *sample, GPtrArray *rows, const SampledRow *first, const char *condition)
{
    const guint enough = rows->len + SIDE_SAMPLE_ROWS;
    for (guint parts = count_indexed_parts(sample); parts > 0 && rows->len < enough; parts--)
        rows_add_new(sample, SOURCE, rows, read_onward(sample, first, condition, parts - 1));
}
