#include "service/commands/subject.h"
#include "service/reports/terminal/check_list.h"

enum { DEFAULT_LIMIT = 30, MAX_LIMIT = 100000 };

static ExitStatus history(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    if (!config)
        return EXIT_ERROR;
    DateRange range;
    CheckFilter filter = {
        .table = call->arguments[0], .range = option_given(call, "date") ? &range : NULL, .limit = DEFAULT_LIMIT};
    if (!option_integer(call, "limit", 1, MAX_LIMIT, &filter.limit, error))
        return EXIT_ERROR;
    if (filter.range && !dates_parse(option_text(call, "date"), config->timezone, &range, error))
        return EXIT_ERROR;
    g_autoptr(Store) store = store_open(config->history, error);
    if (!store)
        return EXIT_ERROR;
    const bool printed = (call->json ? check_list_print_json : check_list_print)(config, store, &filter, error);
    return printed ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_history = {
    .name = "history",
    .arguments = "[TABLE]",
    .max_arguments = 1,
    .summary = "List recorded checks, newest first; for one table, the latest in full",
    .examples = "  odsrecon history\n"
                "  odsrecon history orders --date 2026-12-24\n",
    .options =
        (const CommandOption[]){
            {"date", "D", "Only these partitions: " DATE_HELP},
            {"limit", "N", "How many checks to list; default 30"},
            {0},
        },
    .run = history,
};
