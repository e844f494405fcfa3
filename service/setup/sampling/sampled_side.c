#include "service/setup/sampling/sampled_side.h"

#include "checks/model/placeholders.h"
#include "checks/plan/bounds.h"
#include "checks/plan/column_lookup.h"
#include "checks/plan/conversion_sql.h"

enum {
    MAX_SAMPLE_BYTES = 64 << 20,
    MAX_BINARY_LENGTH = 1024,
    MAX_SCANNED_ROWS = 200000, /* of a table that is searched without an index */
    MIN_SHARD_ROWS = 4,
};

static bool open_relations(SampledSide *side, Partition day, GError **error)
{
    const CheckRequest request = check_request_default(side->spec, &day);
    GPtrArray *relations = relations_open(&request, side->side, error);
    if (!relations)
        return false;
    g_ptr_array_add(side->openings, relations);
    if (relations->len == 0)
        return FAIL(error, ERROR_USAGE, "the target has no table %s", side->spec->side[TARGET].table);
    for (guint i = 0; i < relations->len && side->side == SOURCE; i++)
        g_clear_pointer(&((Relation *)relations->pdata[i])->where, g_free);
    side->relations = relations;
    return true;
}

SampledSide *sampled_side_open(const TableSpec *spec, Side which, Partition day, GError **error)
{
    SampledSide *side = g_new(SampledSide, 1);
    *side = (SampledSide){.side = which,
                          .spec = spec,
                          .openings = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                          .results = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                          .rows = g_ptr_array_new_with_free_func(g_free),
                          .bytes = g_string_chunk_new(4096)};
    if (!open_relations(side, day, error)) {
        sampled_side_free(side);
        return NULL;
    }
    side->table = sampled_relation(side)->table;
    side->zone = sampled_relation(side)->zone;
    return side;
}

void sampled_side_forget_rows(SampledSide *side)
{
    g_ptr_array_set_size(side->results, 0);
    g_ptr_array_unref(side->rows);
    side->rows = g_ptr_array_new_with_free_func(g_free);
    g_string_chunk_clear(side->bytes);
    side->size = 0;
}

void sampled_side_free(SampledSide *side)
{
    g_ptr_array_unref(side->openings);
    g_ptr_array_unref(side->results);
    g_ptr_array_unref(side->rows);
    g_string_chunk_free(side->bytes);
    g_free(side);
}

static const char *explain(const SampledSide *side, const GError *failure)
{
    if (side->size > MAX_SAMPLE_BYTES)
        return "its rows are too large";
    if (error_is(failure, ERROR_TIMEOUT))
        return "a query took too long";
    return error_is_refusal(failure) ? "the server refused a query" : "the connection failed";
}

void sampled_side_move_to(SampledSide *side, Partition day)
{
    const SideSpec *spec = &side->spec->side[side->side];
    const bool dated = placeholders_name_a_date(side->side == SOURCE ? spec->query : spec->where);
    g_autoptr(GError) failure = NULL;
    if (dated && !side->failure && !open_relations(side, day, &failure))
        side->failure = explain(side, failure);
}

bool column_is_sampled(const DbColumn *column)
{
    const DbType *type = &column->type;
    return !column->denied &&
           (type->kind != TYPE_BINARY || (type->length != UNBOUNDED && type->length <= MAX_BINARY_LENGTH));
}

const char *sampled_side_engine(const SampledSide *side)
{
    return conversion_engine(sampled_relation(side)->dialect);
}

GPtrArray *sampled_side_new_rows(SampledSide *side)
{
    GPtrArray *rows = g_ptr_array_new();
    g_ptr_array_add(side->results, rows);
    return rows;
}

typedef struct {
    SampledSide *side;
    const SampleQuery *query;
    guint shard;
    guint limit;
    int32_t utc_offset;
    GString *list;
    GArray *positions; /* guint: the column that each selected value belongs to */
    GPtrArray *types;
    Sql *sql;
    GPtrArray *rows;
    guint rows_before;
} ShardRead;

