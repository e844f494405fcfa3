#include "checks/db/sqlite/identity.h"

#include "common/host.h"

bool sqlite_ask_identity(Db *db, DbIdentity *identity, GError **error)
{
    static const IdentityQuestion questions[] = {
        {.fact = IDENTITY_VERSION, .expression = "sqlite_version()"},
        {.fact = IDENTITY_DATABASE, .expression = "(SELECT file FROM pragma_database_list WHERE name = 'main')"},
        {0},
    };
    g_autofree char *host = host_name();
    identity_set(identity, IDENTITY_ENGINE, "SQLite");
    identity_set(identity, IDENTITY_HOST, host);
    identity_set(identity, IDENTITY_ACCOUNT, g_get_user_name());
    return identity_ask(db, identity, questions, error);
}
