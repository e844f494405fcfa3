#include "alerting/channel.h"
#include "common/clock.h"
#include "common/folder.h"
#include "common/parallel.h"
#include "service/config/tables.h"
#include "service/history/store.h"
#include "service/schedule/check_request.h"
#include "service/schedule/signals.h"
#include "service/setup/validate.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const Config *config;
    GPtrArray *findings;
    guint first;             /* the finding of the first of the things being tried in parallel */
    GPtrArray *broken;       /* DbPool */
    const GPtrArray *tables; /* TableConfig */
} Validation;

static void finding_free(void *data)
{
    Finding *finding = data;
    g_ptr_array_unref(finding->problems);
    g_free(finding->name);
    g_free(finding);
}

static Finding *add_finding(GPtrArray *findings, const char *kind, const char *name)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.kind = kind, .name = g_strdup(name), .problems = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(findings, finding);
    return finding;
}

static void add_problem(Finding *finding, const char *message)
{
    g_ptr_array_add(finding->problems, g_strdup(message));
}

static void try_connection(void *context, size_t index)
{
    const Validation *validation = context;
    DbPool *connection = validation->config->connections->pdata[index];
    g_autoptr(GError) error = NULL;
    db_pool_release(connection, db_pool_acquire(connection, &error));
    if (error)
        add_problem(validation->findings->pdata[validation->first + index], error->message);
}

static void try_connections(Validation *validation, uint32_t jobs)
{
    const GPtrArray *connections = validation->config->connections;
    validation->first = validation->findings->len;
    for (guint i = 0; i < connections->len; i++)
        add_finding(validation->findings, "connection", db_pool_spec(connections->pdata[i])->name);
    parallel_for(connections->len, jobs, try_connection, validation);
    for (guint i = 0; i < connections->len; i++)
        if (((const Finding *)validation->findings->pdata[validation->first + i])->problems->len > 0)
            g_ptr_array_add(validation->broken, connections->pdata[i]);
}

static bool has_its_connections(const TableConfig *table, const void *context)
{
    GPtrArray *broken = ((const Validation *)context)->broken;
    for (guint i = 0; i < table->spec.sources->len; i++)
        if (g_ptr_array_find(broken, table->spec.sources->pdata[i], NULL))
            return false;
    return !g_ptr_array_find(broken, table->spec.target, NULL);
}

static void try_table(void *context, size_t index)
{
    const Validation *validation = context;
    const TableConfig *table = validation->tables->pdata[index];
    Finding *finding = validation->findings->pdata[validation->first + index];
    finding->skipped = !has_its_connections(table, validation);
    if (finding->skipped)
        return;
    const Partition latest =
        partition_add(partition_containing(table->spec.grain, clock_now() / G_USEC_PER_SEC, table->spec.timezone), -1);
    CheckRequest request = check_request_default(&table->spec, &latest);
    request.baseline_reason = comparison_baseline_reason(table, latest);
    check_validate(&request, finding->problems);
}

static void try_tables(Validation *validation, uint32_t jobs)
{
    g_autoptr(TableSet) set = table_set_new(validation->config);
    table_set_discover(set, validation->config, has_its_connections, validation);
    validation->tables = set->tables;
    validation->first = validation->findings->len;
    for (guint i = 0; i < set->tables->len; i++)
        add_finding(validation->findings, "table", ((const TableConfig *)set->tables->pdata[i])->spec.id);
    parallel_for(set->tables->len, jobs, try_table, validation);
    for (guint i = 0; i < set->failures->len; i++) {
        const TableResult *failure = set->failures->pdata[i];
        add_problem(add_finding(validation->findings, "table", failure->table), failure->error);
    }
    Finding *config = validation->findings->pdata[0];
    if (validation->first == validation->findings->len && config->problems->len + validation->broken->len == 0)
        add_problem(config, "`tables` names no table, or its globs match none");
}

static void try_stores(const Config *config, GPtrArray *findings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Signals) signals = config->signals.url ? signals_new(config) : NULL;
    Finding *finding = signals ? add_finding(findings, "signals", "Redis") : NULL;
    if (signals && !signals_check(signals, &error))
        add_problem(finding, error->message);
    g_clear_error(&error);
    const char *path = store_sqlite_path(config->history);
    finding = add_finding(findings, "history", path ? path : "PostgreSQL");
    if (!store_probe(config->history, &error))
        add_problem(finding, error->message);
}

static void try_folder(GPtrArray *findings, const char *setting, const char *path, bool made_on_demand)
{
    g_autoptr(GError) error = NULL;
    Finding *finding = add_finding(findings, "folder", setting);
    if (!folder_check_writable(path, made_on_demand, &error))
        add_problem(finding, error->message);
}

static void try_files(const Config *config, GPtrArray *findings)
{
    try_folder(findings, "state_dir", config->state_dir, true);
    try_folder(findings, "spill_dir", config->limits.spill_dir ? config->limits.spill_dir : g_get_tmp_dir(), true);
    g_autofree char *metrics = config->metrics_file ? g_path_get_dirname(config->metrics_file) : NULL;
    if (metrics)
        try_folder(findings, "metrics_file", metrics, false);
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const Channel *channel = config->channels->pdata[i];
        Finding *finding = add_finding(findings, "channel", channel->name);
        if (channel->ca_file && access(channel->ca_file, R_OK) != 0)
            g_ptr_array_add(finding->problems,
                            g_strdup_printf("cannot read ca_file %s: %s", channel->ca_file, g_strerror(errno)));
    }
}

GPtrArray *validate_all(const char *config_path, uint32_t jobs)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(finding_free);
    Finding *finding = add_finding(findings, "config", config_path);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load_leniently(config_path, NEEDS_ALL, &error);
    if (!config) {
        add_problem(finding, error->message);
        return findings;
    }
    const GPtrArray *problems = settings_problems(config->reader);
    for (guint i = 0; i < problems->len; i++)
        add_problem(finding, problems->pdata[i]);

    g_autoptr(GPtrArray) broken = g_ptr_array_new();
    Validation validation = {.config = config, .findings = findings, .broken = broken};
    try_connections(&validation, jobs ? jobs : config->limits.jobs);
    try_tables(&validation, jobs ? jobs : config->limits.jobs);
    try_stores(config, findings);
    try_files(config, findings);
    return findings;
}
