#include "service/history/difference_pages.h"

#include "checks/model/result_json.h"
#include "service/history/record_reader.h"

enum { PAGE_LINES = 5000 };

static const char page_sql[] =
    "SELECT ordinal, row_ordinal, kind, in_flight, waived, shard, row_key, column_name, source_value, target_value"
    " FROM differences WHERE check_id = ? AND ordinal >= ? ORDER BY ordinal LIMIT ?";

typedef struct {
    DifferenceList *list;
    Difference *open; /* the row whose lines are being read; or NULL */
    int64_t open_row;
    int64_t next_line;
} DifferenceLoader;

void difference_pages_ask(GArray *statements, int64_t check_id)
{
    statements_add(statements, page_sql, ARGS(arg_int(check_id), arg_int(0), arg_int(PAGE_LINES)));
}

static void end_row(DifferenceLoader *loader)
{
    if (loader->open)
        difference_list_add(loader->list, loader->open);
    g_clear_pointer(&loader->open, difference_free);
}

static void read_line(DifferenceLoader *loader, RecordReader *reader)
{
    loader->next_line = row_next_int(reader) + 1;
    const int64_t row = row_next_int(reader);
    const char *kind = row_next_text(reader);
    const bool in_flight = row_next_int(reader);
    const bool waived = row_next_int(reader);
    const char *shard = row_next_text(reader);
    const char *key = row_next_text(reader);
    if (!loader->open || row != loader->open_row) {
        end_row(loader);
        g_autoptr(json_t) fields = key ? json_loads(key, 0, NULL) : NULL;
        loader->open_row = row;
        loader->open = difference_new(ROW_CHANGED);
        difference_kind_parse(kind, &loader->open->kind);
        loader->open->in_flight = in_flight;
        loader->open->waived = waived;
        loader->open->shard = g_strdup(shard);
        loader->open->key = fields_from_json(fields);
    }
    const char *column = row_next_text(reader);
    const char *source = row_next_text(reader);
    if (column)
        difference_add_column(loader->open, column, source, row_next_text(reader));
}

/* Returns whether another page may follow. */
static bool read_page(DifferenceLoader *loader, const Rows *page)
{
    for (size_t row = 0; row < page->count; row++)
        read_line(loader, &(RecordReader){.rows = page, .row = row});
    return page->count == PAGE_LINES;
}

bool difference_pages_load(Store *store, int64_t check_id, const Rows *first_page, DifferenceList *list, GError **error)
{
    DifferenceLoader loader = {.list = list};
    for (bool more = read_page(&loader, first_page); more;) {
        g_autoptr(Rows) page = store_query(
            store, page_sql, ARGS(arg_int(check_id), arg_int(loader.next_line), arg_int(PAGE_LINES)), error);
        if (!page) {
            difference_free(loader.open);
            return false;
        }
        more = read_page(&loader, page);
    }
    end_row(&loader);
    return true;
}

/* The row's first line. Only lines have an index, so this is a binary search; every row has at least one. */
static bool find_line(Store *store, int64_t check_id, DifferenceCount total, int64_t row, int64_t *line, GError **error)
{
    int64_t low = row < total.rows ? row : total.lines;
    for (int64_t high = row > 0 ? total.lines - (total.rows - row) : 0; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        g_autoptr(Rows) found =
            store_query(store, "SELECT row_ordinal FROM differences WHERE check_id = ? AND ordinal = ?",
                        ARGS(arg_int(check_id), arg_int(middle)), error);
        if (!found)
            return false;
        if (found->count > 0 && rows_int(found, 0, 0) < row)
            low = middle + 1;
        else
            high = middle;
    }
    *line = low;
    return true;
}

bool difference_pages_load_rows(Store *store, int64_t check_id, DifferenceCount total, int64_t first, int64_t end,
                                DifferenceList *list, GError **error)
{
    DifferenceLoader loader = {.list = list};
    int64_t end_line = 0;
    if (!find_line(store, check_id, total, first, &loader.next_line, error) ||
        !find_line(store, check_id, total, end, &end_line, error))
        return false;
    while (loader.next_line < end_line) {
        const int64_t lines = MIN(end_line - loader.next_line, PAGE_LINES);
        g_autoptr(Rows) page =
            store_query(store, page_sql, ARGS(arg_int(check_id), arg_int(loader.next_line), arg_int(lines)), error);
        if (!page || page->count == 0) {
            difference_free(loader.open);
            return page ? FAIL(error, ERROR_FAILED, "retention removed the rows while they were read") : false;
        }
        read_page(&loader, page);
    }
    end_row(&loader);
    return true;
}
