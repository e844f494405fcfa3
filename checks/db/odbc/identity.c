#include "checks/db/odbc/identity.h"

#include "checks/db/mysql/identity.h"
#include "checks/db/odbc/call.h"
#include "checks/db/odbc/connection_string.h"
#include "checks/db/postgresql/identity.h"
#include "checks/db/sqlite/identity.h"

static bool ask_driver(Db *db, DbIdentity *identity, GError **error)
{
    static const struct {
        IdentityFact fact;
        SQLUSMALLINT item;
    } items[] = {
        {.fact = IDENTITY_ENGINE, .item = SQL_DBMS_NAME},   {.fact = IDENTITY_VERSION, .item = SQL_DBMS_VER},
        {.fact = IDENTITY_SERVER, .item = SQL_SERVER_NAME}, {.fact = IDENTITY_DATABASE, .item = SQL_DATABASE_NAME},
        {.fact = IDENTITY_ACCOUNT, .item = SQL_USER_NAME},  {.fact = IDENTITY_DRIVER, .item = SQL_DRIVER_NAME},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        g_autofree char *text = odbc_fetch_info(db, items[i].item, error);
        if (!text)
            return false;
        identity_set(identity, items[i].fact, text);
    }
    return true;
}

bool odbc_identify(Db *db, DbIdentity *identity, GError **error)
{
    const OdbcSession *session = db->session;
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    if (session->engine != ENGINE_SQLITE && odbc_find_server(session->connection_string, &host, &port))
        identity_set_address(identity, host, port ? g_ascii_strtoll(port, NULL, 10) : session->quirks->default_port);
    if (!ask_driver(db, identity, error))
        return false;
    switch (session->engine) {
    case ENGINE_POSTGRESQL:
        return postgresql_ask_identity(db, identity, error);
    case ENGINE_MYSQL:
        return mysql_ask_identity(db, identity, error);
    case ENGINE_SQLITE:
        return sqlite_ask_identity(db, identity, error);
    default:
        return true;
    }
}
