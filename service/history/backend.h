/* What store.c asks of SQLite and of PostgreSQL. One thread at a time makes these calls. */
#pragma once

#include "service/history/store.h"

enum { STORE_WAIT_SECONDS = 60 };

typedef struct {
    void *(*open)(const char *url, GError **error); /* `url` outlives the session */
    void (*close)(void *session);

    /* Called once the history is known not to be from a newer release. May be NULL. */
    bool (*prepare)(void *session, GError **error);

    /* Fills `rows`. Fails with ERROR_TRANSIENT only if the session was lost, and ERROR_USAGE only for a refused value.
     */
    bool (*query)(void *session, const char *sql, const Arg *args, Rows *rows, GError **error);
    bool (*script)(void *session, const char *sql, GError **error);

    /* Begins a transaction, once no other write transaction is open. */
    bool (*begin)(void *session, GError **error);

    /* See store_coded_texts(). May be NULL. */
    uint64_t (*coded_texts)(const void *session);

    bool (*lease)(void *session, int64_t number, bool *taken, GError **error);
    void (*release)(void *session, int64_t number);

    const char *has_versions; /* gives a row if schema_versions exists */
    const char *health_check; /* gives a row with the reason if the history is damaged or not writable */
    const char *text_check;   /* gives a row with the reason if it cannot store all text; may be NULL */
    const char *serial_key;   /* the engine's spelling of BIGSERIAL PRIMARY KEY */
} StoreBackend;

extern const StoreBackend store_sqlite;
extern const StoreBackend store_postgresql;

/* Runs statements that take no values. */
MUST_CHECK bool store_script(Store *store, const char *sql, GError **error);
