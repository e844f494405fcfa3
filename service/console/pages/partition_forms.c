#include "service/console/pages/partition_forms.h"

#include "alerting/console_links.h"
#include "common/clock.h"
#include "common/json_util.h"
#include "common/names.h"
#include "service/actions/action.h"
#include "service/console/pages/form_outcome.h"
#include "service/console/pages/page_values.h"
#include "service/console/pages/waiver_choices.h"
#include "service/history/incidents.h"
#include "service/history/silences.h"

/* What the user had put in that field, if this is the form that was refused; else `otherwise`. */
static const char *typed(const ConsoleRequest *request, const FormSubject *subject, LoggedKind form, const char *field,
                         const char *otherwise)
{
    const char *value = subject->refusal && subject->refusal->form == form ? request_field(request, field) : NULL;
    return value ? value : otherwise;
}

static json_t *form_new(const ConsoleRequest *request, const FormSubject *subject, LoggedKind form)
{
    char label[PARTITION_LABEL_SIZE];
    g_autofree char *link = console_link_partition(request->config->console.base, subject->table,
                                                   partition_label(subject->partition, label));
    g_autofree char *id = g_uuid_string_random();
    return json_pack("{so ss sb ss si}", "address", json_sprintf("%s/%s", link, logged_kind_name(form)), "id", id,
                     "is_open", subject->refusal && subject->refusal->form == form, "reason",
                     typed(request, subject, form, "reason", ""), "longest_reason", MAX_REASON_CHARACTERS);
}

typedef struct {
    const char *value;
    const char *text; /* of the catalogue's group `span` */
} SpanChoice;

/* `choices` ends with {0}. */
static json_t *spans_json(const SpanChoice *choices, const char *chosen)
{
    json_t *spans = json_array();
    for (const SpanChoice *choice = choices; choice->value; choice++)
        json_array_append_new(spans, json_pack("{ss ss sb}", "value", choice->value, "text", choice->text, "is_chosen",
                                               g_str_equal(choice->value, chosen)));
    return spans;
}

static bool has_unacknowledged(const GPtrArray *incidents)
{
    for (guint i = 0; i < incidents->len; i++)
        if (!((const Incident *)incidents->pdata[i])->acknowledged_at)
            return true;
    return false;
}

/* One that this page's form could have made, and so can end. */
static const Silence *find_own_silence(const GPtrArray *silences, const char *table, const char *label)
{
    for (guint i = 0; i < silences->len; i++) {
        const Silence *silence = silences->pdata[i];
        if (name_equal_any_case(silence->pattern, table) &&
            (!silence->partition || g_str_equal(silence->partition, label)))
            return silence;
    }
    return NULL;
}

static bool is_clean(const Gate *gate)
{
    return gate->status == STATUS_MATCH && gate->severity == SEVERITY_NONE;
}

static json_t *silence_form(const ConsoleRequest *request, const FormSubject *subject, const GPtrArray *incidents,
                            const GPtrArray *silences, const char *label)
{
    static const SpanChoice spans[] = {{"1h", "1 h"},  {"4h", "4 h"},    {"12h", "12 h"},
                                       {"1d", "24 h"}, {"7d", "7 days"}, {0}};
    const Silence *own = find_own_silence(silences, subject->table, label);
    if (!own && incidents->len == 0 && (!subject->gate || is_clean(&subject->gate->gate)))
        return NULL;
    const char *scope = typed(request, subject, LOGGED_SILENCE, "scope", own && !own->partition ? "table" : "");
    const char *span = typed(request, subject, LOGGED_SILENCE, "for", "4h");
    json_t *form = form_new(request, subject, LOGGED_SILENCE);
    json_object_update_new(form, json_pack("{so sb sb sb so}", "spans", spans_json(spans, span), "is_of_table",
                                           g_str_equal(scope, "table"), "can_end", own != NULL, "is_ending",
                                           g_str_equal(span, "0"), "silenced_until",
                                           page_time(request, silences_end_for(silences, subject->table, label))));
    return form;
}

