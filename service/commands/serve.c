#include "service/commands/command.h"
#include "service/console/http_server.h"

static ExitStatus run_serve(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_SIGNALS | NEEDS_CONSOLE | NEEDS_NO_TABLES, error);
    if (!config)
        return EXIT_ERROR;
    const char *listen = option_given(call, "listen") ? option_text(call, "listen") : config->console.listen;
    ServedConfig served = {0};
    served_config_replace(&served, g_steal_pointer(&config));
    const bool ran = http_server_run(&served, listen, error);
    served_config_clear(&served);
    return ran ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_serve = {
    .name = "serve",
    .summary = "Serve the console and the API",
    .examples = "  odsrecon serve\n",
    .options =
        (const CommandOption[]){
            {"listen", "HOST:PORT", "Where to listen; default console.listen"},
            {0},
        },
    .run = run_serve,
};