static bool keep_row(void *context, const Value *values, GError **error)
{
    const ShardRead *read = context;
    SampledSide *side = read->side;
    const size_t size = sizeof(SampledRow) + side->table->columns->len * sizeof(Value);
    SampledRow *row = g_malloc0(size);
    g_ptr_array_add(side->rows, row);
    g_ptr_array_add(read->rows, row);
    row->shard = read->shard;
    side->size += size;
    for (guint i = 0; i < read->positions->len; i++) {
        Value *cell = &row->cells[g_array_index(read->positions, guint, i)];
        *cell = values[i];
        if (cell->kind != VALUE_TEXT && cell->kind != VALUE_BYTES)
            continue;
        side->size += cell->length;
        cell->data = g_string_chunk_insert_len(side->bytes, cell->length > 0 ? cell->data : "", (gssize)cell->length);
    }
    return side->size <= MAX_SAMPLE_BYTES || FAIL(error, ERROR_FAILED, "the sample is too large");
}

static bool run_read(Db *db, void *context, GError **error)
{
    ShardRead *read = context;
    g_ptr_array_set_size(read->rows, (gint)read->rows_before);
    const DbQuery query = {.sql = read->sql,
                           .width = read->types->len,
                           .types = (const DbType *const *)read->types->pdata,
                           .utc_offset = read->utc_offset,
                           .sink = keep_row,
                           .context = read,
                           .reads_masked = true};
    return db_query(db, &query, error);
}

static bool select_column(ShardRead *read, Relation *relation, guint position, GError **error)
{
    const DbColumn *first = sampled_column(read->side, position);
    const DbColumn *column =
        relation->table == read->side->table ? first : relation_need_column(relation, first->name, "shards", error);
    if (!column)
        return false;
    g_autofree char *name = sql_name(relation->dialect, column->name);
    const char *expression = name;
    if (first == read->query->replaced) {
        const CheckRequest request = check_request_default(read->side->spec, &read->query->day);
        g_autofree char *expanded = relation_expand(relation, &request, read->query->expression, name, error);
        if (!expanded || !relation_add_expression(relation, column->name, expanded, error))
            return false;
        const Input *input = relation_input(relation, relation->inputs->len - 1);
        expression = input->expression;
        column = input->column;
        *read->query->type = &column->type;
    }
    g_autofree char *selected = relation_read_expression(relation, &column->type, expression);
    g_string_append_printf(read->list, "%s%s", read->types->len > 0 ? ", " : "", selected);
    g_ptr_array_add(read->types, (gpointer)&column->type);
    g_array_append_val(read->positions, position);
    return true;
}

static bool append_partition(const ShardRead *read, const Relation *relation, Sql *conditions, GError **error)
{
    const SampleQuery *query = read->query;
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(Bound));
    Relation scoped = *relation;
    scoped.bounds = bounds;
    scoped.zone = read->side->zone;
    const bool ok =
        !query->partition || bounds_add(&scoped, query->partition, query->day, read->side->spec->timezone, error);
    relation_append_scope(&scoped, conditions);
    for (guint i = 0; i < bounds->len; i++)
        g_free(g_array_index(bounds, Bound, i).expression);
    return ok;
}

static bool append_conditions(const ShardRead *read, const Relation *relation, Sql *conditions, GError **error)
{
    const SampleQuery *query = read->query;
    if (!append_partition(read, relation, conditions, error))
        return false;
    if (query->condition) {
        const CheckRequest request = check_request_default(read->side->spec, &query->day);
        Relation zoned = *relation;
        zoned.zone = read->side->zone;
        g_autofree char *condition = relation_expand(&zoned, &request, query->condition, NULL, error);
        if (!condition)
            return false;
        sql_and(conditions);
        g_string_append_printf(conditions->text, "(%s\n)", condition);
    }
    if (query->keys) {
        sql_and(conditions);
        sql_append_sql(conditions, query->keys);
    }
    return true;
}

