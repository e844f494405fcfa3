#include "alerting/http.h"
#include "service/alerts/alerts.h"
#include "service/alerts/config_incidents.h"
#include "service/commands/outcome.h"
#include "service/history/retention.h"
#include "service/history/runs.h"
#include "service/reports/prometheus.h"
#include "service/reports/trend/weekly_digest.h"
#include "service/schedule/tick_loop.h"

#define HEARTBEAT_TIMEOUT (10 * G_TIME_SPAN_SECOND)

/* The heartbeat says that ticks do their job, so it is left out when this one could not. */
static bool write_metrics_and_heartbeat(const Agenda *agenda, GError **error)
{
    const Config *config = agenda->checker->config;
    if (!metrics_write(config, agenda->checker->store, error))
        return false;
    if (!config->tick.heartbeat || !*config->tick.heartbeat || agenda->failure)
        return true;
    g_autoptr(GError) problem = NULL;
    if (!http_ping(config->tick.heartbeat, HEARTBEAT_TIMEOUT, &problem))
        g_warning("the heartbeat failed: %s", problem->message);
    return true;
}

/* Alerts have gone out before this, so it can hold none up. */
static bool run_periodic_tasks(const Checker *checker, GError **error)
{
    bool queued = false;
    if (!weekly_digest_queue(checker->config, checker->store, &queued, error))
        return false;
    if (queued && !alerts_deliver(checker->config, checker->store, DELIVER_DUE, error))
        return false;
    return retention_apply(checker->config, checker->store, error);
}

static bool finish(const Agenda *agenda, bool recorded, GError **error)
{
    const Checker *checker = agenda->checker;
    if (recorded && !runs_finish(checker->store, checker->run_id, error))
        return false;
    if (!alerts_deliver(checker->config, checker->store, DELIVER_DUE, error))
        return false;
    if (!run_periodic_tasks(checker, error))
        return false;
    if (!write_metrics_and_heartbeat(agenda, error))
        return false;
    return !agenda->failure || FAIL(error, ERROR_FAILED, "%s", agenda->failure->message);
}

static ExitStatus run_tick(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_ALL | NEEDS_NO_TABLES, error);
    g_autoptr(Checker) checker =
        config ? checker_open(config, &(CheckOptions){.only_if_due = true}, NULL, error) : NULL;
    if (!checker || !config_incidents_update(config, checker->store, config->broken, error))
        return EXIT_ERROR;
    g_autoptr(Agenda) agenda = agenda_new(checker);
    if (config->entries->len == 0 && config->mistakes->len > 0)
        error_set(&agenda->failure, ERROR_USAGE, "no table can be checked: %s",
                  (const char *)config->mistakes->pdata[0]);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    const bool performed = tick_loop_run(agenda, write_metrics_and_heartbeat, results, error);
    const Outcome outcome = {
        .run_id = checker->run_id, .recorded = true, .results = results, .started_at = checker->started_at};
    if (results->len > 0)
        outcome_print(call, &outcome);
    return performed && finish(agenda, results->len > 0, error) ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_tick = {
    .name = "tick",
    .summary = "The one line in cron: check what is signalled or due, report late syncs, deliver alerts",
    .examples = "  * * * * *  odsrecon tick > /dev/null\n",
    .run = run_tick,
};
