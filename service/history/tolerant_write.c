#include "service/history/tolerant_write.h"

#include "service/history/backend.h"

enum { BATCH_ROWS = 1000, BATCH_BYTES = 1024 * 1024 };

struct TolerantWriter {
    Store *store;
    bool guarded; /* each write is tried under a savepoint of its own */
    guint refused;

    /* The rows that have yet to be inserted: */
    const char *into;
    GPtrArray *batch; /* lists of Arg */
    size_t batch_bytes;
};

static bool is_refused_value(const GError *error)
{
    return error_is(error, ERROR_USAGE);
}

/* It is waited for, so that an earlier statement's failure is not taken for one that can be undone. */
static bool set_savepoint(Store *store, const char *sql, GError **error)
{
    g_autoptr(Rows) none = store_query(store, sql, NULL, error);
    return none != NULL;
}

/* After a refusal, the transaction is as it was before. */
static Rows *query_guarded(Store *store, const char *sql, const Arg *args, GError **error)
{
    if (!set_savepoint(store, "SAVEPOINT line", error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = store_query(store, sql, args, &failure);
    if (rows)
        return store_script(store, "RELEASE line", error) ? g_steal_pointer(&rows) : NULL;
    if (is_refused_value(failure) && !store_script(store, "ROLLBACK TO line; RELEASE line", error))
        return NULL;
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

/*
 * A copy without the optional value at `place`, or without all of them if `place` is `count`. It borrows the texts.
 * NULL if there is no such value.
 */
static Arg *args_without(const Arg *args, size_t count, size_t place)
{
    g_autofree Arg *copy = g_memdup2(args, (count + 1) * sizeof *args);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        if (copy[i].optional && (i == place || place == count)) {
            copy[i].text = NOT_STORED;
            changed = true;
        }
    }
    return changed ? g_steal_pointer(&copy) : NULL;
}

Rows *tolerant_query(TolerantWriter *writer, const char *sql, const Arg *args, GError **error)
{
    if (!writer->guarded)
        return store_query(writer->store, sql, args, error);
    GError *failure = NULL;
    Rows *rows = query_guarded(writer->store, sql, args, &failure);
    writer->refused += is_refused_value(failure);
    const size_t count = args_count(args);
    for (size_t place = 0; place <= count && is_refused_value(failure); place++) {
        g_autofree Arg *fewer = args_without(args, count, place);
        if (!fewer)
            continue;
        g_clear_error(&failure);
        rows = query_guarded(writer->store, sql, fewer, &failure);
    }
    if (failure)
        g_propagate_error(error, failure);
    return rows;
}

/* Tries each row that is still `refused` as args_without() makes it, and clears the flag of those that are taken. */
static bool retry_without(const TolerantWriter *writer, const char *sql, size_t place, bool *refused, GError **error)
{
    const size_t width = args_count(writer->batch->pdata[0]);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_autofree guint *origins = g_new0(guint, writer->batch->len);
    for (guint i = 0; i < writer->batch->len; i++) {
        Arg *fewer = refused[i] ? args_without(writer->batch->pdata[i], width, place) : NULL;
        if (!fewer)
            continue;
        origins[rows->len] = i;
        g_ptr_array_add(rows, fewer);
    }
    g_autofree bool *refused_again = g_new0(bool, rows->len);
    if (!store_try_each(writer->store, sql, rows, refused_again, error))
        return false;
    for (guint i = 0; i < rows->len; i++)
        refused[origins[i]] = refused_again[i];
    return true;
}

/* All the rows are tried as they are, and then those that were refused with one value fewer, and so on. */
static bool insert_guarded(TolerantWriter *writer, GError **error)
{
    const size_t width = args_count(writer->batch->pdata[0]);
    g_autofree char *sql = statement_insert_sql(writer->into, width);
    g_autofree bool *refused = g_new0(bool, writer->batch->len);
    if (!store_try_each(writer->store, sql, writer->batch, refused, error))
        return false;
    for (guint i = 0; i < writer->batch->len; i++)
        writer->refused += refused[i];
    for (size_t place = 0; place <= width; place++)
        if (!retry_without(writer, sql, place, refused, error))
            return false;
    return true;
}

static void clear_batch(TolerantWriter *writer)
{
    g_ptr_array_set_size(writer->batch, 0);
    writer->batch_bytes = 0;
}

static bool insert_batch(TolerantWriter *writer, GError **error)
{
    if (writer->batch->len == 0)
        return true;
    const bool inserted = writer->guarded ? insert_guarded(writer, error)
                                          : store_insert(writer->store, writer->into, writer->batch, error);
    clear_batch(writer);
    return inserted;
}

bool tolerant_insert(TolerantWriter *writer, const char *into, const Arg *row, GError **error)
{
    const bool is_full = writer->batch->len >= BATCH_ROWS || writer->batch_bytes >= BATCH_BYTES;
    if ((is_full || g_strcmp0(into, writer->into) != 0) && !insert_batch(writer, error))
        return false;
    writer->into = into;
    writer->batch_bytes += args_size(row);
    g_ptr_array_add(writer->batch, args_copy(row));
    return true;
}

/* Waiting for the release shows whether anything before it was refused. */
static bool write_and_release(TolerantWriter *writer, TolerantWork work, void *context, GError **error)
{
    clear_batch(writer);
    if (!work(writer, context, error))
        return false;
    if (!insert_batch(writer, error))
        return false;
    g_autoptr(Rows) none = store_query(writer->store, "RELEASE tolerant_write", NULL, error);
    return none != NULL;
}

bool tolerant_write(Store *store, TolerantWork work, void *context, guint *refused, GError **error)
{
    if (!set_savepoint(store, "SAVEPOINT tolerant_write", error))
        return false;
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(g_free);
    TolerantWriter writer = {.store = store, .batch = batch};
    g_autoptr(GError) failure = NULL;
    if (write_and_release(&writer, work, context, &failure))
        return true;
    if (!is_refused_value(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!store_script(store, "ROLLBACK TO tolerant_write", error))
        return false;
    writer.guarded = true;
    const bool written = write_and_release(&writer, work, context, error);
    *refused += writer.refused;
    return written;
}
