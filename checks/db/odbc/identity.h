/* Driver.identify: what SQLGetInfo says, and then what an engine that we know says itself. */
#pragma once

#include "checks/db/identity.h"

MUST_CHECK bool odbc_identify(Db *db, DbIdentity *identity, GError **error);
