#include "service/reports/gate_explanation.h"

#include "alerting/quality.h"
#include "common/clock.h"
#include "common/format.h"
#include "common/units.h"
#include "service/reports/formatting.h"

/* The check that decides it, or the shallow one that cannot. NULL if there is none, or it cannot be read. */
static TableResult *load_check(const GateState *gate)
{
    const int64_t id = gate->gate.waiting_for == WAITING_FOR_FULL_CHECK ? gate->state.verdict.id : gate->gate.check.id;
    return id ? results_load_outline(gate->tracked.store, id, NULL) : NULL;
}

static char *explain_waiting(const GateState *gate, const TableResult *result)
{
    for (guint i = 0; result && i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_WAITING && rule->message)
            return g_strdup(rule->message);
    }
    return g_strdup(gate_waiting_text(gate->gate.waiting_for));
}

/* The worst finding, and by name the broken rules that it is not about. */
static void append_findings(GString *text, const TableResult *result)
{
    g_string_append(text, result->findings->pdata[0]);
    const RuleResult *worded = result_rule_of_finding(result, result->findings->pdata[0]);
    g_autoptr(GPtrArray) broken = result_broken_rules(result);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < broken->len; i++)
        if (broken->pdata[i] != worded)
            append_item(names, ", ", "%s", ((const RuleResult *)broken->pdata[i])->name);
    if (names->len)
        append_item(text, "; ", "%s: %s", worded ? "also broken" : "broken rules", names->str);
}

static char *explain_check(const GateState *gate, const TableResult *result)
{
    const CheckSummary *check = &gate->gate.check;
    GString *text = g_string_new(NULL);
    if (result && result->error)
        g_string_append(text, result->error);
    else if (result && result->findings->len)
        append_findings(text, result);
    else if (result && result_is_rules_only(result))
        g_string_append(text, "its rules pass");
    else
        g_string_printf(text, "at %s", level_name(check->level));
    for (guint i = 0; result && i < result->waivers->len; i++) {
        const Waiver *waiver = result->waivers->pdata[i];
        g_autofree char *subject = waiver_subject(waiver);
        g_autofree char *end = instant_local_text(waiver->ends_at, gate->tracked.table->spec.timezone);
        g_autofree char *until = waiver->ends_at <= clock_now() ? g_strdup_printf(" until %.16s", end) : g_strdup("");
        append_item(text, "; ", "%s %swaived%s by %s: %s", subject, *until ? "was " : "", until, waiver->created_by,
                    waiver->reason);
    }
    if (gate->gate.is_partial)
        append_item(text, "; ", "a full check is still owed");
    if (check->in_flight_share > 0)
        append_item(text, "; ", "%s of the rows were in flight", show_share(check->in_flight_share, 1).text);
    if (gate->gate.status != STATUS_ERROR && gate->state.attempt.status == STATUS_ERROR)
        append_item(text, "; ", "a later check could not run");
    return g_string_free(text, false);
}

static char *explain(const GateState *gate, const TableResult *result)
{
    if (gate->gate.accepted)
        return g_strdup_printf("accepted by %s: %s", gate->accepted.person, gate->accepted.reason);
    if (gate->signal.status == SIGNAL_INVALID)
        return g_strconcat("the signal is not valid: ", gate->signal.problem, NULL);
    if (gate->gate.waiting_for)
        return explain_waiting(gate, result);
    return gate->gate.check.id ? explain_check(gate, result) : g_strdup("the signal was not valid");
}

char *gate_explain(const GateState *gate)
{
    g_autoptr(TableResult) result = gate->gate.accepted ? NULL : load_check(gate);
    return explain(gate, result);
}

json_t *gate_explain_json(const GateState *gate)
{
    g_autoptr(TableResult) result = load_check(gate);
    g_autofree char *detail = explain(gate, result);
    g_autoptr(json_t) object = result ? result_to_json(result, DETAIL_NO_ROW_VALUES) : NULL;
    const json_t *rules = json_object_get(object, "rules");
    json_t *broken = json_array();
    for (guint i = 0; result && i < result->rules->len; i++)
        if (((const RuleResult *)result->rules->pdata[i])->status == RULE_BROKEN)
            json_array_append(broken, json_array_get(rules, i));
    json_t *waivers = json_array();
    for (guint i = 0; result && i < result->waivers->len; i++)
        json_array_append_new(waivers, waiver_json(result->waivers->pdata[i]));
    return json_pack("{ss so so}", "detail", detail, "broken_rules", broken, "waivers", waivers);
}
