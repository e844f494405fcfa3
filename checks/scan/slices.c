/*
 * A table is cut in the first of these ways that applies:
 * 1. Not at all, if it is small. Where its description shows that, the server is not asked for an estimate.
 * 2. By ranges of a key column, if the rows are stored in its order. Dense integers are cut by arithmetic between MIN
 *    and MAX; other keys by stepping through the index.
 * 3. By page ranges, where the engine has them and the filter leaves enough of the table.
 * 4. By ranges of a key column in any case, if the driver buffers rows or the connection is throttled.
 * Otherwise it is read in one query, since each slice would scan the whole table.
 */
#include "checks/scan/slices.h"

#include "checks/model/read_errors.h"
#include "checks/plan/damaged_columns.h"
#include "checks/scan/packed.h"
#include "checks/scan/throttle.h"
#include "checks/values/total.h"

#include <inttypes.h>

enum {
    MAX_SLICES = 100000,
    THROTTLED_SLICE_SECONDS = 5,
    BUFFERED_SLICE_ROWS = 100000, /* for a driver that holds a whole result */
    DENSE_SPAN = 4,               /* MAX - MIN may be this many times the rows, for cutting by arithmetic */
    PAGE_SHARE = 4,               /* page ranges need a filter that leaves one row in this many */
};

typedef struct {
    ResourceBudget *budget;
    const Relation *relation;
    const DbColumn *column; /* the one to cut by, or NULL */
    int64_t slice_rows;
    int64_t rows;
    GString *cuts; /* packed values, rising */
    bool by_pages;
} CutSearch;

static void slice_free(gpointer data)
{
    Slice *slice = data;
    sql_free(slice->range);
    bytes_free(slice->name);
    g_free(slice->label);
    g_free(slice);
}

void slices_clear(SliceSet *set)
{
    g_clear_pointer(&set->slices, g_ptr_array_unref);
    *set = (SliceSet){0};
}

static void start(SliceSet *set)
{
    slices_clear(set);
    set->slices = g_ptr_array_new_with_free_func(slice_free);
}

static Slice *add_slice(SliceSet *set, const Plan *plan, Side side, uint32_t position, const char *label)
{
    const Relation *relation = plan_relation(plan, side, position);
    Slice *slice = g_new(Slice, 1);
    *slice = (Slice){.relation = position,
                     .range = sql_new(relation->dialect),
                     .label = g_strdup(label),
                     .name = g_string_new(NULL)};
    g_string_printf(slice->name, "%s %s %s", side_name(side), relation->label, label);
    g_ptr_array_add(set->slices, slice);
    return slice;
}

void slices_whole(SliceSet *set, const Plan *plan, Side side)
{
    start(set);
    for (uint32_t i = 0; i < plan->relations[side]->len; i++)
        add_slice(set, plan, side, i, "all rows");
}

static bool is_fixed(const Relation *relation, const char *name)
{
    for (guint i = 0; i < relation->bounds->len; i++) {
        const Bound *bound = &g_array_index(relation->bounds, Bound, i);
        if (*bound->sign == '=' && strcmp(bound->column->name, name) == 0)
            return true;
    }
    return false;
}

static bool is_key_column(const Plan *plan, Side side, const char *name)
{
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const DbColumn *stored = plan_column(plan, i)->mapping->stored[side];
        if (stored != NULL && strcmp(stored->name, name) == 0)
            return true;
    }
    return false;
}

/* Its literals must sort as its values do. */
static bool can_cut_by(const Dialect *dialect, const DbType *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL || type->kind == TYPE_BINARY ||
           type->kind == TYPE_UUID || type->kind == TYPE_DATE || type->kind == TYPE_TIMESTAMP ||
           (type->kind == TYPE_TEXT && !type->is_enum && type->charset == NULL && !dialect->no_text_slices);
}

