#include "checks/match/fetched_row.h"

#include "checks/model/result.h"
#include "checks/scan/packed.h"
#include "checks/scan/packed_row.h"
#include "checks/values/show.h"

struct RowReader {
    const Plan *plan;
    Side side;
    GPtrArray **codecs; /* by relation, made when needed */
    Value *values;
    CanonicalValue *canonicals;
    GString *loaded; /* a row from the spill file */
    GString *bytes;  /* what the canonical values point to, unless they borrow from the row */
    Row row;
};

RowReader *row_reader_new(const Plan *plan, Side side)
{
    RowReader *reader = g_new(RowReader, 1);
    *reader = (RowReader){.plan = plan,
                          .side = side,
                          .codecs = g_new0(GPtrArray *, plan->relations[side]->len),
                          .values = g_new0(Value, plan->columns->len),
                          .canonicals = g_new0(CanonicalValue, plan->columns->len),
                          .loaded = g_string_new(NULL),
                          .bytes = g_string_new(NULL)};
    return reader;
}

void row_reader_free(RowReader *reader)
{
    if (reader == NULL)
        return;
    for (guint i = 0; i < reader->plan->relations[reader->side]->len; i++)
        g_clear_pointer(&reader->codecs[i], g_ptr_array_unref);
    bytes_free(reader->loaded);
    bytes_free(reader->bytes);
    g_free(reader->codecs);
    g_free(reader->values);
    g_free(reader->canonicals);
    g_free(reader);
}

/* Any other canonical value may point into its codec, and would not outlive the codec's next use. */
static bool borrows_from_row(const RowReader *reader, guint column)
{
    const Value *value = &reader->values[column];
    const CanonicalValue *canonical = &reader->canonicals[column];
    return (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES) && canonical->kind == CANONICAL_TEXT &&
           canonical->data == value->data;
}

const Row *row_reader_unpack(RowReader *reader, const char *payload, GError **error)
{
    uint32_t position = 0;
    memcpy(&position, payload + offsetof(DetailHead, relation), sizeof position);
    const Relation *relation = plan_relation(reader->plan, reader->side, position);
    if (reader->codecs[position] == NULL)
        reader->codecs[position] = plan_codecs(reader->plan, reader->side, relation);
    reader->row = (Row){.relation = relation,
                        .codecs = (Codec *const *)reader->codecs[position]->pdata,
                        .values = reader->values,
                        .canonicals = reader->canonicals};

    const char *at = packed_row_load(payload + sizeof(DetailHead), reader->loaded, error);
    if (at == NULL)
        return NULL;
    reader->bytes->len = 0;
    for (guint i = 0; i < relation->inputs->len; i++) {
        reader->values[i] = packed_take(&at);
        if (!codec_read(reader->row.codecs[i], &reader->values[i], &reader->canonicals[i], error))
            return NULL;
        if (!borrows_from_row(reader, i))
            canonical_write(reader->bytes, &reader->canonicals[i]);
    }
    at = reader->bytes->str;
    for (guint i = 0; i < relation->inputs->len; i++)
        if (!borrows_from_row(reader, i))
            reader->canonicals[i] = canonical_take(&at);
    return &reader->row;
}

char *row_show(const Row *row, const Plan *plan, size_t column)
{
    return plan_column(plan, column)->masked ? g_strdup(MASKED) : show_value(row->codecs[column], &row->values[column]);
}

void row_show_excerpts(const Row *const rows[SIDES], const Plan *plan, size_t column, char *texts[SIDES])
{
    Codec *codecs[SIDES] = {NULL, NULL};
    const Value *values[SIDES] = {NULL, NULL};
    for (Side side = SOURCE; side < SIDES; side++) {
        texts[side] = rows[side] != NULL && plan_column(plan, column)->masked ? g_strdup(MASKED) : NULL;
        codecs[side] = rows[side] != NULL ? rows[side]->codecs[column] : NULL;
        values[side] = rows[side] != NULL ? &rows[side]->values[column] : NULL;
    }
    if (!plan_column(plan, column)->masked)
        show_excerpts(codecs, values, texts);
}

bool row_instant(const Row *row, ssize_t column, int64_t *micros)
{
    return column != NO_COLUMN && column < (ssize_t)row->relation->inputs->len &&
           row->values[column].kind != VALUE_NULL && codec_instant(row->codecs[column], &row->values[column], micros);
}
