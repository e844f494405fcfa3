#include "alerting/alert.h"
#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/grid.h"
#include "common/terminal.h"
#include "common/units.h"
#include "service/alerts/overview.h"
#include "service/commands/command.h"
#include "service/reports/terminal/summary.h"

enum { DETAIL_WIDTH = 70 };

/* 0 for null. */
static int64_t time_at(const json_t *object, const char *name, GTimeZone *zone)
{
    int64_t micros = 0;
    return json_text_member(object, name) && instant_parse(json_text_member(object, name), zone, &micros, NULL) ? micros
                                                                                                                : 0;
}

static void add_time(Grid *grid, const json_t *object, const char *name, GTimeZone *zone)
{
    const int64_t micros = time_at(object, name, zone);
    g_autofree char *text = micros != 0 ? instant_local_text(micros, zone) : NULL;
    grid_add_text(grid, STYLE_PLAIN, text);
}

static void add_problem(Grid *grid, const json_t *incident)
{
    static const char *const words[PROBLEMS] = {
        "", "not checked: ", "sync failed: ", "sync late: ", "database down: ", "channel failing: "};
    const Problem problem = problem_named(json_text_member(incident, "problem"));
    const char *cause = problem == PROBLEM_DATA ? json_text_member(incident, "cause") : NULL;
    const char *detail = json_text_member(incident, "detail");
    g_autofree char *text = g_strconcat(words[problem], cause ? cause : "", cause && detail ? ": " : "", detail, NULL);
    g_autofree char *clipped = terminal_clip(text, DETAIL_WIDTH);
    grid_add_text(grid, STYLE_PLAIN, clipped);
}

static void print_incidents(const json_t *incidents, GTimeZone *zone)
{
    if (json_array_size(incidents) == 0) {
        terminal_print(stdout, STYLE_GOOD, "No open incidents.\n");
        return;
    }
    g_autoptr(Grid) grid =
        grid_new("SEVERITY", "INCIDENT", "PARTITION", ">OPEN FOR", "OWNER", "STATE", "PROBLEM", NULL);
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        const json_t *incident = json_array_get(incidents, i);
        Severity severity = SEVERITY_WARNING;
        severity_parse(json_text_member(incident, "severity"), &severity);
        g_autofree char *age = duration_text(MAX(clock_now() - time_at(incident, "opened_at", zone), 0));
        grid_add_text(grid, severity_style(severity), severity_name(severity));
        grid_add_text(grid, STYLE_BOLD, json_text_member(incident, "subject"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(incident, "partition"));
        grid_add_text(grid, STYLE_PLAIN, age);
        grid_add_text(grid, STYLE_PLAIN, json_text_member(incident, "owner"));
        if (json_text_member(incident, "acknowledged_by"))
            grid_add(grid, STYLE_DIM, "acknowledged by %s", json_text_member(incident, "acknowledged_by"));
        else
            grid_add_text(grid, STYLE_DIM, json_text_member(incident, "silenced_until") ? "silenced" : NULL);
        add_problem(grid, incident);
    }
    grid_print(grid, stdout, 0);
}

static void print_section(const Grid *grid, const json_t *items)
{
    if (json_array_size(items) == 0)
        return;
    putchar('\n');
    grid_print(grid, stdout, 0);
}

static void print_silences(const json_t *silences, GTimeZone *zone)
{
    g_autoptr(Grid) grid = grid_new("SILENCED", "PARTITION", "UNTIL", "BY", "REASON", NULL);
    for (size_t i = 0; i < json_array_size(silences); i++) {
        const json_t *silence = json_array_get(silences, i);
        grid_add_text(grid, STYLE_BOLD, json_text_member(silence, "pattern"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(silence, "partition"));
        add_time(grid, silence, "until", zone);
        grid_add_text(grid, STYLE_PLAIN, json_text_member(silence, "by"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(silence, "reason"));
    }
    print_section(grid, silences);
}

static void print_channels(const json_t *channels, GTimeZone *zone)
{
    g_autoptr(Grid) grid = grid_new("CHANNEL", "TYPE", ">QUEUED", "FAILING SINCE", "NEXT TRY", "ERROR", NULL);
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        const char *type = json_text_member(channel, "type");
        grid_add_text(grid, STYLE_BOLD, json_text_member(channel, "name"));
        grid_add_text(grid, type ? STYLE_PLAIN : STYLE_WARNING, type ? type : "not in the config");
        grid_add_count(grid, STYLE_PLAIN, json_integer_value(json_object_get(channel, "queued")));
        add_time(grid, channel, "failing_since", zone);
        add_time(grid, channel, "retry_at", zone);
        grid_add_text(grid, STYLE_BAD, json_text_member(channel, "error"));
    }
    print_section(grid, channels);
}

static void print_stuck(const json_t *alerts, GTimeZone *zone)
{
    g_autoptr(Grid) grid = grid_new("STUCK", "PARTITION", "EVENT", "CHANNEL", ">ID", "QUEUED", "ERROR", NULL);
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i);
        grid_add_text(grid, STYLE_BOLD, json_text_member(alert, "subject"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(alert, "partition"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(alert, "event"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(alert, "channel"));
        grid_add(grid, STYLE_PLAIN, "%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(alert, "id")));
        add_time(grid, alert, "queued_at", zone);
        grid_add_text(grid, STYLE_BAD, json_text_member(alert, "error"));
    }
    print_section(grid, alerts);
    if (json_array_size(alerts) > 0)
        terminal_print(stdout, STYLE_DIM, "To give one up: odsrecon alert drop ID --reason TEXT\n");
}

static void print_given_up(const json_t *overview, GTimeZone *zone)
{
    g_autoptr(json_t) alerts = json_copy(json_object_get(overview, "rejected"));
    json_array_extend(alerts, json_object_get(overview, "dropped"));
    g_autoptr(Grid) grid = grid_new("NOT DELIVERED", "CHANNEL", "GIVEN UP", "WHY", NULL);
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i);
        grid_add_text(grid, STYLE_BOLD, json_text_member(alert, "subject"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(alert, "channel"));
        add_time(grid, alert, "at", zone);
        if (json_text_member(alert, "by"))
            grid_add(grid, STYLE_PLAIN, "dropped by %s: %s", json_text_member(alert, "by"),
                     json_text_member(alert, "reason"));
        else
            grid_add_text(grid, STYLE_BAD, json_text_member(alert, "error"));
    }
    print_section(grid, alerts);
}

static ExitStatus run_alert_list(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_NO_TABLES, error);
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    g_autoptr(json_t) overview = store ? overview_read(config, store, error) : NULL;
    if (!overview)
        return EXIT_ERROR;
    if (call->json) {
        command_print_json(g_steal_pointer(&overview));
        return EXIT_PASSED;
    }
    print_incidents(json_object_get(overview, "incidents"), config->timezone);
    print_silences(json_object_get(overview, "silences"), config->timezone);
    print_channels(json_object_get(overview, "channels"), config->timezone);
    print_stuck(json_object_get(overview, "stuck"), config->timezone);
    print_given_up(overview, config->timezone);
    return EXIT_PASSED;
}

const Command command_alert_list = {
    .name = "alert list",
    .summary = "Show open incidents, silences, and what each channel has queued",
    .examples = "  odsrecon alert list\n"
                "  odsrecon alert list --format json\n",
    .run = run_alert_list,
};