/* Only a key will do: a row whose other columns change while we read could move from one slice to another. */
static const DbColumn *seek_column(const Plan *plan, Side side, const Relation *relation)
{
    const DbColumn *best = NULL;
    for (guint i = 0; i < relation->table->indexes->len && relation->dialect->seek_row != NULL; i++) {
        const DbIndex *index = relation->table->indexes->pdata[i];
        guint place = 0;
        while (place + 1 < index->columns->len && is_fixed(relation, index->columns->pdata[place]))
            place++;
        const DbColumn *column = db_table_column(relation->table, index->columns->pdata[place]);
        if (column != NULL && can_cut_by(relation->dialect, &column->type) &&
            !relation_damages_column(relation, column) &&
            (index->primary || (best == NULL && is_key_column(plan, side, column->name))))
            best = column;
    }
    return best;
}

static bool estimate(Db *db, const Relation *relation, int64_t *rows, GError **error)
{
    *rows = relation_is_filtered(relation) ? UNBOUNDED : relation->table->estimated_rows;
    if (relation->dialect->estimate_rows == NULL || relation->dialect->binds_values)
        return true;
    g_autoptr(Sql) filter = sql_new(relation->dialect);
    relation_append_filter(relation, filter);
    g_autoptr(Sql) select = relation_select(relation, "1", filter);
    return relation->dialect->estimate_rows(db, select->text->str, rows, error);
}

static bool estimate_in_session(Db *db, void *context, GError **error)
{
    CutSearch *search = context;
    return estimate(db, search->relation, &search->rows, error);
}

bool slices_estimate_rows(const Relation *relation, int64_t *rows, GError **error)
{
    CutSearch search = {.relation = relation};
    const bool ok = db_pool_run(relation->pool, estimate_in_session, &search, error);
    *rows = search.rows;
    if (!ok)
        return read_error_mark(error, READ_ROWS, relation->label);
    return true;
}

static bool keep_cut(void *cuts, const Value *row, G_GNUC_UNUSED GError **error)
{
    packed_add(cuts, row);
    return true;
}

/* Walks the index a slice at a time. */
static bool cut_by_stepping(Db *db, CutSearch *search, GError **error)
{
    const Relation *relation = search->relation;
    const DbType *type = &search->column->type;
    g_autofree char *name = sql_name(relation->dialect, search->column->name);
    g_autofree char *read = relation_read_expression(relation, type, name);
    g_autofree char *step = g_strdup_printf("%" PRId64, search->slice_rows);
    g_autofree char *seek = sql_fill(relation->dialect->seek_row, step);
    for (size_t last = 0, count = 0; count < MAX_SLICES; count++) {
        g_autoptr(Sql) conditions = sql_new(relation->dialect);
        relation_append_filter(relation, conditions);
        sql_and(conditions);
        g_string_append_printf(conditions->text, "%s %s", name, count == 0 ? "IS NOT NULL" : "> ");
        if (count > 0) {
            const Value previous = packed_take(&(const char *){search->cuts->str + last});
            sql_append_value(conditions, type, &previous);
        }
        g_autoptr(Sql) sql = relation_select(relation, read, conditions);
        g_string_append_printf(sql->text, " ORDER BY %s %s", name, seek);
        last = search->cuts->len;
        const DbQuery query = {.sql = sql,
                               .width = 1,
                               .types = &type,
                               .utc_offset = relation->utc_offset,
                               .reads_masked = relation->has_masked_columns,
                               .sink = keep_cut,
                               .context = search->cuts};
        if (!throttle_query(search->budget, db, &query, error))
            return false;
        if (search->cuts->len == last)
            break;
    }
    return true;
}

static bool keep_extent(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    int64_t *extent = context;
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *text = value_to_text(&row[i]);
        extent[i] = g_ascii_strtoll(text, NULL, 10);
    }
    return true;
}

