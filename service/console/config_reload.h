/* Reads the config and the certificate of `serve`, and again whenever their files change. For one thread. */
#pragma once

#include "service/config/console_certificate.h"
#include "service/config/file_watch.h"
#include "service/console/http/served_config.h"

#define SERVE_NEEDS (NEEDS_SIGNALS | NEEDS_CONSOLE | NEEDS_NO_TABLES)

typedef struct {
    ServedConfig served;
    char *path;
    char *listen;          /* where the server listens, whatever later configs say */
    bool listen_was_given; /* by --listen */
    bool is_rereadable;    /* the config did not come through a pipe */
    FileWatch *config_files;
    FileWatch *certificate_files;
    ConsoleCertificate *certificate; /* the newest that was sound; NULL if the server has no TLS of its own */
    char *last_refusal;              /* so that it is logged once */
} ConfigReload;

/*
 * Takes the first config, and the watch that was kept while it was loaded. `listen` may be NULL. Fails if `serve` may
 * not start.
 */
ConfigReload *config_reload_new(Config *config, FileWatch *files, const char *listen, GError **error);
void config_reload_free(ConfigReload *reload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigReload, config_reload_free)

/* Reads what has changed, or everything if `forced`. What is wrong is logged, and the old is kept. */
void config_reload_poll(ConfigReload *reload, bool forced);
