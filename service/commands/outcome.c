#include "service/commands/outcome.h"

#include "checks/model/result_spool.h"
#include "common/clock.h"
#include "common/units.h"
#include "service/reports/terminal/object_list.h"
#include "service/reports/terminal/summary.h"

#define WITHOUT_OBJECTS "objects such as sequences, constraints and triggers were not compared: add --migration"

/* The message stands alone, so it has the fix too. */
static json_t *object_json(const ObjectResult *object)
{
    g_autofree char *message =
        g_strconcat(object->message, object->fix ? "; to fix it, run: " : NULL, object->fix, NULL);
    return json_pack("{ss ss? ss? ss ss ss?}", "kind", object_kind_name(object->kind), "table", object->table, "name",
                     object->name, "status", object_status_name(object->status), "message", message, "fix",
                     object->fix);
}

static void write_objects(JsonWriter *writer, const GPtrArray *objects)
{
    if (!objects) {
        json_writer_add_members(writer, json_pack("{sn ss}", "objects", "objects_note", WITHOUT_OBJECTS));
        return;
    }
    json_writer_begin_array(writer, "objects");
    for (guint i = 0; i < objects->len; i++)
        json_writer_add(writer, NULL, object_json(objects->pdata[i]));
    json_writer_end_array(writer);
}

static void print_json(const Outcome *outcome)
{
    JsonWriter writer = {.out = stdout};
    json_writer_begin_object(&writer, NULL);
    json_writer_add_members(&writer, json_pack("{ss sb}", "run", outcome->run_id, "resumed", outcome->resumed));
    results_write_json(&writer, "tables", outcome->results);
    if (outcome->is_diff)
        write_objects(&writer, outcome->objects);
    json_writer_add(&writer, "notes", strings_json(outcome->notes));
    if (outcome->provenance)
        json_writer_add_members(&writer, provenance_json(outcome->provenance));
    json_writer_end_object(&writer);
}

/* A migration may have a note for each of a thousand constraints. They come after those on tables. */
static void print_notes(const Outcome *outcome, bool everything)
{
    enum { MIGRATION_NOTES = 40 };
    const guint count = outcome->notes ? outcome->notes->len : 0;
    const guint shown = everything || !outcome->objects ? count : MIN(count, MIGRATION_NOTES);
    for (guint i = 0; i < shown; i++)
        terminal_print(stdout, STYLE_PLAIN, "Note: %s\n", (const char *)outcome->notes->pdata[i]);
    if (shown < count)
        terminal_print(stdout, STYLE_DIM, "… and %u more, which --verbose shows\n", count - shown);
}

static void print_text(const Outcome *outcome, bool everything)
{
    summary_print(outcome->results, everything);
    if (outcome->objects)
        object_list_print(outcome->objects, everything);
    putchar('\n');
    print_notes(outcome, everything);
    if (outcome->is_diff && !outcome->objects)
        terminal_print(stdout, STYLE_PLAIN, "Note: %s\n", WITHOUT_OBJECTS);
    g_autofree char *totals = summary_totals(outcome->results);
    g_autofree char *time = duration_text(clock_now() - outcome->started_at);
    g_autofree char *objects = outcome->objects ? object_list_totals(outcome->objects) : NULL;
    if (objects)
        terminal_print(stdout, STYLE_BOLD, "Tables: %s; %s", totals, objects);
    else
        terminal_print(stdout, STYLE_BOLD, "%s", *totals ? totals : "Nothing checked");
    terminal_print(stdout, STYLE_DIM, " in %s", time);
    if (outcome->recorded)
        terminal_print(stdout, STYLE_DIM, " (%srun %s)", outcome->resumed ? "resumed " : "", outcome->run_id);
    putchar('\n');
}

void outcome_print(const Invocation *call, const Outcome *outcome)
{
    g_ptr_array_sort(outcome->results, result_compare_worst_first);
    if (call->json)
        print_json(outcome);
    else
        print_text(outcome, option_given(call, "verbose"));
}

ExitStatus outcome_status(const GPtrArray *results, Severity fail_on)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < results->len; i++) {
        const TableResult *result = results->pdata[i];
        status = exit_status_worse(status, exit_status_of(result->status, result->severity, fail_on));
    }
    return status;
}

ExitStatus outcome_status_of_objects(const GPtrArray *objects, Severity fail_on)
{
    const bool differs =
        objects && object_results_count(objects, OBJECT_MISSING) + object_results_count(objects, OBJECT_DIFFER) > 0;
    return differs ? exit_status_of(STATUS_DIFFER, SEVERITY_WARNING, fail_on) : EXIT_PASSED;
}