/* With a filter, "+ 0" keeps the server from walking the key's index through all the rows that fail it. */
static bool cut_by_arithmetic(Db *db, CutSearch *search, bool *done, GError **error)
{
    const Relation *relation = search->relation;
    g_autofree char *name = sql_name(relation->dialect, search->column->name);
    g_autofree char *list =
        sql_fill(relation_is_filtered(relation) ? "MIN($ + 0), MAX($ + 0)" : "MIN($), MAX($)", name);
    g_autoptr(Sql) filter = sql_new(relation->dialect);
    relation_append_filter(relation, filter);
    g_autoptr(Sql) sql = relation_select(relation, list, filter);
    int64_t extent[2] = {0};
    const DbQuery query = {.sql = sql,
                           .width = 2,
                           .utc_offset = relation->utc_offset,
                           .reads_masked = relation->has_masked_columns,
                           .sink = keep_extent,
                           .context = extent};
    if (!throttle_query(search->budget, db, &query, error))
        return false;
    const Int128 span = (Int128)extent[1] - extent[0] + 1;
    *done = relation_is_filtered(relation) || span <= (Int128)search->rows * DENSE_SPAN;
    const int64_t count =
        (int64_t)MIN(MIN((search->rows + search->slice_rows / 2) / search->slice_rows, span), MAX_SLICES);
    for (int64_t i = 1; i < count && *done; i++)
        packed_add(search->cuts, &(Value){.kind = VALUE_NUMBER, .units = (int64_t)(extent[0] + span * i / count)});
    return true;
}

static bool fits_one_slice(const CutSearch *search, int64_t rows)
{
    return rows != UNBOUNDED && rows <= search->slice_rows + search->slice_rows / 2;
}

static bool find_cuts(Db *db, void *context, GError **error)
{
    CutSearch *search = context;
    const Relation *relation = search->relation;
    const Dialect *dialect = relation->dialect;
    const DbTable *table = relation->table;
    const bool must_slice = relation->buffers_rows || db->spec->max_rows_per_second > 0;
    search->cuts->len = 0;
    if (!estimate(db, relation, &search->rows, error))
        return false;
    if (fits_one_slice(search, search->rows))
        return true;
    bool in_order = search->column != NULL;
    if (in_order && dialect->is_stored_in_order != NULL &&
        !dialect->is_stored_in_order(db, table, search->column->name, &in_order, error))
        return false;
    search->by_pages = search->by_pages && !in_order && search->rows >= table->estimated_rows / PAGE_SHARE &&
                       search->rows != UNBOUNDED;
    if (search->by_pages && !dialect->scans_page_ranges(db, table, &search->by_pages, error))
        return false;
    if (search->by_pages || search->column == NULL || (!in_order && !must_slice))
        return true;
    bool done = false;
    if (search->column->type.kind == TYPE_INTEGER && !search->column->type.dynamic && search->rows != UNBOUNDED &&
        !cut_by_arithmetic(db, search, &done, error))
        return false;
    /* Under a filter, each step would scan all the rows that pass it. */
    if (done || (relation_is_filtered(relation) && !must_slice))
        return true;
    return cut_by_stepping(db, search, error);
}

static void add_page_slices(SliceSet *set, const Plan *plan, Side side, const CutSearch *search)
{
    const int64_t pages = search->relation->table->pages;
    const int64_t count = MIN(MIN((search->rows + search->slice_rows / 2) / search->slice_rows, pages), MAX_SLICES);
    set->by_pages = true;
    for (int64_t i = 0; i < count; i++) {
        g_autofree char *range = search->relation->dialect->page_range(
            i == 0 ? UNBOUNDED : pages * i / count, i + 1 == count ? UNBOUNDED : pages * (i + 1) / count);
        sql_append(add_slice(set, plan, side, 0, range)->range, range);
    }
}

static void append_range(Sql *sql, const DbColumn *column, const Value *from, const Value *to)
{
    const Value *const ends[] = {from, to};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (ends[i]->kind == VALUE_NULL)
            continue;
        sql_and(sql);
        sql_append_name(sql, column->name);
        sql_append(sql, i == 0 ? " >= " : " < ");
        sql_append_value(sql, &column->type, ends[i]);
    }
}

