#include "service/schedule/checker.h"

#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/history/known_tables.h"
#include "service/history/runs.h"

Checker *checker_open(const Config *config, const CheckOptions *options, const char *request, GError **error)
{
    Store *store = store_open(config->history, error);
    if (!store)
        return NULL;
    Checker *checker = g_new0(Checker, 1);
    checker->config = config;
    checker->options = *options;
    checker->command = request ? "run" : "tick";
    checker->started_at = clock_now();
    checker->store = store;
    checker->signals = signals_new(config);
    checker->budget = resource_budget_new(&config->limits);
    if (options->only_if_due)
        reader_slots_allow_spare(checker->budget->readers, config->tick.poll);
    checker->resume_dir = g_build_filename(config->state_dir, "resume", NULL);
    if (request) {
        g_autofree char *asked = g_strconcat(config->digest, request, NULL);
        checker->resume_key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, asked, -1);
        checker->run_id = runs_claim(checker->store, checker->resume_key, options->fresh, &checker->resumed, error);
    } else {
        checker->run_id = run_id_new();
    }
    if (checker->run_id)
        return checker;
    checker_close(checker);
    return NULL;
}

void checker_close(Checker *checker)
{
    if (!checker)
        return;
    g_clear_pointer(&checker->budget, resource_budget_free);
    signals_free(checker->signals);
    store_close(checker->store);
    g_free(checker->resume_dir);
    g_free(checker->run_id);
    g_free(checker->resume_key);
    g_free(checker);
}

/* `gate` asks no source, so this is how its globs know of a table that has yet to signal. */
static bool watch_discovered(Store *store, const TableSet *tables, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tables->tables->len; i++) {
        const TableConfig *table = tables->tables->pdata[i];
        if (table->discovered && !table->assumed)
            g_ptr_array_add(ids, g_utf8_make_valid(table->spec.id, -1));
    }
    if (ids->len > 0 && !watched_add(store, ids, error))
        return false;
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tables->searched->len; i++)
        g_ptr_array_add(globs, table_glob_identity(tables->config, tables->searched->pdata[i]));
    return globs->len == 0 || known_globs_add(store, globs, error);
}

bool checker_discover(Checker *checker, TableSet *tables, EntryFilter wanted, const void *context, GError **error)
{
    table_set_discover(tables, checker->config, wanted, context);
    if (!watch_discovered(checker->store, tables, error))
        return false;
    for (guint i = 0; i < tables->listed->len; i++)
        if (!alerts_record_listing(checker->config, checker->store, tables->listed->pdata[i], error))
            return false;
    if (tables->unlisted->len == 0)
        return true;
    g_autoptr(Rows) known = watched_list(checker->store, error);
    for (size_t i = 0; known && i < known->count; i++)
        table_set_assume(tables, checker->config, rows_text(known, i, 0));
    return known != NULL;
}

TrackedPartition checker_track(const Checker *checker, const TableConfig *table, Partition partition)
{
    return tracked_partition(checker->config, checker->store, checker->signals, table, partition);
}
