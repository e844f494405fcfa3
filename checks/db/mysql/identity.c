#include "checks/db/mysql/identity.h"

bool mysql_ask_identity(Db *db, DbIdentity *identity, GError **error)
{
    static const IdentityQuestion session[] = {
        {.fact = IDENTITY_ENGINE, .expression = "CASE WHEN VERSION() LIKE '%MariaDB%' THEN 'MariaDB' ELSE 'MySQL' END"},
        {.fact = IDENTITY_VERSION, .expression = "VERSION()"},
        {.fact = IDENTITY_DATABASE, .expression = "DATABASE()"},
        {.fact = IDENTITY_ACCOUNT, .expression = "CURRENT_USER()"},
        {0},
    };
    /* Asked apart, since an engine that only speaks the protocol may lack them. */
    static const IdentityQuestion variables[] = {
        {.fact = IDENTITY_BUILD, .expression = "@@version_comment"},
        {.fact = IDENTITY_SERVER, .expression = "CONCAT(@@hostname, ':', @@port)"},
        {0},
    };
    if (!identity_ask(db, identity, session, error))
        return false;
    return identity_ask(db, identity, variables, error);
}
