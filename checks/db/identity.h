/* Which database a connection leads to, in the server's own words where it has any. It holds no secret. */
#pragma once

#include "checks/db/pool.h"

typedef enum {
    IDENTITY_ENGINE,
    IDENTITY_VERSION,
    IDENTITY_BUILD, /* more about the version, which may name an engine that is derived from another */
    IDENTITY_HOST,  /* this and the port are what the client connected to, which may be a proxy */
    IDENTITY_PORT,
    IDENTITY_SERVER, /* what the server calls itself */
    IDENTITY_DATABASE,
    IDENTITY_SCHEMA,
    IDENTITY_ACCOUNT,
    IDENTITY_DRIVER, /* ODBC's */
    IDENTITY_FACTS
} IdentityFact;

struct DbIdentity {
    char *fact[IDENTITY_FACTS]; /* valid UTF-8; NULL if it is not known */
};

/* Never fails: what cannot be learnt stays NULL, and the reason is logged. Call it while holding no session. */
void db_identify(DbPool *pool, DbIdentity *identity);
void identity_clear(DbIdentity *identity);

/* As in JSON. */
const char *identity_fact_name(IdentityFact fact);

/* For Driver.identify. NULL, an empty text and the port 0 leave the fact as it is. */
void identity_set(DbIdentity *identity, IdentityFact fact, const char *text);
void identity_set_address(DbIdentity *identity, const char *host, int64_t port);

typedef struct {
    IdentityFact fact;
    const char *expression;
} IdentityQuestion;

/* Selects the expressions in one query; the list ends with {0}. If the server refuses it, the facts stay as they are.
 */
MUST_CHECK bool identity_ask(Db *db, DbIdentity *identity, const IdentityQuestion *questions, GError **error);
