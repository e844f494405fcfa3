#include "checks/db/postgresql/identity.h"

bool postgresql_ask_identity(Db *db, DbIdentity *identity, GError **error)
{
    static const IdentityQuestion session[] = {
        {.fact = IDENTITY_ENGINE, .expression = "split_part(version(), ' ', 1)"},
        {.fact = IDENTITY_VERSION, .expression = "split_part(version(), ' ', 2)"},
        {.fact = IDENTITY_BUILD, .expression = "version()"},
        {.fact = IDENTITY_DATABASE, .expression = "current_database()"},
        {.fact = IDENTITY_SCHEMA, .expression = "nullif(array_to_string(current_schemas(false), ', '), '')"},
        {.fact = IDENTITY_ACCOUNT, .expression = "current_user"},
        {0},
    };
    /* Asked apart, since hardened servers and derived engines refuse it. */
    static const IdentityQuestion address[] = {
        {.fact = IDENTITY_SERVER, .expression = "host(inet_server_addr()) || ':' || inet_server_port()"},
        {0},
    };
    if (!identity_ask(db, identity, session, error))
        return false;
    return identity_ask(db, identity, address, error);
}
