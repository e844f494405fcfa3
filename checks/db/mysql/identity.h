/* What the server says of itself, through any driver. */
#pragma once

#include "checks/db/identity.h"

MUST_CHECK bool mysql_ask_identity(Db *db, DbIdentity *identity, GError **error);