static void add_key_slices(SliceSet *set, const Plan *plan, Side side, uint32_t position, const CutSearch *search)
{
    const DbColumn *column = search->column;
    const char *at = search->cuts->str;
    Value from = value_null();
    do {
        const Value to = at < search->cuts->str + search->cuts->len ? packed_take(&at) : value_null();
        g_autoptr(Sql) label = sql_new_literal(search->relation->dialect);
        append_range(label, column, &from, &to);
        Slice *slice = add_slice(set, plan, side, position, label->text->str);
        append_range(slice->range, column, &from, &to);
        if (spec_masks_loosely(plan->spec->mask_columns, column->name)) {
            g_free(slice->label);
            slice->label = g_strconcat("a range of ", column->name, NULL);
        }
        from = to;
    } while (from.kind != VALUE_NULL);
    if (column->nullable) {
        g_autofree char *name = sql_name(search->relation->dialect, column->name);
        g_autofree char *is_null = g_strconcat(name, " IS NULL", NULL);
        sql_append(add_slice(set, plan, side, position, is_null)->range, is_null);
    }
}

static int64_t slice_rows_for(const Plan *plan, const Relation *relation)
{
    const uint64_t rate = db_pool_spec(relation->pool)->max_rows_per_second;
    uint64_t rows = MIN(plan->spec->slice_rows, relation->buffers_rows ? BUFFERED_SLICE_ROWS : INT32_MAX);
    if (rate > 0)
        rows = MIN(rows, rate * THROTTLED_SLICE_SECONDS);
    return (int64_t)MAX(rows, 1);
}

static bool cut_relation(SliceSet *set, ResourceBudget *budget, const Plan *plan, Side side, uint32_t position,
                         const Checkpoint *checkpoint, GError **error)
{
    const Relation *relation = plan_relation(plan, side, position);
    g_autoptr(GString) cuts = g_string_new(NULL);
    CutSearch search = {.budget = budget,
                        .relation = relation,
                        .column = seek_column(plan, side, relation),
                        .slice_rows = slice_rows_for(plan, relation),
                        .rows = UNBOUNDED,
                        .cuts = cuts,
                        .by_pages = plan->relations[side]->len == 1 && relation->table->pages > 1 &&
                                    relation->dialect->export_snapshot != NULL};
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "cuts of %s %s by %s", side_name(side), relation->label,
                    search.column != NULL ? search.column->name : "");
    const bool has_saved_cuts = checkpoint_load_cuts(checkpoint, name, cuts);
    if (has_saved_cuts || fits_one_slice(&search, relation->table->row_ceiling)) {
        search.by_pages = false;
    } else if (search.column != NULL || search.by_pages) {
        if (!db_pool_run(relation->pool, find_cuts, &search, error))
            return read_error_mark(error, READ_ROWS, relation->label);
        if (cuts->len > 0)
            checkpoint_save_cuts(checkpoint, name, cuts);
    }
    if (search.rows == UNBOUNDED && !relation_is_filtered(relation))
        search.rows = relation->table->estimated_rows;
    set->estimated_rows += MAX(search.rows, 0);

    if (cuts->len > 0 && search.column != NULL)
        add_key_slices(set, plan, side, position, &search);
    else if (search.by_pages && search.rows > search.slice_rows + search.slice_rows / 2)
        add_page_slices(set, plan, side, &search);
    else
        add_slice(set, plan, side, position, "all rows");
    return true;
}

bool slices_cut(SliceSet *set, ResourceBudget *budget, const Plan *plan, Side side, const Checkpoint *checkpoint,
                GError **error)
{
    start(set);
    for (uint32_t i = 0; i < plan->relations[side]->len; i++)
        if (!cut_relation(set, budget, plan, side, i, checkpoint, error))
            return false;
    return true;
}
