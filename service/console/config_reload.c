#include "service/console/config_reload.h"

static bool may_serve(const Config *config, const char *listen, GError **error)
{
    return console_settings_check_users(&config->console, error) &&
           console_settings_check_listen(&config->console, listen, error);
}

static bool load_certificate(ConfigReload *reload, const ConsoleSettings *console, GError **error)
{
    file_watch_begin(reload->certificate_files);
    ConsoleCertificate *certificate = console_certificate_load(console, error);
    file_watch_end();
    if (!certificate)
        return false;
    console_certificate_unref(reload->certificate);
    reload->certificate = certificate;
    return true;
}

ConfigReload *config_reload_new(Config *config, FileWatch *files, const char *listen, GError **error)
{
    g_autoptr(ConfigReload) reload = g_new(ConfigReload, 1);
    *reload = (ConfigReload){.path = g_strdup(config->path),
                             .listen = g_strdup(listen ? listen : config->console.listen),
                             .listen_was_given = listen != NULL,
                             .is_rereadable = g_file_test(config->path, G_FILE_TEST_IS_REGULAR),
                             .config_files = files,
                             .certificate_files = file_watch_new()};
    served_config_replace(&reload->served, config);
    if (!may_serve(config, reload->listen, error))
        return NULL;
    if (config->console.tls_cert && !load_certificate(reload, &config->console, error))
        return NULL;
    return g_steal_pointer(&reload);
}

void config_reload_free(ConfigReload *reload)
{
    served_config_clear(&reload->served);
    file_watch_free(reload->config_files);
    file_watch_free(reload->certificate_files);
    console_certificate_unref(reload->certificate);
    g_free(reload->path);
    g_free(reload->listen);
    g_free(reload->last_refusal);
    g_free(reload);
}

static bool has_same_stores(const Config *a, const Config *b)
{
    return g_str_equal(a->history, b->history) && g_strcmp0(a->signals.url, b->signals.url) == 0 &&
           g_strcmp0(a->signals.key, b->signals.key) == 0;
}

/* Ticks pass over a mistake in `console`, so they may have gone on to a config that is refused here. */
static ServedState state_after_refusal(ConfigReload *reload)
{
    g_autoptr(ConfigGeneration) kept = served_config_get(&reload->served);
    g_autoptr(Config) of_ticks = config_load(reload->path, NEEDS_SIGNALS, NULL);
    const bool has_moved = of_ticks && of_ticks->entries->len > 0
                               ? !has_same_stores(of_ticks, config_generation_config(kept))
                               : reload->served.state == SERVED_OBSOLETE;
    return has_moved ? SERVED_OBSOLETE : SERVED_STALE;
}

static void keep_old_config(ConfigReload *reload, const GError *refusal)
{
    reload->served.state = state_after_refusal(reload);
    if (g_strcmp0(reload->last_refusal, refusal->message) == 0)
        return;
    g_free(reload->last_refusal);
    reload->last_refusal = g_strdup(refusal->message);
    g_autofree char *line = g_strdelimit(g_strdup(refusal->message), "\n", ' ');
    g_warning("the changed config is wrong, so the old one is kept: %s", line);
}

static void use_new_config(ConfigReload *reload, Config *config)
{
    const bool has_moved = !reload->listen_was_given && !g_str_equal(config->console.listen, reload->listen);
    if (has_moved || !config->console.tls_cert != !reload->certificate)
        g_warning("restart `serve` to change where it listens, or to turn its TLS on or off");
    if (config->mistakes->len > 0)
        g_warning("some tables cannot be checked: %s", (const char *)config->mistakes->pdata[0]);
    g_clear_pointer(&reload->last_refusal, g_free);
    served_config_replace(&reload->served, config);
    g_message("reloaded %s", reload->path);
}

static bool reload_config(ConfigReload *reload)
{
    g_autoptr(GError) error = NULL;
    file_watch_begin(reload->config_files);
    g_autoptr(Config) config = config_load(reload->path, SERVE_NEEDS, &error);
    file_watch_end();
    if (!config || !may_serve(config, reload->listen, &error)) {
        keep_old_config(reload, error);
        return false;
    }
    use_new_config(reload, g_steal_pointer(&config));
    return true;
}

static void reload_certificate(ConfigReload *reload)
{
    g_autoptr(ConfigGeneration) generation = served_config_get(&reload->served);
    const ConsoleSettings *console = &config_generation_config(generation)->console;
    g_autoptr(GError) error = NULL;
    if (!reload->certificate || !console->tls_cert)
        return;
    if (load_certificate(reload, console, &error))
        g_message("reloaded %s", console->tls_cert);
    else
        g_warning("the old certificate is kept: %s", error->message);
}

void config_reload_poll(ConfigReload *reload, bool forced)
{
    const bool config_changed = file_watch_has_settled_change(reload->config_files);
    const bool certificate_changed = file_watch_has_settled_change(reload->certificate_files);
    const bool is_replaced = reload->is_rereadable && (forced || config_changed) ? reload_config(reload) : false;
    if (forced || certificate_changed || is_replaced)
        reload_certificate(reload);
}
