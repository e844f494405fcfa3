/* A spooled result is lines of JSON: the result without its long lists, and then each metric. */
#include "checks/model/result_spool.h"

static int append_to_spool(const char *text, size_t length, void *spool)
{
    spool_append(spool, text, length);
    return 0;
}

/* Takes the reference. */
static void add_line(Spool *spool, json_t *object)
{
    json_dump_callback(object, append_to_spool, spool, JSON_COMPACT);
    spool_append(spool, "\n", 1);
    json_decref(object);
}

static Spool *write_lines(const TableResult *result)
{
    Spool *spool = spool_new();
    add_line(spool, result_to_json(result, DETAIL_NO_LONG_LISTS));
    for (guint i = 0; i < result->metrics->len; i++)
        add_line(spool, metric_json(result->metrics->pdata[i]));
    spool_seal(spool);
    return spool;
}

static json_t *take_line(const char **at, const char *end)
{
    const char *line = *at;
    *at = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
    return json_loadb(line, (size_t)(*at - line), 0, NULL);
}

static TableResult *read_lines(const Spool *spool)
{
    const size_t length = spool_length(spool);
    g_autofree char *text = g_malloc(length);
    spool_read(spool, 0, text, length);
    const char *at = text;
    g_autoptr(json_t) object = take_line(&at, text + length);
    TableResult *result = result_from_json(object);
    while (at < text + length) {
        g_autoptr(json_t) metric = take_line(&at, text + length);
        metric_from_json(result, metric);
    }
    return result;
}

void result_spool(TableResult *result)
{
    if (result->spooled != NULL)
        return;
    difference_list_seal(result->difference_list);
    result->spooled = write_lines(result);
    result_free_details(result);
}

TableResult *result_copy(const TableResult *result)
{
    g_autoptr(Spool) fresh = result->spooled == NULL ? write_lines(result) : NULL;
    TableResult *copy = read_lines(fresh != NULL ? fresh : result->spooled);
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
