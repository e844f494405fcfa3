#include "service/history/check_excerpt.h"

#include "checks/model/result_json.h"
#include "service/history/record_reader.h"

bool check_extent_read(Store *store, const char *table, const char *partition, int64_t check_id, CheckExtent *extent,
                       GError **error)
{
    static const char sql[] =
        "SELECT c.kind, COALESCE(c.sync_id, ''), c.values_pruned, " DIFFERENCE_LINES ","
        " (SELECT row_ordinal + 1 FROM differences WHERE check_id = c.id ORDER BY ordinal DESC LIMIT 1),"
        " (SELECT COUNT(group_key) FROM metrics WHERE check_id = c.id)"
        " FROM checks c WHERE c.id = ? AND c.table_id = ? AND c.partition_id = ?";
    g_autoptr(Rows) rows =
        store_query(store, sql, ARGS(arg_int(check_id), arg_text(table), arg_text(partition)), error);
    *extent = (CheckExtent){0};
    if (!rows || rows->count == 0)
        return rows != NULL;
    RecordReader reader = {.rows = rows};
    extent->id = check_id;
    extent->kind = check_kind_from_name(row_next_text(&reader));
    g_strlcpy(extent->sync_id, row_next_text(&reader), sizeof extent->sync_id);
    extent->pruned = row_next_int(&reader);
    extent->listed.lines = row_next_int(&reader);
    extent->listed.rows = row_next_int(&reader);
    extent->groups = row_next_int(&reader);
    return true;
}

static void add_statements(TableResult *result, const Rows *rows)
{
    g_autoptr(json_t) object = rows->count > 0 ? json_loads(rows_text(rows, 0, 0), 0, NULL) : NULL;
    const char *name = NULL;
    const json_t *sql = NULL;
    json_object_foreach(object, name, sql)
    {
        fields_add(result->statements, name, json_string_value(sql));
    }
}

#define METRICS_OF_CHECK "SELECT " METRIC_COLUMNS " FROM metrics WHERE check_id = ?"

TableResult *check_excerpt_load(Store *store, const CheckExtent *extent, ExcerptRange range, GError **error)
{
    const Arg id = arg_int(extent->id);
    g_autoptr(GArray) statements = statements_new();
    statements_add(statements, METRICS_OF_CHECK " AND group_key IS NULL ORDER BY ordinal", ARGS(id));
    statements_add(statements, METRICS_OF_CHECK " AND group_key IS NOT NULL ORDER BY ordinal LIMIT ?",
                   ARGS(id, arg_int(range.groups)));
    statements_add(statements, "SELECT statements FROM checks WHERE id = ? AND statements IS NOT NULL", ARGS(id));
    g_autoptr(TableResult) result = results_load_outline(store, extent->id, error);
    g_autoptr(GPtrArray) answers = result ? store_query_all(store, statements, error) : NULL;
    if (!answers)
        return NULL;
    results_add_metrics(result, answers->pdata[0]);
    results_add_metrics(result, answers->pdata[1]);
    add_statements(result, answers->pdata[2]);
    if (!difference_pages_load_rows(store, extent->id, extent->listed, range.first_row, range.first_row + range.rows,
                                    result->difference_list, error))
        return NULL;
    return g_steal_pointer(&result);
}
