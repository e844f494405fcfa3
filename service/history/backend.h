/* What store.c asks of SQLite and of PostgreSQL. One thread at a time makes these calls. */
#pragma once

#include "service/history/store.h"

enum { STORE_WAIT_SECONDS = 60 };

typedef struct {
    void *(*open)(const char *url, GError **error); /* `url` outlives the session */
    void (*close)(void *session);

    /* Called once the history is known not to be from a newer release. May be NULL. */
    bool (*prepare)(void *session, GError **error);

    /*
     * Fills one of `rows` for each statement. Several are all SELECTs: see store_query_all(). This and the calls below
     * fail with ERROR_TRANSIENT only if the session was lost, and ERROR_USAGE only for a refused value.
     */
    bool (*query)(void *session, const Statement *statements, Rows *const *rows, size_t count, GError **error);
    bool (*script)(void *session, const char *sql, GError **error);

    /* Inside a transaction. See store_run(), store_insert() and store_try_each(). */
    bool (*run)(void *session, const Statement *statement, GError **error);
    bool (*insert)(void *session, const char *into, const GPtrArray *rows, GError **error);
    bool (*try_each)(void *session, const char *sql, const GPtrArray *rows, bool *refused, GError **error);

    /* `lock` is NULL if `begin` always takes the write lock. */
    bool (*begin)(void *session, bool locked, GError **error);
    bool (*lock)(void *session, GError **error);
    bool (*commit)(void *session, GError **error);
    bool (*rollback)(void *session, GError **error);

    /* See store_coded_texts(). May be NULL. */
    uint64_t (*coded_texts)(const void *session);

    bool (*lease)(void *session, int64_t number, bool *taken, GError **error);
    void (*release)(void *session, int64_t number);
    bool (*find_leases)(void *session, const int64_t *numbers, size_t count, bool *held, GError **error);

    const char *has_versions; /* gives a row if schema_versions exists */
    const char *health_check; /* gives a row with the reason if the history is damaged or not writable */
    const char *text_check;   /* gives a row with the reason if it cannot store all text; may be NULL */
    const char *serial_key;   /* the engine's spelling of BIGSERIAL PRIMARY KEY */
    bool replaces_views;      /* it has CREATE OR REPLACE VIEW */
    bool has_accounts;        /* and so grants, which an upgrade must keep working */
} StoreBackend;

extern const StoreBackend store_sqlite;
extern const StoreBackend store_postgresql;

/* Runs statements that take no values. */
MUST_CHECK bool store_script(Store *store, const char *sql, GError **error);

/*
 * Inside a transaction: runs the statement with each list of Arg in `rows`, in one round trip. Where a value is
 * refused, only that run is undone, and its place in `refused` is set.
 */
MUST_CHECK bool store_try_each(Store *store, const char *sql, const GPtrArray *rows, bool *refused, GError **error);