static bool read_shard(ShardRead *read, GError **error)
{
    const SampleQuery *query = read->query;
    Relation *opened = read->side->relations->pdata[read->shard];
    Relation computing = *opened;
    computing.utc_offset = query->utc_offset;
    Relation *relation = query->expression ? &computing : opened;
    read->utc_offset = relation->utc_offset;
    const char *engine = sampled_side_engine(read->side);
    const bool has_top = g_str_equal(engine, "sqlserver");
    g_autoptr(GString) list = read->list = g_string_new(NULL);
    g_autoptr(GArray) positions = read->positions = g_array_new(false, false, sizeof(guint));
    g_autoptr(GPtrArray) types = read->types = g_ptr_array_new();
    if (has_top)
        g_string_printf(list, "TOP %u ", read->limit);
    for (guint i = 0; i < read->side->table->columns->len; i++)
        if (column_is_sampled(sampled_column(read->side, i)) && !select_column(read, relation, i, error))
            return false;
    g_autoptr(Sql) conditions = sql_new(relation->dialect);
    if (!append_conditions(read, relation, conditions, error))
        return false;
    g_autoptr(Sql) sql = read->sql = relation_select(relation, list->str, conditions);
    if (query->order) {
        /* Unqualified, the name could mean a selected expression, which no index serves. */
        sql_append(sql, " ORDER BY ");
        if (g_str_equal(engine, "postgresql")) {
            sql_append_name(sql, relation->is_query ? "q" : relation->table->name);
            sql_append(sql, ".");
        }
        sql_append_name(sql, query->order->name);
        sql_append(sql, query->descending ? " DESC" : "");
    }
    if (g_str_equal(engine, "oracle"))
        g_string_append_printf(sql->text, " FETCH FIRST %u ROWS ONLY", read->limit);
    else if (!has_top)
        g_string_append_printf(sql->text, " LIMIT %u", read->limit);
    return db_pool_run(relation->pool, run_read, read, error);
}

SampleResult sampled_side_read(SampledSide *side, const SampleQuery *query)
{
    GPtrArray *rows = sampled_side_new_rows(side);
    SampleResult result = {.rows = rows, .complete = !side->failure, .failed = side->failure != NULL};
    const guint shards = side->relations->len;
    const guint limit = query->keys ? query->limit : MAX(query->limit / shards, MIN(query->limit, MIN_SHARD_ROWS));
    for (guint shard = 0; shard < shards && !result.failed; shard++) {
        ShardRead read = {
            .side = side, .query = query, .shard = shard, .limit = limit, .rows = rows, .rows_before = rows->len};
        g_autoptr(GError) failure = NULL;
        result.failed = !read_shard(&read, &failure);
        result.complete = result.complete && !result.failed && rows->len - read.rows_before < limit;
        if (result.failed && (!query->optional || side->size > MAX_SAMPLE_BYTES))
            side->failure = explain(side, failure);
    }
    if (result.failed)
        g_ptr_array_set_size(rows, 0);
    return result;
}

bool sampled_side_has_index_on(const SampledSide *side, const DbColumn *column)
{
    for (guint i = 0; i < side->table->indexes->len && column; i++)
        if (g_str_equal(((const DbIndex *)side->table->indexes->pdata[i])->columns->pdata[0], column->name))
            return true;
    return false;
}

/* Statistics may be old or absent, so a small table is confirmed by the absence of a row far into it. */
static bool measure(Db *db, void *context, GError **error)
{
    SampledSide *side = context;
    const Relation *relation = sampled_relation(side);
    g_autofree char *skipped = g_strdup_printf("%u", MAX_SCANNED_ROWS / side->relations->len);
    g_autofree char *seek = sql_fill(db->dialect->seek_row, skipped);
    const char *order = g_str_equal(sampled_side_engine(side), "sqlserver") ? " ORDER BY (SELECT NULL)" : "";
    g_autofree char *select = g_strdup_printf("%sSELECT 1 FROM %s%s %s", relation->with, relation->from, order, seek);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    side->is_small = rows && rows->len == 0;
    return rows != NULL;
}

/* The sync itself runs a query in full each night. */
bool sampled_side_can_search(SampledSide *side, const DbColumn *column)
{
    const Relation *relation = sampled_relation(side);
    if (relation->is_query || sampled_side_has_index_on(side, column))
        return true;
    if (side->knows_size || side->failure)
        return side->is_small;
    side->knows_size = true;
    const int64_t estimate = side->table->estimated_rows;
    if (estimate > MAX_SCANNED_ROWS / side->relations->len)
        return false;
    side->is_small = !relation->dialect->seek_row && estimate != UNBOUNDED;
    g_autoptr(GError) failure = NULL;
    return (!relation->dialect->seek_row || db_pool_run(relation->pool, measure, side, &failure)) && side->is_small;
}
