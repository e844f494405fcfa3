#include "service/setup/validate.h"
#include "common/interrupt.h"
#include "service/commands/command.h"
#include "service/setup/validate_output.h"

static ExitStatus validate(const Invocation *call, GError **error)
{
    const char *path = command_config_path(call);
    g_autoptr(GPtrArray) items =
        option_given(call, "offline") ? validate_offline(path) : validate_all(path, call->jobs);
    if (!interrupt_sleep(0, error))
        return EXIT_ERROR;
    if (call->json)
        command_print_json(validation_json(items));
    else
        validation_print(items);
    return validation_count_problems(items) == 0 ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_validate = {
    .name = "validate",
    .summary = "Check the config, connections, privileges, tables, Redis and the history, without reading rows",
    .examples = "  odsrecon validate -c odsrecon.conf\n"
                "  odsrecon validate -c odsrecon.conf --offline\n",
    .options =
        (const CommandOption[]){
            {"offline", NULL, "Read the config alone: no secret is needed, and nothing is connected to"},
            {0},
        },
    .run = validate,
};
