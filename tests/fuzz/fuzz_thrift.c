/* Any bytes as HiveServer2's reply, through everything that reads one. */
#include "checks/db/hive/results.h"
#include "tests/fuzz/fuzz.h"

enum { WIDTH = 2 };

static bool format_row(void *text, const Value *row, G_GNUC_UNUSED GError **error)
{
    g_string_truncate(text, 0);
    for (size_t i = 0; i < WIDTH; i++)
        value_append(text, &row[i]);
    return true;
}

static void read_everything(Thrift reply)
{
    static const DbType narrow = {.kind = TYPE_FLOAT32};
    static const DbType other = {.kind = TYPE_OTHER};
    const DbType *const types[WIDTH] = {&narrow, &other};
    GError *error = NULL;
    bool finished = false;
    size_t count = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) columns = db_columns_new();
    DbQuery query = {.width = WIDTH, .sink = format_row, .context = text};

    fuzz_outcome(hive_check_status(reply, &error), &error);
    fuzz_outcome(hive_check_progress(reply, &finished, &error), &error);
    fuzz_outcome(hive_read_columns(reply, columns, &error), &error);
    fuzz_outcome(hive_deliver_rows(reply, &query, &count, &error), &error);
    query.types = types;
    fuzz_outcome(hive_deliver_rows(reply, &query, &count, &error), &error);
    g_assert(count <= reply.length);
}

static void read_message(const void *data, size_t size)
{
    Thrift reply;
    if (thrift_read_reply(data, size, "Call", 1, &reply, NULL))
        read_everything(reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_message(data, size);

    /* Again as the fields of a sound reply, so that the fuzzer need not find the header first. */
    static const char header[] = "\x80\x01\0\x02\0\0\0\x04"
                                 "Call\0\0\0\x01\x0c\0\0";
    g_autoptr(GString) message = g_string_new_len(header, sizeof header - 1);
    g_string_append_len(message, (const char *)data, (gssize)size);
    thrift_end(message);
    thrift_end(message);
    g_autofree void *exact = g_memdup2(message->str, message->len);
    read_message(exact, message->len);

    /* Servers also send type names as text. */
    g_autofree char *type_name = g_strndup((const char *)data, size);
    db_column_free(cluster_column_new("fuzzed", type_name ? type_name : "", spark_types, NULL));
    return 0;
}
