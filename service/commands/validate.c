#include "service/setup/validate.h"
#include "common/interrupt.h"
#include "common/terminal.h"
#include "service/commands/command.h"

static const char *status_of(const Finding *finding)
{
    return finding->problems->len > 0 ? "error" : finding->skipped ? "skipped" : "ok";
}

static json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static void print_json(const GPtrArray *findings, guint problems)
{
    json_t *checks = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *list = json_array();
        for (guint j = 0; j < finding->problems->len; j++)
            json_array_append_new(list, json_text(finding->problems->pdata[j]));
        json_array_append_new(checks,
                              json_pack("{ss so ss so}", "kind", finding->kind, "name", json_text(finding->name),
                                        "status", status_of(finding), "problems", list));
    }
    command_print_json(json_pack("{sb so}", "valid", problems == 0, "checks", checks));
}

static void print_text(const GPtrArray *findings, guint problems)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const Style style = finding->problems->len > 0 ? STYLE_BAD : finding->skipped ? STYLE_DIM : STYLE_GOOD;
        terminal_print(stdout, style, "%-7s", status_of(finding));
        terminal_print(stdout, STYLE_PLAIN, "  %-10s  %s\n", finding->kind, finding->name);
        for (guint j = 0; j < finding->problems->len; j++)
            terminal_print(stdout, STYLE_PLAIN, "         - %s\n", (const char *)finding->problems->pdata[j]);
    }
    if (problems == 0)
        terminal_print(stdout, STYLE_GOOD, "\nNo problems.\n");
    else
        terminal_print(stdout, STYLE_BAD, "\n%u problem%s.\n", problems, problems == 1 ? "" : "s");
}

static ExitStatus validate(const Invocation *call, GError **error)
{
    g_autoptr(GPtrArray) findings = validate_all(command_config_path(call), call->jobs);
    if (!interrupt_sleep(0, error))
        return EXIT_ERROR;
    guint problems = 0;
    for (guint i = 0; i < findings->len; i++)
        problems += ((const Finding *)findings->pdata[i])->problems->len;
    (call->json ? print_json : print_text)(findings, problems);
    return problems == 0 ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_validate = {
    .name = "validate",
    .summary = "Check the config, connections, privileges, tables, Redis and the history, without reading rows",
    .examples = "  odsrecon validate -c odsrecon.conf\n",
    .run = validate,
};
