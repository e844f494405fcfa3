/* MySQL keeps a view, trigger or routine that cannot run, and fails only when it is used. */
#pragma once

#include "checks/db/object_catalog.h"

/* Marks those of the catalog's objects whose definer has no account, or that the account cannot tell this of. */
bool mysql_mark_lost_definers(Db *db, ObjectCatalog *catalog, GError **error);

/* Marks the schema's views that the server cannot open. `grants` are from mysql_grants_parse(). */
bool mysql_mark_invalid_views(Db *db, const char *schema, const GPtrArray *grants, ObjectCatalog *catalog,
                              GError **error);