/* Not while the page shows another check than the one that would be accepted. */
static json_t *accept_form(const ConsoleRequest *request, const FormSubject *subject)
{
    const GateState *gate = subject->gate;
    if (!gate || gate->gate.accepted || is_clean(&gate->gate))
        return NULL;
    const Acceptance acceptable = partition_acceptable(&gate->state, &gate->tracked.rules, clock_now());
    if (acceptable.kind != ACCEPTED_UNCHECKED && acceptable.check_id != subject->check_id)
        return NULL;
    g_autofree char *version = gate_state_version(gate);
    json_t *form = form_new(request, subject, LOGGED_ACCEPT);
    json_object_update_new(
        form, json_pack("{ss sb sb sb}", "seen", version, "of_verdict", acceptable.kind == ACCEPTED_VERDICT, "of_error",
                        acceptable.kind == ACCEPTED_ERROR, "of_unchecked", acceptable.kind == ACCEPTED_UNCHECKED));
    return form;
}

static json_t *waive_form(const ConsoleRequest *request, const FormSubject *subject)
{
    static const SpanChoice spans[] = {{"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {0}};
    if (!subject->gate || !subject->result)
        return NULL;
    json_t *choices = waiver_choices_json(request, subject->gate->tracked.table, subject->result,
                                          typed(request, subject, LOGGED_WAIVE, "subject", ""));
    if (!choices)
        return NULL;
    json_t *form = form_new(request, subject, LOGGED_WAIVE);
    json_object_set_new(form, "choices", choices);
    json_object_set_new(form, "spans", spans_json(spans, typed(request, subject, LOGGED_WAIVE, "for", "7d")));
    return form;
}

/* Not before its set time, unless it has been checked early already: the load may be under way. */
static json_t *check_form(const ConsoleRequest *request, const FormSubject *subject)
{
    const GateState *gate = subject->gate;
    if (!gate)
        return NULL;
    const PartitionState *state = &gate->state;
    const PartitionRules *rules = &gate->tracked.rules;
    const int64_t now = clock_now();
    const bool attempted = partition_was_attempted(state, rules);
    const bool is_pending = gate->gate.waiting_for == WAITING_FOR_REQUESTED_CHECK;
    if (is_pending || !partition_is_loaded(state, rules) ||
        partition_check_obstacle(state, rules, now) != OBSTACLE_NONE)
        return NULL;
    if (!attempted && now < rules->check_time)
        return NULL;
    json_t *form = form_new(request, subject, LOGGED_CHECK);
    json_object_update_new(form, json_pack("{sb sb}", "is_first", !attempted, "is_accepted", gate->gate.accepted));
    return form;
}

static void offer(json_t *offered, LoggedKind kind, json_t *form)
{
    if (form)
        json_object_set_new(offered, logged_kind_name(kind), form);
}

static bool offer_to_operator(const ConsoleRequest *request, const FormSubject *subject, const char *label,
                              json_t *offered, GError **error)
{
    g_autoptr(GPtrArray) incidents = incidents_of_partition(request->store, subject->table, label, error);
    g_autoptr(GPtrArray) silences = incidents ? silences_in_force(request->store, clock_now(), error) : NULL;
    if (!silences)
        return false;
    offer(offered, LOGGED_ACK, has_unacknowledged(incidents) ? form_new(request, subject, LOGGED_ACK) : NULL);
    offer(offered, LOGGED_SILENCE, silence_form(request, subject, incidents, silences, label));
    offer(offered, LOGGED_ACCEPT, accept_form(request, subject));
    offer(offered, LOGGED_WAIVE, waive_form(request, subject));
    return true;
}

/* If its form is no longer offered, the reason is shown with the refusal, so that it is not lost. */
static json_t *refusal_json(const ConsoleRequest *request, const FormRefusal *refusal, const json_t *offered)
{
    if (!refusal)
        return json_null();
    const bool has_form = json_object_get(offered, logged_kind_name(refusal->form)) != NULL;
    return json_pack("{ss sb ss?}", "message", refusal->message, "has_form", has_form, "lost_reason",
                     has_form ? NULL : request_field(request, "reason"));
}

json_t *partition_forms_json(const ConsoleRequest *request, const FormSubject *subject, GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    partition_label(subject->partition, label);
    g_autoptr(json_t) offered = json_object();
    if (request->user->role >= ROLE_OPERATOR && !offer_to_operator(request, subject, label, offered, error))
        return NULL;
    if (request->user->role >= ROLE_SCHEDULER)
        offer(offered, LOGGED_CHECK, check_form(request, subject));
    json_t *outcome = form_outcome_json(request, subject->table, label, subject->gate, error);
    if (!outcome)
        return NULL;
    json_object_update_new(offered, json_pack("{sb so so}", "has_any", json_object_size(offered) > 0, "outcome",
                                              outcome, "refusal", refusal_json(request, subject->refusal, offered)));
    return g_steal_pointer(&offered);
}
