#include "service/setup/validate.h"
#include "common/interrupt.h"
#include "common/terminal.h"
#include "service/commands/command.h"

static const char *status_of(const ValidationItem *item)
{
    return item->problems->len > 0 ? "error" : item->skipped ? "skipped" : "ok";
}

static json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static void print_json(const GPtrArray *items, guint problems)
{
    json_t *checks = json_array();
    for (guint i = 0; i < items->len; i++) {
        const ValidationItem *item = items->pdata[i];
        json_t *list = json_array();
        for (guint j = 0; j < item->problems->len; j++)
            json_array_append_new(list, json_text(item->problems->pdata[j]));
        json_array_append_new(checks, json_pack("{ss so ss so}", "kind", item->kind, "name", json_text(item->name),
                                                "status", status_of(item), "problems", list));
    }
    command_print_json(json_pack("{sb so}", "valid", problems == 0, "checks", checks));
}

static void print_text(const GPtrArray *items, guint problems)
{
    for (guint i = 0; i < items->len; i++) {
        const ValidationItem *item = items->pdata[i];
        const Style style = item->problems->len > 0 ? STYLE_BAD : item->skipped ? STYLE_DIM : STYLE_GOOD;
        terminal_print(stdout, style, "%-7s", status_of(item));
        terminal_print(stdout, STYLE_PLAIN, "  %-10s  %s\n", item->kind, item->name);
        for (guint j = 0; j < item->problems->len; j++)
            terminal_print(stdout, STYLE_PLAIN, "         - %s\n", (const char *)item->problems->pdata[j]);
    }
    if (problems == 0)
        terminal_print(stdout, STYLE_GOOD, "\nNo problems.\n");
    else
        terminal_print(stdout, STYLE_BAD, "\n%u problem%s.\n", problems, problems == 1 ? "" : "s");
}

static ExitStatus validate(const Invocation *call, GError **error)
{
    g_autoptr(GPtrArray) items = validate_all(command_config_path(call), call->jobs);
    if (!interrupt_sleep(0, error))
        return EXIT_ERROR;
    guint problems = 0;
    for (guint i = 0; i < items->len; i++)
        problems += ((const ValidationItem *)items->pdata[i])->problems->len;
    (call->json ? print_json : print_text)(items, problems);
    return problems == 0 ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_validate = {
    .name = "validate",
    .summary = "Check the config, connections, privileges, tables, Redis and the history, without reading rows",
    .examples = "  odsrecon validate -c odsrecon.conf\n",
    .run = validate,
};
