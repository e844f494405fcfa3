/* The `console` section. */
#pragma once

#include "service/config/setting.h"

/* Each may do all that those before it may. */
typedef enum { ROLE_NOBODY, ROLE_VIEWER, ROLE_SCHEDULER, ROLE_OPERATOR } ConsoleRole;

typedef struct {
    const char *name;
    ConsoleRole role;
    const char *token; /* NULL if it could not be resolved, which only a command other than `serve` allows */
    bool row_values;
} ConsoleUser;

typedef struct {
    const char *listen;
    const char *url;      /* with no slash at its end; or NULL */
    const char *base;     /* the path of `url`, with which every link begins; may be empty */
    const char *tls_cert; /* both, or neither */
    const char *tls_key;
    char **tls_proxies;        /* addresses and networks; or NULL */
    GPtrArray *users;          /* ConsoleUser; or NULL */
    const GPtrArray *mistakes; /* strings with their places, which stop only `serve` */
} ConsoleSettings;

extern const Setting console_settings[];

/* `group` may be NULL. Unless the section `is_needed`, its problems are taken out of the reader, into `mistakes`. */
void console_settings_read(SettingsReader *reader, const config_setting_t *group, bool is_needed,
                           ConsoleSettings *console);

MUST_CHECK bool console_settings_check_users(const ConsoleSettings *console, GError **error);

/* Whether `serve` may listen at this HOST:PORT: off loopback it needs TLS. */
MUST_CHECK bool console_settings_check_listen(const ConsoleSettings *console, const char *listen, GError **error);
