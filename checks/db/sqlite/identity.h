/* Which file is open, through any driver. */
#pragma once

#include "checks/db/identity.h"

/* The host is this machine, and the account is the user who reads the file. */
MUST_CHECK bool sqlite_ask_identity(Db *db, DbIdentity *identity, GError **error);
