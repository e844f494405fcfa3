/* The dialect of an ODBC session: a known engine's, adapted to its ODBC driver, or the generic one. */
#pragma once

#include "checks/db/db.h"

/* Sets db->dialect, for a session that is connected. */
MUST_CHECK bool odbc_choose_dialect(Db *db, GError **error);
