/* What the server says of itself, through any driver. */
#pragma once

#include "checks/db/identity.h"

MUST_CHECK bool postgresql_ask_identity(Db *db, DbIdentity *identity, GError **error);
