#include "alerting/alert.h"

static const char *const event_names[EVENTS] = {"opened",   "worsened", "updated", "reminder",
                                                "resolved", "text",     "test"};
static const char *const resolution_names[RESOLUTIONS] = {"recovered", "closed", "expired", "downgraded", "rerouted"};
static const char *const problem_names[PROBLEMS] = {"data",      "error",       "sync_failed",
                                                    "sync_late", "unreachable", "channel"};

static int index_of(const char *const *names, int count, const char *name, int otherwise)
{
    for (int i = 0; i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return otherwise;
}

Alert *alert_new(AlertEvent event, const char *subject, int64_t created_at)
{
    Alert *alert = g_new0(Alert, 1);
    alert->event = event;
    alert->subject = g_utf8_make_valid(subject, -1);
    alert->results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    alert->opened_at = alert->created_at = created_at;
    return alert;
}

void alert_free(Alert *alert)
{
    if (!alert)
        return;
    g_free(alert->incident);
    g_free(alert->matter);
    g_free(alert->recurs_since);
    g_free(alert->subject);
    g_free(alert->partition);
    g_free(alert->owner);
    g_free(alert->text);
    g_ptr_array_unref(alert->results);
    g_free(alert);
}

GPtrArray *alerts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)alert_free);
}

char *alert_to_text(const Alert *alert)
{
    json_t *tables = json_array();
    for (guint i = 0; i < alert->results->len; i++)
        json_array_append_new(tables, result_to_json(alert->results->pdata[i], DETAIL_NO_ROW_VALUES));
    g_autoptr(json_t) object =
        json_pack("{ss ss ss ss ss? ss ss? ss? ss? si sI sI so}", "event", event_name(alert->event), "problem",
                  problem_name(alert->problem), "severity", severity_name(alert->severity), "previous",
                  severity_name(alert->previous), "incident", alert->incident, "subject", alert->subject, "partition",
                  alert->partition, "owner", alert->owner, "text", alert->text, "level", (int)alert->level, "opened_at",
                  (json_int_t)alert->opened_at, "created_at", (json_int_t)alert->created_at, "tables", tables);
    if (alert->event == EVENT_RESOLVED)
        json_object_set_new(object, "resolution", json_string(resolution_name(alert->resolution)));
    json_object_update_new(object,
                           json_pack("{ss* ss*}", "matter", alert->matter, "recurs_since", alert->recurs_since));
    return json_dumps(object, JSON_COMPACT);
}

static const char *member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static Severity member_severity(const json_t *object, const char *name)
{
    Severity severity = SEVERITY_NONE;
    return member_text(object, name) && severity_parse(member_text(object, name), &severity) ? severity : SEVERITY_NONE;
}

Alert *alert_from_text(const char *text)
{
    g_autoptr(json_t) object = json_loads(text, 0, NULL);
    if (!member_text(object, "subject"))
        return alert_new(EVENT_TEXT, "An alert in the outbox is damaged; see: odsrecon alert list", 0);

    Alert *alert = alert_new(event_named(member_text(object, "event")), member_text(object, "subject"),
                             json_integer_value(json_object_get(object, "created_at")));
    alert->problem = problem_named(member_text(object, "problem"));
    alert->severity = member_severity(object, "severity");
    alert->previous = member_severity(object, "previous");
    alert->incident = g_strdup(member_text(object, "incident"));
    alert->matter = g_strdup(member_text(object, "matter"));
    alert->recurs_since = g_strdup(member_text(object, "recurs_since"));
    alert->partition = g_strdup(member_text(object, "partition"));
    alert->owner = g_strdup(member_text(object, "owner"));
    alert->text = g_strdup(member_text(object, "text"));
    /* Release 1.0 stored no resolution: there, only an incident that a person closed has a text. */
    alert->resolution = (Resolution)index_of(resolution_names, RESOLUTIONS, member_text(object, "resolution"),
                                             alert->text ? RESOLUTION_CLOSED : RESOLUTION_RECOVERED);
    alert->level = (Level)json_integer_value(json_object_get(object, "level"));
    alert->opened_at = json_integer_value(json_object_get(object, "opened_at"));
    const json_t *tables = json_object_get(object, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++)
        g_ptr_array_add(alert->results, result_from_json(json_array_get(tables, i)));
    return alert;
}

const TableResult *alert_result(const Alert *alert)
{
    return problem_is_of_table(alert->problem) && alert->results->len > 0 ? alert->results->pdata[0] : NULL;
}

const char *alert_matter(const Alert *alert)
{
    return alert->matter ? alert->matter : alert->incident;
}

int64_t alert_day(const Alert *alert)
{
    Partition first, own;
    if (!alert->recurs_since || !alert->partition || !partition_parse(alert->recurs_since, &first, NULL) ||
        !partition_parse(alert->partition, &own, NULL) || own.wall < first.wall)
        return 0;
    return own.wall / SECONDS_PER_DAY - first.wall / SECONDS_PER_DAY + 1;
}

bool alert_is_firing(const Alert *alert)
{
    return alert->event <= EVENT_REMINDER;
}

bool alert_is_urgent(const Alert *alert)
{
    return alert_is_firing(alert) && alert->severity == SEVERITY_CRITICAL;
}

bool alert_is_ongoing(const Alert *alert)
{
    return alert->event == EVENT_REMINDER && alert->recurs_since;
}

bool problem_is_of_table(Problem problem)
{
    return problem < PROBLEM_UNREACHABLE;
}

bool problem_is_of_sync(Problem problem)
{
    return problem == PROBLEM_SYNC_FAILED || problem == PROBLEM_SYNC_LATE;
}

const char *event_name(AlertEvent event)
{
    return event_names[event];
}

const char *problem_name(Problem problem)
{
    return problem_names[problem];
}

const char *resolution_name(Resolution resolution)
{
    return resolution_names[resolution];
}

AlertEvent event_named(const char *name)
{
    return (AlertEvent)index_of(event_names, EVENTS, name, EVENT_TEXT);
}

Problem problem_named(const char *name)
{
    return (Problem)index_of(problem_names, PROBLEMS, name, PROBLEM_ERROR);
}
