#include "service/commands/command.h"
#include "service/config/listen_address.h"
#include "service/console/serve_loop.h"

static bool check_listen_option(const char *listen, GError **error)
{
    g_autoptr(GInetSocketAddress) address = listen_address_parse(listen, error);
    return address || FAIL_WITHIN(error, "--listen: ");
}

static ConfigReload *load_config(const Invocation *call, GError **error)
{
    const char *listen = option_text(call, "listen");
    if (listen && !check_listen_option(listen, error))
        return NULL;
    FileWatch *files = file_watch_new();
    file_watch_begin(files);
    Config *config = command_config(call, SERVE_NEEDS, error);
    file_watch_end();
    if (config)
        return config_reload_new(config, files, listen, error);
    file_watch_free(files);
    return NULL;
}

static char **tick_options(const Invocation *call)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add_many(options, "--config", command_config_path(call), NULL);
    if (option_given(call, "jobs"))
        g_strv_builder_add_many(options, "--jobs", option_text(call, "jobs"), NULL);
    if (option_given(call, "verbose"))
        g_strv_builder_add(options, "--verbose");
    return g_strv_builder_end(options);
}

static ExitStatus run_serve(const Invocation *call, GError **error)
{
    g_autoptr(ConfigReload) reload = load_config(call, error);
    if (!reload)
        return EXIT_ERROR;
    g_auto(GStrv) options = option_given(call, "tick") ? tick_options(call) : NULL;
    if (options && !reload->is_rereadable) {
        error_set(error, ERROR_USAGE, "--tick needs the config in a file, since each tick reads it again");
        return EXIT_ERROR;
    }
    return serve_loop_run(reload, options, error) ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_serve = {
    .name = "serve",
    .summary = "Serve the console and the API, until SIGTERM or Ctrl-C",
    .examples = "  odsrecon serve\n"
                "  odsrecon serve --listen 127.0.0.1:9000 --tick\n",
    .options =
        (const CommandOption[]){
            {"listen", "HOST:PORT", "Where to listen; default console.listen, or 127.0.0.1:8470"},
            {"tick", NULL, "Also run `tick` now and each minute, for a host with no cron"},
            {0},
        },
    .run = run_serve,
};
