#include "service/history/tolerant_write.h"

#include "service/history/backend.h"

static bool is_refused_value(const GError *error)
{
    return error_is(error, ERROR_USAGE);
}

/* After a refusal, the transaction is as it was before. */
static Rows *query_guarded(Store *store, const char *sql, const Arg *args, GError **error)
{
    if (!store_script(store, "SAVEPOINT line", error))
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

/* A copy without the optional value at `place`, or without all of them if `place` is `count`. */
static Arg *args_without(const Arg *args, size_t count, size_t place)
{
    Arg *copy = g_memdup2(args, (count + 1) * sizeof *args);
    for (size_t i = 0; i < count; i++)
        if (copy[i].optional && (i == place || place == count))
            copy[i].text = NOT_STORED;
    return copy;
}

Rows *tolerant_query(TolerantWriter *writer, const char *sql, const Arg *args, GError **error)
{
    if (!writer->guarded)
        return store_query(writer->store, sql, args, error);
    GError *failure = NULL;
    Rows *rows = query_guarded(writer->store, sql, args, &failure);
    writer->refused += is_refused_value(failure);
    size_t count = 0;
    while (args[count].kind != ARG_END)
        count++;
    for (size_t place = 0; place <= count && is_refused_value(failure); place++) {
        if (place < count && !args[place].optional)
            continue;
        g_clear_error(&failure);
        g_autofree Arg *fewer = args_without(args, count, place);
        rows = query_guarded(writer->store, sql, fewer, &failure);
    }
    if (failure)
        g_propagate_error(error, failure);
    return rows;
}

bool tolerant_run(TolerantWriter *writer, const char *sql, const Arg *args, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = tolerant_query(writer, sql, args, &failure);
    if (rows || (writer->guarded && is_refused_value(failure)))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* The savepoint is left for the commit to release, which saves a round trip. */
bool tolerant_write(TolerantWriter *writer, TolerantWork work, void *context, GError **error)
{
    if (writer->guarded)
        return work(writer, context, error);
    if (!store_script(writer->store, "SAVEPOINT unguarded", error))
        return false;
    g_autoptr(GError) failure = NULL;
    if (work(writer, context, &failure))
        return true;
    if (!is_refused_value(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!store_script(writer->store, "ROLLBACK TO unguarded", error))
        return false;
    writer->guarded = true;
    return work(writer, context, error);
}
