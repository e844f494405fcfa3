#include "checks/model/result_spool.h"

#include <stdlib.h>

void result_spool(TableResult *result)
{
    if (result->spooled != NULL)
        return;
    result_pack_differences(result);
    difference_list_seal(result->difference_list);
    g_autoptr(json_t) object = result_to_json(result, DETAIL_NO_DIFFERENCES);
    char *text = json_dumps(object, JSON_COMPACT);
    if (text == NULL)
        return;
    result->spooled = spool_new();
    spool_append(result->spooled, text, strlen(text));
    spool_seal(result->spooled);
    free(text);
    result_free_details(result);
}

static json_t *load_json(const Spool *spool)
{
    const size_t length = spool_length(spool);
    g_autofree char *text = g_malloc(length);
    spool_read(spool, 0, text, length);
    return json_loadb(text, length, 0, NULL);
}

TableResult *result_copy(const TableResult *result)
{
    g_autoptr(json_t) object =
        result->spooled != NULL ? load_json(result->spooled) : result_to_json(result, DETAIL_NO_DIFFERENCES);
    TableResult *copy = result_from_json(object);
    difference_list_unref(copy->difference_list);
    copy->difference_list = difference_list_ref(result->difference_list);

    /* JSON rounds these, or leaves them out. */
    copy->interrupted = result->interrupted;
    copy->elapsed = result->elapsed;
    memcpy(copy->reading, result->reading, sizeof copy->reading);
    return copy;
}

void results_write_json(JsonWriter *writer, const char *name, const GPtrArray *results)
{
    json_writer_begin_array(writer, name);
    for (guint i = 0; i < results->len; i++) {
        g_autoptr(TableResult) result = result_copy(results->pdata[i]);
        json_writer_begin_object(writer, NULL);
        result_write_json(writer, result);
        json_writer_end_object(writer);
    }
    json_writer_end_array(writer);
}
