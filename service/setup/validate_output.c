#include "service/setup/validate_output.h"

#include "common/terminal.h"
#include "service/setup/validate.h"

guint validation_count_problems(const GPtrArray *items)
{
    guint problems = 0;
    for (guint i = 0; i < items->len; i++)
        problems += ((const ValidationItem *)items->pdata[i])->problems->len;
    return problems;
}

static const char *status_of(const ValidationItem *item)
{
    return item->problems->len > 0 ? "error" : item->skipped ? "skipped" : "ok";
}

static json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *validation_json(const GPtrArray *items)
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
    return json_pack("{sb so}", "valid", validation_count_problems(items) == 0, "checks", checks);
}

void validation_print(const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const ValidationItem *item = items->pdata[i];
        const Style style = item->problems->len > 0 ? STYLE_BAD : item->skipped ? STYLE_DIM : STYLE_GOOD;
        terminal_print(stdout, style, "%-7s", status_of(item));
        terminal_print(stdout, STYLE_PLAIN, "  %-10s  %s\n", item->kind, item->name);
        for (guint j = 0; j < item->problems->len; j++)
            terminal_print(stdout, STYLE_PLAIN, "         - %s\n", (const char *)item->problems->pdata[j]);
    }
    const guint problems = validation_count_problems(items);
    if (problems == 0)
        terminal_print(stdout, STYLE_GOOD, "\nNo problems.\n");
    else
        terminal_print(stdout, STYLE_BAD, "\n%u problem%s.\n", problems, problems == 1 ? "" : "s");
}
